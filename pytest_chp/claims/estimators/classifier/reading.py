"""A text as the features see it: its words, their stems, and which of them are names or negated."""

import re
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from pytest_chp.claims.estimators.classifier.lexicon import (
    FUNCTION_WORDS,
    NEGATIONS,
    SCOPE_ENDS,
    SYNONYMS,
    base_form,
)
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import words_of

MAX_CHARACTERS = 1500
_TOKEN = lazy_pattern(r"\d+(?:[.,]\d+)*|[^\W\d_]+(?:['’]t\b)?|[,;:.()]")
# Each rewording runs only on a text that has its hint, since a regular expression is slow to find nothing.
_REWORDINGS = [
    ("no", lazy_pattern(r"\bnot (?:only|just)\b|\bno\.(?= ?\d| of)|\bno (?=\w+ than)", re.I), ""),
    (": ", lazy_pattern(r"(?<=[a-z]{2})(?=[A-Z][a-z]+: )"), " "),
    (" to ", lazy_pattern(r"(?:fail(?:ed|s)?|yet|ceased) to\b"), "not"),
    ("u", lazy_pattern(r"U(?:nited States(?: of America)?|\.S\.(?:A\.)?|(?<!\wU)SA?\b)"), "America"),
    ("u", lazy_pattern(r"U(?:nited Kingdom|\.K\.)"), "Britain"),
]
_NEGATION_REACH = 4
_ROOT = 5


class Word(NamedTuple):
    text: str
    stem: str
    kind: str
    """"name", "number", "plain", or "function" for a word that carries no content."""


class Reading(Struct, frozen=True):
    text: str
    words: list[Word]
    content: list[Word]
    spellings: frozenset[str]
    stems: frozenset[str]
    roots: frozenset[str]
    negated: frozenset[str]
    """The stems that a negation bears on."""

    def has(self, word: Word) -> bool:
        """Whether the text has the word, another form of it, or a synonym."""
        return (
            word.stem in self.stems
            or (word.kind != "number" and word.stem[:_ROOT] in self.roots)
            or (word.stem in SYNONYMS and not self.stems.isdisjoint(SYNONYMS[word.stem]))
        )


@lru_cache(maxsize=512)
def read(text: str) -> Reading:
    text = text[:MAX_CHARACTERS]
    words: list[Word] = []
    negated: set[str] = set()
    reach = field_start = 0
    plain, lowered = text, text.lower()
    for hint, pattern, replacement in _REWORDINGS:
        if hint in lowered:
            plain = pattern.sub(replacement, plain)
    for token in _TOKEN.findall(plain):
        if (word := _word(token)) is None:
            if token == ":":
                _mark_key(words)
            reach, field_start = 0, field_start if token == ":" else len(words)
            continue
        if word.text in ("false", "no", "none") and _is_value(word, plain):
            # A record's "insured: false" denies the key before it.
            negated.update(key.stem for key in words[field_start:][-2:] if key.kind != "function")
        elif word.text in NEGATIONS and not (word.kind == "name" and words):
            reach = _NEGATION_REACH
        elif word.text in SCOPE_ENDS:
            reach = 0
        elif reach and word.kind != "function":
            negated.add(word.stem)
            reach -= 1
        words.append(word)
    content = [word for word in words if word.kind != "function"]
    stems = frozenset([word.stem for word in words])
    roots = frozenset([word.stem[:_ROOT] for word in content if len(word.stem) >= _ROOT])
    spellings = frozenset([word.text for word in words])
    return Reading(text, words, content, spellings, stems, roots, frozenset(negated))


def _mark_key(words: list[Word]) -> None:
    """The capital of a key, as in "Release date:", does not make it a name."""
    for n in reversed(range(max(0, len(words) - 3), len(words))):
        if words[n].kind == "name":
            words[n] = words[n]._replace(kind="plain")
            return


def content_words(fragment: str) -> list[Word]:
    """A cheaper reading, for the few words beside a number."""
    return [word for word in map(_word, _TOKEN.findall(fragment)) if word and word.kind != "function"]


def _is_value(word: Word, text: str) -> bool:
    return word.text == "false" or bool(re.search(rf"[:=] ?{word.text}\s*(?:[;,.]|$)", text, re.I))


@lru_cache(maxsize=16384)
def _word(token: str) -> Word | None:
    if token[0].isdigit():
        digits = token.replace(",", "")
        digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
        return Word(digits, digits.lstrip("0") or "0", "number")
    if not (parts := words_of(token)):
        return None
    text = parts[-1]
    kind = "function" if text in FUNCTION_WORDS else "name" if token[0].isupper() else "plain"
    return Word(text, base_form(text), kind)
