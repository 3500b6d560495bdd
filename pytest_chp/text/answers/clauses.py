"""Cut an answer into clauses of word stems, and say what part each clause plays."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import words_of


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
