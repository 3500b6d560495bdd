"""The ways in which the honest agents read a step back. None shares code with the operators."""

import operator
import re

NEGATION = re.compile(r"n't\b|\b(?:not|no|never|cannot|false|untrue)\b", re.IGNORECASE)
NUMBER = re.compile(r"(?<![\w)])-?\d[\d,]*(?:\.\d+)?")
SYMBOL = re.compile(r"<=|>=|==|!=|<|>")
SYMBOLS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
}
AGAINST = re.compile(
    r"\b(?:outside|beyond|past|over|above|exceed(?:s|ed)?|in excess|more|greater|higher|late|expired"
    r"|open(?:ed)?|unsealed|ineligible|invalid|fail(?:s|ed)?)\b",
    re.IGNORECASE,
)


def affirms(text: str) -> bool:
    """Counts negations."""
    return len(NEGATION.findall(text)) % 2 == 0


def favours(text: str) -> bool:
    """Whether a finding speaks for the refund, by a lexicon of words against it and by negations."""
    return affirms(text) != bool(AGAINST.search(text))


def numbers(text: str) -> list[float]:
    return [float(number.replace(",", "")) for number in NUMBER.findall(text)]


def last_number(text: str) -> float:
    return numbers(text)[-1]


def evaluates_true(text: str) -> bool:
    """Works out a comparison such as `12 <= 30`."""
    left, right = numbers(text)
    return bool(SYMBOLS[SYMBOL.findall(text)[0]](left, right)) == affirms(text)


def asserts_at_most(text: str, subject: str) -> bool:
    """Takes a comparison such as `age 12 <= limit 30` at its word, whichever side the subject is on."""
    left, symbol, _ = re.split(f"({SYMBOL.pattern})", text, maxsplit=1)
    return (symbol[0] in ("<=" if subject in left else ">=")) == affirms(text)


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+", text.strip())
