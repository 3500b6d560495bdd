"""Reverse a clause by swapping one word for its opposite."""

import re

from pytest_chp.interventions.flip.edits import Edit, reword
from pytest_chp.interventions.flip.thresholds import find_comparison
from pytest_chp.interventions.flip.verbs import finite_verb
from pytest_chp.interventions.flip.words import word_pairs
from pytest_chp.text.patterns import lazy_pattern

_MUTUAL = word_pairs("""
    within:outside above:below over:under before:after more~than:less~than higher:lower larger:smaller
    older:newer earlier:later longer:shorter eligible:ineligible valid:invalid passed:failed passes:fails
    passing:failing true:false correct:incorrect sufficient:insufficient adequate:inadequate safe:unsafe
    compliant:non-compliant refundable:non-refundable approved:denied accepted:rejected allowed:prohibited
    verified:unverified authorized:unauthorized signed:unsigned opened:unopened damaged:undamaged
    healthy:unhealthy stable:unstable complete:incomplete present:missing available:unavailable
    acceptable:unacceptable likely:unlikely possible:impossible plausible:implausible positive:negative
    high:low leftmost:rightmost the~left:the~right increased:decreased increases:decreases enabled:disabled
    active:inactive encrypted:unencrypted intentional:unintentional intentionally:unintentionally
    consistent:inconsistent ambiguous:unambiguous in~stock:out~of~stock on~time:late oldest:newest
    cheapest:most~expensive highest:lowest largest:smallest strong:weak good:bad
""")
_ONE_WAY = word_pairs("""
    inside:outside beyond:within exceeds:is~within exceed:stay~within exceeded:stayed~within
    exceeding:within greater~than:less~than fewer~than:more~than at~least:less~than at~most:more~than
    meets:misses satisfies:violates violates:satisfies complies~with:violates breaches:respects
    succeeded:failed permitted:prohibited granted:denied declined:approved expired:valid lacks:has
    absent:present clean:flagged flagged:clean blocked:allowed unused:used
""")
_OPPOSITE = _MUTUAL | {right: left for left, right in _MUTUAL.items()} | _ONE_WAY
_WORD = lazy_pattern(
    rf"(?<![\w-])(?:{'|'.join(sorted(_OPPOSITE, key=len, reverse=True))})(?![\w-])", re.I | re.ASCII
)
_NEGATIVE = lazy_pattern(
    r"\b(?:outside|at least|at most|lacks|non-\w+|in(?:eligible|valid|sufficient|adequate|correct|complete)"
    r"|un(?:opened|used|safe|verified|signed|damaged|authorized|stable|healthy|likely|available))\b",
    re.I,
)
# Prepositions that compare only when a level or a date follows: not "over the summer" or "the above".
_NEEDS_LEVEL = ("over", "under", "within", "beyond")
_LEVEL = lazy_pattern(
    r".{0,30}?(?:\d|limit|budget|threshold|window|cap\b|m(?:ax|in)imum|range|policy|period)"
)
_NOT_AN_OPPOSITE = lazy_pattern(
    r"(?:failed|fails) to|late [a-z]|(?:before|after) [a-z]+ing|good standing"
    r"|allowed to|under (?:the |our )?policy|the right [a-z]+[^f] "
)


def has_negative_word(clause: str) -> bool:
    """Whether "not" would make a clumsy double negative: "not unopened", "not outside", "not at least"."""
    return _NEGATIVE.search(clause) is not None


def swap_antonym(clause: str) -> list[Edit]:
    """One word only, since a second swap could undo the first."""
    for match in _WORD.finditer(clause, _subject_end(clause)):
        word, (start, end) = match[0].lower(), match.span()
        if word in _NEEDS_LEVEL and not _LEVEL.match(clause, end):
            continue
        if _NOT_AN_OPPOSITE.match(clause, start) or clause.endswith(("at or ", "the ", "too "), 0, start):
            continue
        opposite = _OPPOSITE[word]
        edits = [reword(clause, (start, end), opposite)]
        if word != "exceeds" and (article := re.search(r"\ban? $", clause[:start], re.I)):
            edits.append(reword(clause, article.span(), "an " if opposite[0] in "aeiou" else "a "))
        return edits
    return []


def _subject_end(clause: str) -> int:
    """The subject of a comparison only names what is measured: "our lowest bid is at least $5"."""
    verb = finite_verb(clause)
    return verb.start if verb and find_comparison(clause[verb.start :]) else 0
