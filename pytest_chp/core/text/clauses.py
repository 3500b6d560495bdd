"""Cut an answer into clauses of word stems, and say what part each clause plays."""

import re
import unicodedata
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from pytest_chp.core.text.patterns import lazy_pattern


class Role(Enum):
    MAIN = auto()
    CONCLUSION = auto()
    REASON = auto()
    ASIDE = auto()
    CONDITION = auto()
    CORRECTION = auto()


@dataclass(frozen=True, slots=True)
class Clause:
    """`words` are in lower case, with "n't" spelled out. Clauses of one sentence share `sentence`.

    `closer` is the mark or the word that ends the clause.
    """

    text: str
    words: tuple[str, ...]
    role: Role
    sentence: int
    closer: str

    @property
    def asks(self) -> bool:
        return "?" in self.closer


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FILLERS = word_set(
    "a an the this that these those it its is are was were be been being am do does did to of for with "
    "i we you he she they my our your his her their them s ll d ve re m has have had will shall"
)
NEGATORS = word_set("not no non never neither nor without unable none nothing")

# "as" opens a reason, except in "flag it as high risk".
_CAUSAL_AS = r"as(?! (?:an? )?[\w-]+(?: \w+)?(?:[.,]|$))"
_OPENERS = {
    Role.MAIN: "and|but(?! to )|however|nevertheless|nonetheless",
    Role.CONCLUSION: "so(?! far)|therefore|thus|hence|consequently|accordingly|as a result|as such",
    Role.ASIDE: "even though|even if|although|though|while|whereas|despite|rather than|instead of",
    Role.REASON: f"because|since|{_CAUSAL_AS}|given|due to|based on|owing to|which",
    Role.CONDITION: "if|unless|otherwise|else|until|once|when|whether|provided that|assuming|depending",
    Role.CORRECTION: "(?:actually|wait|correction)(?=[,:])|on second thoughts?|scratch that|on reflection",
}
_STOP = r"[.!?]++(?!\w)|[\n;]"
_PAUSE = r"[,:](?!\d)|(?<!\d)[,:]|[—)|→]| [-–]+ (?![\d$])"
_OPENER = "|".join(f"(?P<{role.name}>{words})" for role, words in _OPENERS.items())
_BOUNDARY = lazy_pattern(
    rf"(?P<stop>{_STOP})|(?P<pause>{_PAUSE})|(?P<bracket>\()|(?<![\w-])(?:{_OPENER})(?![\w-])", re.IGNORECASE
)
_CONTRACTED = lazy_pattern(r"\b(?:can(?:not|['’]?t)|won['’]t|(do|does|is)nt)\b|n['’]t\b")
_WORD = lazy_pattern(r"(?:(?<![\w)])-(?=\d))?\d+(?:\.\d+)*|[^\W\d_]+(?:[+#]+|(?<=\b[a-z])-(?!\w))?")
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


def content_stems(text: str) -> tuple[str, ...]:
    """The stems of the words that carry meaning. A closing "A" is a name, as in "plan A"."""
    words = words_of(text)
    return tuple(stem(word) for n, word in enumerate(words) if is_content(words, n))


def is_content(words: tuple[str, ...], n: int) -> bool:
    return words[n] not in FILLERS or (len(words[n]) == 1 and n == len(words) - 1 and words[n] != "s")


def clauses_of(text: str) -> list[Clause]:
    clauses: list[Clause] = []
    role, sentence, start = Role.MAIN, 0, 0
    for boundary in (*_BOUNDARY.finditer(text), None):
        piece = text[start : boundary.start() if boundary else None]
        if words := words_of(piece):
            clauses.append(Clause(piece.strip(), words, role, sentence, boundary[0] if boundary else ""))
        if boundary is None:
            break
        start, kind = boundary.end(), boundary.lastgroup or ""
        if kind == "stop":
            role, sentence = Role.MAIN, sentence + 1
        elif kind == "bracket":
            role = Role.REASON if clauses or words else role
        elif kind == "pause":
            role = Role.MAIN if words else role
        elif boundary[0].lower() != "and" and (words or role is not Role.CORRECTION):
            role = Role[kind]
    return clauses
