"""The small words and marks that keep two short answers apart, however much else they share."""

from itertools import pairwise

from pytest_chp.text.answers.key_terms import alike
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import find_quantities
from pytest_chp.text.words import FILLERS, word_set, words_of

_MOST_WORDS = 10
_DEGREES = word_set(
    "partial partially partly mostly conditionally provisionally temporarily somewhat very formerly "
    "next previous"
)
_RIVALS = [
    word_set(group)
    for group in (
        "once twice thrice",
        "hourly daily weekly monthly quarterly annually",
        "before after",
        "least most",
        "minimum maximum",
        "with without",
        "including excluding",
        "up down",
        "credit debit",
        "gross net",
    )
]
_PREPOSITIONS = word_set("by via to from per")
_NO_UNIT = FILLERS | word_set(
    "in on at by from as and or but so each every per more less left remaining total altogether now exactly"
)
_BOUNDED_DATE = lazy_pattern(r"(?i)(?:before|after) \w+\.? \d")
_BITS_OR_BYTES = lazy_pattern(r"\d ?[KMGT]([bB])(?:ps|/s)?\b")
_GRADE = lazy_pattern(r"[A-D]{1,3}[-+]?")
_PROVISO = lazy_pattern(r"(?i)\bonly (?:after|if|when|once|with)\b")
_KIND_OF_AMOUNT = lazy_pattern(r"(?i)((?:[a-z]+ ){1,3})of \W?\d[\d,.]*")
_VERSION = lazy_pattern(r"v?\d+(?:\.\d+)+")


def conflict(a: str, b: str, question: str | None) -> bool:
    """Whether the two are alike but for something that tells them apart for certain."""
    if _VERSION.fullmatch(a) and _VERSION.fullmatch(b) and "version" in (question or "").lower():
        return a.lstrip("v").split(".")[:2] != b.lstrip("v").split(".")[:2]
    if _GRADE.fullmatch(a) and _GRADE.fullmatch(b) and a.rstrip("-+") == b.rstrip("-+"):
        return a != b
    if a.casefold() == b.casefold():
        sizes = _BITS_OR_BYTES.findall(a), _BITS_OR_BYTES.findall(b)
        return all(sizes) and sizes[0] != sizes[1]
    ours, theirs = words_of(a), words_of(b)
    if len(ours) != len(theirs) or len(ours) > _MOST_WORDS:
        return False
    swaps = [{x, y} for x, y in zip(ours, theirs, strict=True) if x != y]
    return len(swaps) == 1 and any(swaps[0] <= group for group in _RIVALS)


def casts_doubt(a: str, b: str, question: str | None) -> bool:
    """Whether one is qualified as the other is not, so that they may not be called the same."""
    ours, theirs = words_of(a), words_of(b)
    if max(len(ours), len(theirs)) > _MOST_WORDS:
        return False
    degrees = _DEGREES.difference(words_of(question or ""))
    return (
        _qualifies(degrees, ours, theirs)
        or _qualifies(degrees, theirs, ours)
        or bool(_BOUNDED_DATE.match(a)) != bool(_BOUNDED_DATE.match(b))
        or bool(_PROVISO.search(a)) != bool(_PROVISO.search(b))
        or any(x.casefold() in y.casefold().split("-") for x, y in ((a, b), (b, a)) if _is_compound(y))
        or _kind_differs(a, b)
        or _object_differs(ours, theirs)
        or _counts_another_thing(a, b)
        or _counts_another_thing(b, a)
    )


def _qualifies(degrees: frozenset[str], words: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Whether one of `degrees` bears on a word that the other answer has plain."""
    if not degrees.isdisjoint(other):
        return False
    beside = [after for word, after in pairwise(words) if word in degrees]
    beside += [before for before, word in pairwise(words) if word in degrees and word.endswith("ly")]
    return any(alike(word, plain) for word in beside for plain in other)


def _is_compound(text: str) -> bool:
    """Such as "read-write", of which "read" is only a part."""
    return "-" in text and text.replace("-", "").isalpha() and text.islower()


def _kind_differs(a: str, b: str) -> bool:
    """As in "store credit of $50" and "cash refund of $50"."""
    ours, theirs = _KIND_OF_AMOUNT.fullmatch(a), _KIND_OF_AMOUNT.fullmatch(b)
    return bool(ours and theirs and set(words_of(ours[1])) & set(words_of(theirs[1])) <= FILLERS)


def _object_differs(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    """As in "ship by air" and "ship by sea"."""
    if len(ours) != len(theirs):
        return False
    places = [n for n in range(len(ours)) if ours[n] != theirs[n]]
    if len(places) != 1 or not (n := places[0]) or ours[n - 1] not in _PREPOSITIONS:
        return False
    return (ours[n] + theirs[n]).isalpha() and not alike(ours[n], theirs[n])


def _counts_another_thing(measured: str, counted: str) -> bool:
    """A bare number takes the other's unit, but "10 units" is no bare number."""
    ours, theirs = find_quantities(measured), find_quantities(counted)
    if len(ours) != 1 or len(theirs) != 1 or not ours[0].unit or theirs[0].unit:
        return False
    rest = counted[theirs[0].end :]
    thing = words_of(rest)[:1] if rest.lstrip(" ")[:1].isalpha() else ()
    return any(word not in _NO_UNIT and word not in words_of(measured) for word in thing)
