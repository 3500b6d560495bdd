"""Changes to the order of a sentence's parts."""

from collections.abc import Iterator

from pytest_chp.interventions.paraphrase.grammar import (
    AMOUNT,
    AUXILIARY,
    CONJUNCTION,
    FINITE_VERB,
    NEGATION,
    any_of,
)
from pytest_chp.interventions.paraphrase.sentence import Change, Edit, Sentence, cased_like
from pytest_chp.text.patterns import lazy_pattern

_FRONTED = lazy_pattern(
    r"(?P<phrase>(?i:at|in|on|during|after|before|under|(?P<source>according to|based on"
    r"|per)) [\w '’-]{2,60}), "
    r"(?P<clause>[A-Za-z][\w '’$%-]{4,120}?(?:[.,]\d[\w '’$%-]{0,60}?)?)\.?$"
)
_NOT_A_PLAIN_PHRASE = lazy_pattern(
    rf"(?i)\b{FINITE_VERB}|\w+ing\b(?<!according)|^after (?!the \w+(?: \w+)?$)|^before "
    r"|^in (?:other|fact|addition|conclusion|summary|short|contrast|particular|general|order|turn)"
    r"|^on the (?:other|contrary)"
)
# Moved to the end of such a clause, the phrase would attach to its last part only.
_NOT_A_PLAIN_CLAUSE = lazy_pattern(
    rf"(?i)\b{CONJUNCTION}|{NEGATION}|\b(?:to|only|even|also)\b|^(?:he|she|they|his|her|their)\b"
)
_DIGIT = lazy_pattern(r"\d")
_ORDINARY_WORD = lazy_pattern(r"a\b|[a-z]{2,}(?![\w.])")

_PROPERTY = any_of(
    "score income age balance amount total ratio history rating price cost salary status value date "
    "limit weight "
    "height budget coverage rate request account order claim application"
)
_POSSESSIVE = lazy_pattern(
    rf"\b(?P<the>[Tt]he) (?P<owner>[a-z]+)['’]s (?P<owned>(?:[a-z-]+ ){{0,2}}?{_PROPERTY})(?= {FINITE_VERB})"
)
_BARE_SUBJECT = lazy_pattern(
    r"(?:(?:[Cc]redit|[Oo]rder|[Tt]est|[Ee]rror|[Rr]efund|[Ll]oan|[Rr]isk|[Pp]urchase|[Aa]nnual|[Mm]onthly) "
    rf"{_PROPERTY}|(?i:{any_of('order customer applicant item request build score amount balance ratio')}))"
    rf"(?= (?:of {AMOUNT}\S* )?(?:{AUXILIARY}|exceeds|meets))"
)


def fronted_phrase(sentence: Sentence) -> Iterator[Change]:
    """'On Monday, Ann left.' becomes 'Ann left on Monday.'"""
    match = _FRONTED.match(sentence.view)
    if match is None:
        return
    phrase, clause = match["phrase"], match["clause"]
    if _NOT_A_PLAIN_PHRASE.search(phrase) or _NOT_A_PLAIN_CLAUSE.search(clause):
        return
    if _DIGIT.search(phrase) and _DIGIT.search(clause):
        return
    start, end = match.span("clause")
    initial = cased_like(phrase, clause[0]) if _ORDINARY_WORD.match(clause) else clause[0]
    separator = ", " if match["source"] else " "
    yield Edit(0, start + 1, initial), Edit(end, end, separator + phrase[0].lower() + phrase[1:])


def possessives(sentence: Sentence) -> Iterator[Change]:
    """'The buyer's age is' becomes 'The age of the buyer is'."""
    for match in _POSSESSIVE.finditer(sentence.view):
        yield (Edit(*match.span(), f"{match['the']} {match['owned']} of the {match['owner']}"),)


def missing_article(sentence: Sentence) -> Iterator[Change]:
    """'Credit score is' becomes 'The credit score is'."""
    if _BARE_SUBJECT.match(sentence.view):
        initial = sentence.view[0]
        yield (Edit(0, 1, cased_like(initial, "the ") + initial.lower()),)
