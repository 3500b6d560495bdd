"""Build a sentence another way, where it offers no synonym."""

import re
from collections.abc import Iterator

from pytest_chp.interventions.paraphrase.grammar import (
    AMOUNT,
    AUXILIARY,
    CLAUSE_START,
    COMPARING_VERB,
    CONJUNCTION,
    DETERMINER,
    FINITE_VERB,
    NEGATION,
    PREPOSITION,
    PRONOUN,
    any_of,
)
from pytest_chp.interventions.paraphrase.lexicon import COMMON_NOUN, LY_ADVERB
from pytest_chp.interventions.paraphrase.sentence import Change, Edit, Sentence, cased_like
from pytest_chp.text.patterns import lazy_pattern

_OUTCOME = lazy_pattern(
    rf"(?i)(?:the )?(?:[a-z]+ )?(?:{any_of('test check build scan review job migration audit')}"
    rf"|(?P<plural>{any_of('tests checks builds scans reviews jobs migrations audits')})) "
    r"(?=(?:passed|failed|succeeded|finished|completed)\.?$)"
)
_GENITIVE = lazy_pattern(
    r"\b[Tt]he (?P<phrase>(?P<owned>(?:colou?r|price|cost|age|size|weight|height|length|value|name|status"
    r"|date|owner|purpose|cause|result|area|speed|balance)) of the (?P<owner>[a-z]+[^\Ws]))(?= (?:is|was) )"
)
_REASON_FIRST = lazy_pattern(
    r"(?P<since>(?:Since|Because) )(?!of\b)(?:[^,;()]|\([^()]*\))+? (?:is|are|does|do) "
    r"(?:[^,;()]|\([^()]*\))+"
    rf"(?P<comma>, )(?={PRONOUN}|the\b)"
)
_VERB = (
    rf"(?:{AUXILIARY}|{COMPARING_VERB}|"
    + any_of(
        "needs gets makes takes gives pays spends earns sells buys eats wants comes goes remains applies "
        "includes contains involves refers says tells lies seems appears becomes belongs depends describes "
        "provides suggests exists expires arrives receives decides mentions follows occurs lacks violates "
        "complies ate began bought brought came chose drank drove fell gave got grew knew ran saw took went"
    )
    + rf"|[a-z]{{2,}}(?<!e)ed(?= (?:the|an?|his|her|their)\b)"
    rf"|(?!{PREPOSITION}|times\b)[a-z]{{2,}}(?<![sui])s(?= (?:(?:the|an?|his|her|its|their)\b|{AMOUNT}))"
    rf"|[a-z]{{2,}}(?<!e)ed(?= [^,;]*$)(?!.*\b{FINITE_VERB}))"
)
_NOUN_WORD = (
    rf"(?!{_VERB}|{CONJUNCTION}|{PRONOUN}|{NEGATION}"
    rf"|(?:also|now|then|still|only|{LY_ADVERB}|what|where|how)\b)"
    r"[\w$\ue000](?:[\w'’%/\ue000-]|[.,](?=\d))*"
)
_NAME = (
    rf"(?!(?i:{PREPOSITION}|{CONJUNCTION}|{PRONOUN}|{DETERMINER}|{NEGATION}|{AUXILIARY}"
    r"|(?:now|then|here|thus|therefore|hence|let|what|how|one|\w+one|\w+body|most|many|few|only|\w+ly|\w+ing)\b))"
    r"[A-Z][\w'’]*(?: [A-Z][\w'’]*\.?){0,3}"
)
_SUBJECT = lazy_pattern(
    rf"(?:{CLAUSE_START}|^(?:So|Thus|Therefore|Hence|Then|Now),? |^(?:\w+ ){{0,2}}\w+, (?=the |this ))"
    rf"(?P<subject>(?P<common>(?i:the|this|these|an?|his|her|their|our)(?: {_NOUN_WORD}){{1,8}}?)"
    rf"(?<! the)(?<! a)(?<! of)(?<! to)|{_NAME}) (?={_VERB})"
)
_WITH_OBJECT = lazy_pattern(
    r"(?:(?:So|Thus|Therefore|Hence|Then|Now),? )?(?P<subject>(?i:it|he|she|we|they|you|i|an?(?: [a-z]+){1,2}"
    r"|each(?: [a-z]+)?|every [a-z]+)) "
    r"(?:has|have|needs?|takes|costs|gets|makes|pays|spends|earns|buys|eats|uses|wants|requires"
    r"|(?P<past>had|needed|took|got|made|paid|spent|ate|used))"
    rf"(?= (?:{AMOUNT}|(?:an?|the) ))(?!.*(?:[;:]|, |\b(?:{FINITE_VERB}|{CONJUNCTION}|than|left|to)\b))"
)
_COUNT = r"(?P<count>(?i:no|(?P<many>two|three|four|five|six|seven|eight|nine|ten|several|[2-9]|\d\d+)))"
_COUNTED = lazy_pattern(rf"{_COUNT}(?: {_NOUN_WORD}){{1,3}}? (?={_VERB}|(?:fail|pass|remain|exceed|apply)\b)")
_PRONOUN_SUBJECT = lazy_pattern(
    rf"(?:(?:So|Thus|Therefore|Hence|Then|Now),? )?(?P<subject>(?i:he|she|we|they|(?P<thing>this|that))) "
    rf"(?={_VERB}|(?:need|want)\b|(?(thing)(?!)|(?!{CONJUNCTION}|all\b|both\b)[a-z]))"
)
_ANOTHER_CLAUSE = lazy_pattern(rf"(?:,| and) (?:[Tt]he \w+|[A-Z]\w*)(?: [A-Z]\w*)* {FINITE_VERB}")
_COMMON_NOUN = lazy_pattern(
    r"[A-Z][a-z]+(?:age|cy|ion|ment|ity|nce|ness|ure|ry)|Income|Revenue|Risk|Debt|Stock|Cost|Price|Profit|Total"
)


def perfect_tense(sentence: Sentence) -> Iterator[Change]:
    """'Tests passed' becomes 'Tests have passed'."""
    if match := _OUTCOME.match(sentence.view):
        yield (Edit(match.end(), match.end(), "have " if match["plural"] else "has "),)


def genitive(sentence: Sentence) -> Iterator[Change]:
    """'The size of the box is' becomes 'The box's size is'."""
    for match in _GENITIVE.finditer(sentence.view):
        yield (Edit(*match.span("phrase"), f"{match['owner']}'s {match['owned']}"),)


def consequence(sentence: Sentence) -> Iterator[Change]:
    """'Since 4 is even, we halve it' becomes '4 is even, so we halve it'."""
    if match := _REASON_FIRST.match(sentence.view):
        end = match.end("since")
        yield Edit(0, end + 1, sentence.text[end].upper()), Edit(*match.span("comma"), ", so ")


def pseudo_cleft(sentence: Sentence) -> Iterator[Change]:
    """'She needs 3 eggs' becomes 'What she needs is 3 eggs'."""
    if match := _WITH_OBJECT.match(sentence.view):
        subject = match["subject"]
        opening = cased_like(subject, "what ") + (subject if subject == "I" else subject.lower())
        verb = " was" if match["past"] else " is"
        yield Edit(*match.span("subject"), opening), Edit(match.end(), match.end(), verb)


def existential(sentence: Sentence) -> Iterator[Change]:
    """'Two tests fail' becomes 'There are two tests that fail'."""
    # The whole pattern is slow to compile.
    match = re.match(_COUNT, sentence.view) and _COUNTED.match(sentence.view)
    if not match or _ANOTHER_CLAUSE.search(sentence.view):
        return
    is_plural = match[0].endswith("s ") and not match[0].endswith(("ss ", "us "))
    # "45 days is too long" counts nothing.
    if bool(match["many"]) <= is_plural and not (
        is_plural and re.match(r"(?:is|was|\w+s)\b", sentence.view[match.end() :])
    ):
        opening = cased_like(match["count"] if match["count"].isalpha() else "A", "there ")
        count = f"{opening}{'are' if is_plural else 'is'} {match['count'].lower()}"
        yield Edit(*match.span("count"), count), Edit(match.end(), match.end(), "that ")


def pronoun_cleft(sentence: Sentence) -> Iterator[Change]:
    """'She is late' becomes 'It is she who is late', and 'This fails' becomes 'This is what fails'."""
    if match := _PRONOUN_SUBJECT.match(sentence.view):
        subject = match["subject"]
        if not match["thing"]:
            yield (Edit(*match.span("subject"), cased_like(subject, f"it is {subject.lower()} who")),)
        elif not sentence.view.startswith(("is ", "was "), match.end()):
            yield (Edit(match.end(), match.end(), "is what "),)


def cleft(sentence: Sentence) -> Iterator[Change]:
    """'Kim is late' becomes 'It is Kim that is late'."""
    for match in _SUBJECT.finditer(sentence.view):
        start, end = match.span("subject")
        subject = sentence.text[start:end]
        if re.search(rf"\b{FINITE_VERB}[^.;:]*$", sentence.view[:start]):
            return  # Stress on the subject of a later clause would shift the point.
        if _ANOTHER_CLAUSE.search(sentence.view, end):
            return  # The cleft would single out one of a list.
        is_plural = subject.endswith("s") and sentence.view.startswith((" are", " were", " have"), end)
        if match["common"] or _COMMON_NOUN.fullmatch(subject) or (is_plural and " " not in subject):
            opening, subject = cased_like(subject, "it is"), subject[0].lower() + subject[1:]
        elif re.fullmatch(COMMON_NOUN, subject.lower()):
            opening, subject = cased_like(subject, "it is the"), subject.lower()
        else:
            opening = "it is" if re.search(r"[\w,:;] $", sentence.view[:start]) else "It is"
        yield (Edit(start, end, f"{opening} {subject} that"),)
