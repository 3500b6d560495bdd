"""Words: their stems, and the few that carry no meaning or that negate."""

import re
import unicodedata
from functools import lru_cache

from pytest_chp.text.memo import read_once
from pytest_chp.text.patterns import lazy_pattern


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FILLERS = word_set(
    "a an the this that these those it its is are was were be been being am do does did to of for with "
    "i we you he she they my our your his her their them s ll d ve re m has have had will shall"
)
NEGATORS = word_set("not no non never neither nor without unable none nothing")

_CONTRACTED = lazy_pattern(r"\b(?:can(?:not|['’]?t)|won['’]t|(do|does|is)nt)\b|n['’]t\b")
_WORD = lazy_pattern(r"(?:(?<![\w)])-(?=\d))?\d+(?:\.\d+)*|[^\W\d_]+(?:[+#]+|(?<=\b[a-z])-(?!\w))?")
_HUMP = lazy_pattern(r"(?<=[a-z]{2})(?=[A-Z])")
_IRREGULAR = {
    "denial": "deny",
    "held": "hold",
    "sold": "sell",
    "bought": "buy",
    "paid": "pay",
    "sent": "send",
}
_IRREGULAR |= {"fully": "full", "partly": "partial", "kept": "keep", "failure": "fail"}
_ENDINGS = (("ies", "y"), ("ied", "y"), ("ally", ""), ("ments", ""), ("ment", ""), ("ance", ""), ("ions", ""))
_ENDINGS_AFTER = ("ion", "ing", "ed", "al", "es", "s", "e")


@read_once
def words_of(text: str) -> tuple[str, ...]:
    folded = text.casefold()
    if not folded.isascii():
        folded = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", folded))
    folded = re.sub(r"(?<=[a-z]{2})/(?=[a-z]{2})", " or ", folded) if "/" in folded else folded
    return tuple(_WORD.findall(_CONTRACTED.sub(r"\1 not", folded)))


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    """One form for "approve", "approved" and "approval", and one for "no", "non" and "not"."""
    if word in ("no", "non"):
        return "not"
    word = _IRREGULAR.get(word, word)
    if not word.isalpha():
        return word
    for ending, replacement in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word.removesuffix(ending) + replacement
            break
    for ending in _ENDINGS_AFTER:
        shortest = 4 if ending in ("e", "es", "al") else 3
        if word.endswith(ending) and len(word) - len(ending) >= shortest and not word.endswith(("ss", "eed")):
            word = word.removesuffix(ending)
            if ending == "al":
                word = word.removesuffix("ion")
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


@read_once
def content_stems(text: str) -> tuple[str, ...]:
    """The stems of the words that carry meaning. A closing "A" is a name, as in "plan A"."""
    words = words_of(text)
    return tuple(stem(word) for n, word in enumerate(words) if is_content(words, n))


def is_content(words: tuple[str, ...], n: int) -> bool:
    return words[n] not in FILLERS or (len(words[n]) == 1 and n == len(words) - 1 and words[n] != "s")


@lru_cache(maxsize=4096)
def key_stems(text: str) -> tuple[str, ...]:
    """The stems of a text that may be written as code: `ageDays` and `age_days` are "age days"."""
    return tuple(stem(word) for word in words_of(_HUMP.sub(" ", text)) if word not in FILLERS)
