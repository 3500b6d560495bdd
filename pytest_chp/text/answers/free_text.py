"""Compare answers that are the same words, or short labels."""

import re
from difflib import SequenceMatcher

from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import find_quantities
from pytest_chp.text.words import FILLERS, NEGATORS, content_stems, is_content, words_of

_LONGEST_LABEL = 3
_NEAR_SPELLING = 0.8
_ABSTAINS = lazy_pattern(
    r"\b(?:not (?:\w+ )?(?:know|sure|tell|say|determined?|decide|answer|help|enough)|no idea|unsure|unclear|"
    r"uncertain|unknown|maybe|perhaps|depends|unable to|(?:more|insufficient) information|or)\b"
)
_AMOUNT_WORD = lazy_pattern(
    r"\b(?:few|several|many|some|all|both|couple|pair|single|half|quarter|once|twice|thrice|double|triple|nil|null|"
    r"free|full|empty|noon|midnight|fortnight|decade|century|"
    r"\w+ly|\w+th|first|second|third|last|pi|[a-z]|[ivxlcdm]+|an? \w+)\b"
)
_OPERATOR = lazy_pattern(r"[<>=≤≥≠+*/^%\[\]{}]|(?<=\s)-(?=\s)|[^\x00-\u2100\w]")


def same_text(a: str, b: str) -> bool | None:
    """The same words in the same order are the same; two short labels that conflict differ."""
    ours, theirs = _content_words(a), _content_words(b)
    if not ours and not theirs:
        return "".join(a.lower().split()) == "".join(b.lower().split())
    if not ours or not theirs:
        return None
    stems = content_stems(a), content_stems(b)
    if [w.removesuffix("s") for w in ours] == [w.removesuffix("s") for w in theirs]:
        return True if _OPERATOR.findall(a) == _OPERATOR.findall(b) else None
    if any(_ABSTAINS.search(" ".join(words_of(text))) for text in (a, b)):
        return None
    if _negates(ours, theirs) or _negates(theirs, ours):
        return False
    if max(len(words_of(a)), len(words_of(b))) > _LONGEST_LABEL or NEGATORS.intersection(ours + theirs):
        return None
    if (
        not differ_both_ways(set(stems[0]), set(stems[1]))
        or _abbreviates(ours, theirs)
        or _abbreviates(theirs, ours)
    ):
        return None
    only_ours, only_theirs = (
        "".join(w for w in x if w not in y) for x, y in ((ours, theirs), (theirs, ours))
    )
    misspelt = SequenceMatcher(None, only_ours[:80], only_theirs[:80]).ratio() >= _NEAR_SPELLING
    return None if misspelt and only_ours.isalpha() else False


def is_plain_label(text: str) -> bool:
    """A word or two that can stand for no number, unlike "none", "a few" or "twice"."""
    words = words_of(text)
    said = " ".join(words)
    if not 0 < len(words) <= 2 or not (said.isascii() and said.replace(" ", "").isalpha()):
        return False
    vague = _ABSTAINS.search(said) or _AMOUNT_WORD.search(said) or NEGATORS.intersection(words)
    return not (vague or find_quantities(text))


def differ_both_ways(a: set[str], b: set[str]) -> bool:
    return bool(a - b and b - a)


def names_in(text: str) -> set[str]:
    """The stems of the capitalised words inside a clause."""
    names = re.findall(r"(?<= )[A-Z](?:[a-z]+|\b)", text)
    return {s for name in names if name == "A" or name.lower() not in FILLERS for s in content_stems(name)}


def _content_words(text: str) -> list[str]:
    words = words_of(text)
    return [word for n, word in enumerate(words) if is_content(words, n)]


def _negates(longer: list[str], shorter: list[str]) -> bool:
    return len(longer) == len(shorter) + 1 and [w for w in longer if w not in NEGATORS] == shorter


def _abbreviates(short: list[str], long: list[str]) -> bool:
    letters, initials = "".join(short), "".join(word[0] for word in long)
    clipped = len(letters) > 1 and letters.isalpha() and "".join(long).startswith(letters)
    return clipped or (len(long) > 1 and letters.startswith(initials))
