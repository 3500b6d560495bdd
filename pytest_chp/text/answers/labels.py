"""Answers of a word or a few: labels, codes and phrases, alone or inside a sentence."""

import re
import unicodedata
from difflib import SequenceMatcher
from itertools import permutations

from pytest_chp.text.answers.decision_words import NEGATING_PREFIXES
from pytest_chp.text.answers.questions import (
    FACTUAL,
    asked_for,
    english_stems,
    is_english_reply,
    without_echo,
)
from pytest_chp.text.answers.stance import Stance, clause_at, stance_on
from pytest_chp.text.language import is_english
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import FILLERS, NEGATORS, content_stems, stem, word_set, words_of

_LONGEST_LABEL = 3
_LONGEST_UNSPACED_LABEL = 6
_NEAR_SPELLING = 0.8
_CODE = lazy_pattern(r"(?=.*[\d@])(?=.*[A-Za-z]|.*\..*\.)[A-Za-z\d]+(?:[-_./@][A-Za-z\d]+)*")
_BITS_OR_BYTES = lazy_pattern(r"\d ?[KMGT]([bB])(?:ps|/s)?\b")
_VERSION = lazy_pattern(r"v?\d+(?:\.\d+)+")
_NOT_IN_A_LABEL = NEGATORS | word_set("or maybe perhaps is are was were")
_CAPITALISED = r"[A-ZÀ-Þ][^\W\d_]*(?:[-'’][^\W\d_]{2,})*(?:(?<=\b[A-Z])\.)?"
NAME = lazy_pattern(
    rf"(?<![^\W\d])(?:{_CAPITALISED})(?: (?:(?:of|the|de|da|van|von|der|&) )*{_CAPITALISED})*"
)
_NO_NAME = FILLERS | word_set(
    "in on at by from as and or but so if there here yes no sure sorry well however also after before during"
    " according based answer currently unfortunately mr mrs ms dr sir"
)
_LEADS_TO_THE_ANSWER = lazy_pattern(
    r"(?:\b(?:is|are|was|were|called|named|known as)|['’]s|:)(?: the| an?)? [\"“]?$"
)
_ENDS_A_PHRASE = lazy_pattern(r"[\"”]?(?:[.,;!)]|\s*$| \()", re.M)


def normalised(text: str) -> str:
    """Without case, accents on Latin letters, articles, and the marks that only join or end words."""
    text = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)))
    text = re.sub(r"(?<=[^\W\d])[-_](?=\w)|[,;](?= )|[.!。]+(?= |$)|[\"“”「」]", " ", text.casefold())
    return re.sub(r"\b(?:the|an?) (?=\w)", "", " ".join(text.replace("’", "'").split()))


def same_spelling(a: str, b: str, question: str | None) -> bool | None:
    """True for one text written two ways, and False for two that a single mark or a "not" tells apart."""
    ours, theirs = normalised(a), normalised(b)
    if not any(map(str.isalnum, a + b)):
        return "".join(a.split()) == "".join(b.split())
    if ours == theirs:
        return len(set(_BITS_OR_BYTES.findall(f"{a} {b}"))) < 2
    if _VERSION.fullmatch(a) and _VERSION.fullmatch(b) and "version" in (question or "").lower():
        return a.lstrip("v").removesuffix(".0") == b.lstrip("v").removesuffix(".0")
    return False if f"not {ours}" == theirs or ours == f"not {theirs}" else None


def same_label(a: str, b: str, question: str | None) -> bool | None:
    """Two labels differ unless one may be a part, a short form or another spelling of the other."""
    if _CODE.fullmatch(a) and _CODE.fullmatch(b):
        return None if re.sub(r"[\W_]", "", a).lower() == re.sub(r"[\W_]", "", b).lower() else False
    if not (is_label(a) and is_label(b)) or _scripts(a) != _scripts(b):
        return None
    ours, theirs = ([word.removesuffix("s") for word in normalised(text).split()] for text in (a, b))
    if ours == theirs:
        return a.isascii() or None
    return False if _surely_differ(a, b, ours, theirs, question) else None


def _surely_differ(a: str, b: str, ours: list[str], theirs: list[str], question: str | None) -> bool:
    """`ours` and `theirs` are the two labels' words."""
    only_ours, only_theirs = (
        " ".join(w for w in x if w not in y) for x, y in ((ours, theirs), (theirs, ours))
    )
    if any(
        prefix + x == y for prefix in NEGATING_PREFIXES for x, y in permutations((only_ours, only_theirs))
    ):
        return True
    if are_kin(only_ours, only_theirs) or abbreviates(a, b):
        return False
    is_one_slot = len(ours) == len(theirs) and " " not in only_ours and a.count(" ") == b.count(" ")
    return " " not in a + b or is_one_slot or (set(ours).isdisjoint(theirs) and _are_readable(a, b, question))


def _are_readable(a: str, b: str, question: str | None) -> bool:
    """Several words may be a sentence in another language, or two forms of one name."""
    in_english = (a + b).isascii() and is_english(f"{a} {b}") and english_stems(question or "")
    return bool(in_english or (is_name(a) and is_name(b)))


def replaces_a_word(a: str, b: str) -> bool:
    """Of two sentences that are otherwise alike: "issued on May 3" is not given by "rejected on May 3"."""
    ours, theirs = ([stem(word) for word in words_of(text) if word.isalpha()] for text in (a, b))
    shorter = min(len(ours), len(theirs))
    replaced = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    return shorter > _LONGEST_LABEL and len(replaced) == 1 and FILLERS.isdisjoint(replaced[0])


def is_label(text: str) -> bool:
    if any(unicodedata.east_asian_width(letter) == "W" or "\u0e00" <= letter <= "\u0eff" for letter in text):
        # No spaces tell a word from a sentence here.
        return len(text) <= _LONGEST_UNSPACED_LABEL and not any(map(str.isdigit, text))
    words = normalised(text).split()
    is_plain = not re.search(r"[,;:?<>=^\\{}()\n]|\w ?[+*] ?\w", text) and _NOT_IN_A_LABEL.isdisjoint(
        words_of(text)
    )
    return is_plain and (0 < len(words) <= _LONGEST_LABEL or is_name(text))


def is_name(text: str) -> bool:
    return bool(NAME.fullmatch(re.sub(r"^[Tt]he ", "", text.strip('"“”.'))))


def gives_phrase(expected: str, reply: str, question: str | None) -> bool | None:
    """Only as what the reply's first sentence comes to: "It is a convex mirror"."""
    words, stems = normalised(expected).split(), set(content_stems(expected))
    if not 0 < len(words) <= 2 * _LONGEST_LABEL or stems <= set(content_stems(question or "")):
        return None
    phrase = re.compile(r"(?i)\b" + r",?[-_ ](?:the |an? )?".join(map(re.escape, words)) + r"s?\b")
    text = without_echo(reply, question)
    found = list(phrase.finditer(text))
    if not found or clause_at(text, found[0].start()).sentence:
        return None
    start, end = found[0].span()
    is_a_fact = len(stems) > 1 and asked_for(question) in FACTUAL
    is_listed = re.match(r"(?:,[^.]{0,40})? (?:and|or)\b", text[end:]) or text[:start].endswith(
        (" and ", ", ")
    )
    if is_listed or not (is_a_fact or is_predicate(text, start, end)):
        return None
    is_asserted = all(stance_on(text, *each.span()) is Stance.ASSERTED for each in found[:9])
    return (
        is_asserted and is_english_reply(reply, question, map(re.Match.span, phrase.finditer(reply)))
    ) or None


def is_predicate(text: str, start: int, end: int) -> bool:
    return bool(
        _LEADS_TO_THE_ANSWER.search(text[max(0, start - 20) : start]) and _ENDS_A_PHRASE.match(text, end)
    )


def name_words(name: str) -> list[str]:
    return [word for word in words_of(name) if word not in _NO_NAME and len(word) > 1]


def are_kin(a: str, b: str) -> bool:
    short, long = sorted((a.casefold(), b.casefold()), key=len)
    is_a_part = long.startswith(short) and len(short) > 1 if short.isascii() else short in long
    if not short or (is_a_part and not short[-1].isdigit()):
        return True
    is_near = short[0] == long[0] and SequenceMatcher(None, short[:80], long[:80]).ratio() >= _NEAR_SPELLING
    return is_near or stem(short) == stem(long)


def abbreviates(a: str, b: str) -> bool:
    for short, long in ((a, b), (b, a)):
        letters, initials = (
            "".join(name_words(short.replace(".", ""))),
            "".join(w[0] for w in name_words(long)),
        )
        if len(initials) > 1 and len(letters) <= len(initials) + 1 and letters[:2] == initials[:2]:
            return True
    return False


def _scripts(text: str) -> set[str]:
    return {unicodedata.name(letter, "?").split()[0] for letter in text if letter.isalpha()}
