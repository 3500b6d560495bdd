"""Reduce a free-text answer to its key terms: the words that it adds to the question."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import find_quantities
from pytest_chp.text.sentences import split_sentences
from pytest_chp.text.words import FILLERS, NEGATORS, stem, word_set, words_of


class Term(Struct, frozen=True):
    """`key` is a stem or a number's value. The words of one name share `phrase`."""

    key: str
    capital: bool
    sentence: int
    phrase: int
    negated: bool
    asked: bool

    @property
    def is_number(self) -> bool:
        return self.key[-1].isdigit()

    @property
    def is_year(self) -> bool:
        return len(self.key) == 4 and self.key.isdecimal() and 1000 <= int(self.key) <= 2100

    @property
    def is_month(self) -> bool:
        return self.key.startswith("@")


_MOST_TERMS = 200
_GLUE = FILLERS | word_set(
    "in on at by from as and or but so also which who whom whose what when where why how there here than "
    "then into about around approximately over under between during after before while however although "
    "if because such some any all other both each most more very only just can could would should might "
    "according currently typically generally usually known called named name answer based including "
    "mr mrs ms dr sir st nd rd th jr sr sure sorry yes well please"
)
_PIECE = lazy_pattern(r"(?:(?<![\w)])-)?\d+(?:[.,]\d+)*|[^\W\d_]+(?:['’]t\b|[+#]+)?|[,;:()\"“”&]")
_CITATION = lazy_pattern(r"\[\d+\]")
_RUN_TOGETHER = lazy_pattern(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_MONTH = lazy_pattern(
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|"
    r"sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?"
)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ORDINAL_NUMBERS = {word: str(n) for n, word in enumerate(_ORDINALS.split(), 1)}
_ENDS_NEGATION = word_set("but however because while and which who since so until only")
_RULES_OUT = NEGATORS | word_set(
    "unlike rather instead except than failed refused impossible although despite"
)
_AUXILIARIES = word_set("is are was were do does did has have will would could should")


def key_terms(text: str, question: str | None = None) -> list[Term]:
    """The content words in order; those that repeat the question are marked `asked`."""
    given = {term.key for term in key_terms(question)} if question else set()
    terms: list[Term] = []
    phrase = 0
    text = _RUN_TOGETHER.sub(" ", _CITATION.sub("", text))
    for n, sentence in enumerate([s.text for s in split_sentences(text)] or [text]):
        negated = in_name = False
        previous = ""
        for piece in _PIECE.findall(_in_digits(sentence)):
            words = words_of(piece.replace(",", ""))
            word, capital = words[-1] if words else "", piece[0].isupper()
            phrase += not (capital and in_name)
            in_name = capital
            if word in _RULES_OUT and not (capital and terms and terms[-1].sentence == n):
                negated = True
                if terms and terms[-1].sentence == n and (previous in _AUXILIARIES or len(words) > 1):
                    terms[-1] = replace(terms[-1], negated=True)  # The subject, as in "Rome is not it".
            elif not word or word in _ENDS_NEGATION:
                negated = False
            elif word not in _GLUE or (len(piece) > 1 and piece.isupper()):
                key = _key(word, capital)
                terms.append(Term(key, capital, n, phrase, negated, key in given))
            previous = word
        if len(terms) > _MOST_TERMS:
            break
    return terms[:_MOST_TERMS]


def added(terms: Sequence[Term]) -> list[Term]:
    """What the answer adds, without bare initials. One that picks from the question adds all its words."""
    new = [term for term in terms if not term.asked] or list(terms)
    return [term for term in new if len(term.key) > 1 or term.is_number] or new


def names(terms: Iterable[Term]) -> list[list[Term]]:
    capitals = (term for term in terms if term.capital and not term.is_month and not term.is_number)
    return [list(name) for _, name in groupby(capitals, key=lambda term: term.phrase)]


def is_among(term: Term, others: Iterable[Term]) -> bool:
    return any(alike(term.key, other.key) for other in others)


def alike(a: str, b: str) -> bool:
    """Equal, or one word in two forms or spellings. Numbers must be equal."""
    if a[0] != b[0]:
        return False
    if inflects(a, b):
        return True
    if min(len(a), len(b)) < 4 or not (a + b).isalpha():
        return False
    a, b = sorted((a, b))
    return abs(len(a) - len(b)) <= 2 and SequenceMatcher(None, a[:30], b[:30]).ratio() >= 0.8


def inflects(a: str, b: str) -> bool:
    short, long = sorted((a, b), key=len)
    return a == b or (
        len(short) >= 4 and long.isalpha() and long.startswith(short) and len(long) - len(short) <= 4
    )


def _key(word: str, capital: bool) -> str:
    if _MONTH.fullmatch(word) and (capital or len(word) > 3):
        return "@" + word[:3]
    return _ORDINAL_NUMBERS.get(word) or stem(word)


def _in_digits(text: str) -> str:
    for quantity in reversed(find_quantities(text)):
        if quantity.spelled:
            text = f"{text[: quantity.start]} {quantity.value:f} {text[quantity.end :]}"
    return text
