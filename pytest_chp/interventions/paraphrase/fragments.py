"""Fill in what a terse note leaves out."""

from collections.abc import Iterator

from pytest_chp.interventions.paraphrase.grammar import CONJUNCTION, FINITE_VERB, PREPOSITION, any_of
from pytest_chp.interventions.paraphrase.sentence import Change, Edit, Sentence
from pytest_chp.text.patterns import lazy_pattern

_STATE = any_of(
    "present missing absent available valid invalid eligible ineligible complete incomplete healthy "
    "unhealthy "
    "verified confirmed approved denied rejected met satisfied provided damaged unopened required ok"
)
_PLAIN_WORD = rf"(?!(?i:{FINITE_VERB}|{PREPOSITION}|{CONJUNCTION}|not\b|be\b|been\b|\w+ly\b))[A-Za-z-]+ "
_SUBJECT_AND_STATE = lazy_pattern(
    r"(?!(?i:the|he|she|we|they|i)\b|\w+ (?:arrived|came|looks|seems)\b|\w*(?:ewer|ager) \w+ed\b)"
    rf"(?:{_PLAIN_WORD}){{1,3}}(?=(?:not )?{_STATE}\.?$)"
)
_PLURAL = lazy_pattern(r"(?:[^\Wsui]s|criteria) $")
_ITEM = r"[^,;\s()]+(?: [^,;\s()]+){0,3}"
_LIST = rf"(?:{_ITEM}, ){{2,}}(?!and\b|or\b|then\b|etc\b)"

# Each pattern ends where its words go.
_OMISSIONS = tuple(
    (lazy_pattern(pattern), words)
    for pattern, words in (
        (r"\b(?i:within|outside|against|under|per) (?=(?:policy|budget|limit|window|threshold)\.?$)", "the "),
        (r"^\d+ (?:day|week|month|year|hour)s? (?=since\b)", "elapsed "),
        (r"^\(?[Nn]ow (?=\d+ \w+ (?:ahead|behind|from|away)\b)", "positioned "),
        (r"[a-z]; (?=(?:19|20)\d\d\))", "dated "),
        (r"^[a-z][a-z ]{1,30} \((?=\d{1,3}\)[.,]?$)", "quantity "),
        (rf"^{_LIST}(?={_ITEM}$)", "and "),
        (r"^[][(){}<>] (?=[][(){}<> ]+\.?$)", "followed by "),
        (r"^\| *(?=[\w*$\ue000])", "Entry for "),
    )
)
_ABSENCE = lazy_pattern(
    rf"[Nn]o (?P<state>{any_of('open failing critical outstanding late active pending overdue unresolved')}) "
    r"(?P<things>[a-z]+[^\Wsui]s)(?=\.?$)"
)
_COMPOUND = lazy_pattern(
    r"\bthe (?P<topic>(?:minimum |maximum )?[a-z]+) (?P<rule>requirement|criterion)(?=\.?$)"
)
_ANSWERED_QUESTION = lazy_pattern(
    r"(?:Is|Was|Does|Has|(?P<plural>Are|Were|Do|Have)) (?P<article>the) [^?]+\? \w"
)


def answered_question(sentence: Sentence) -> Iterator[Change]:
    """'Is the box sealed? Yes' becomes 'Is this box sealed? Yes'."""
    if match := _ANSWERED_QUESTION.match(sentence.view):
        yield (Edit(*match.span("article"), "these" if match["plural"] else "this"),)


def missing_verb(sentence: Sentence) -> Iterator[Change]:
    """'Receipt present' becomes 'Receipt is present', and 'No open bugs' becomes 'No bugs are open'."""
    if match := _SUBJECT_AND_STATE.match(sentence.view):
        yield (Edit(match.end(), match.end(), "are " if _PLURAL.search(match[0]) else "is "),)
    elif match := _ABSENCE.match(sentence.view):
        yield (Edit(match.start("state"), match.end(), f"{match['things']} are {match['state']}"),)


def missing_words(sentence: Sentence) -> Iterator[Change]:
    """Complete a bare phrase, list, bracket stack or table row."""
    for pattern, words in _OMISSIONS:
        if match := pattern.search(sentence.view):
            yield (Edit(match.end(), match.end(), words),)


def compound_noun(sentence: Sentence) -> Iterator[Change]:
    """'the income requirement' becomes 'the requirement on income'."""
    match = _COMPOUND.search(sentence.view)
    if match and match["topic"].endswith(("income", "age", "score", "coverage", "credit", "approval")):
        yield (Edit(*match.span(), f"the {match['rule']} on {match['topic']}"),)
