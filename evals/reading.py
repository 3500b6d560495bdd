"""Reads a sentence by its meaning, so that a rewording changes nothing and a reversal does."""

import re
from decimal import Decimal
from enum import Flag, auto


class Relation(Flag):
    """Where a value may lie, relative to its bound."""

    BELOW = auto()
    EQUAL = auto()
    ABOVE = auto()
    AT_MOST = BELOW | EQUAL
    AT_LEAST = ABOVE | EQUAL


# The first match wins, so "less than or equal to" stands before "less".
COMPARISONS = {
    r"at most|within|inside|up to|(less|lower|smaller) than or equal": Relation.AT_MOST,
    r"at least|meets?|reach(es)?|(more|greater|higher) than or equal": Relation.AT_LEAST,
    r"below|under|beneath|less|lower|fewer|smaller|short of": Relation.BELOW,
    r"above|over|beyond|outside|more|greater|higher|larger|exceeds?|in excess of": Relation.ABOVE,
    r"equals?|same as|matches": Relation.EQUAL,
}
BOUND = re.compile(r"\b(limit|cap|maximum|minimum)\b", re.IGNORECASE)
NEGATION = re.compile(
    r"n't\b|\b(not|no|never|cannot|false|untrue|fail(s|ed)?|lacks?|un(verified|signed|marked))\b",
    re.IGNORECASE,
)
NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?")


def is_negated(sentence: str) -> bool:
    return len(NEGATION.findall(sentence)) % 2 == 1


def numbers(text: str) -> list[Decimal]:
    return [Decimal(number.replace(",", "")) for number in NUMBER.findall(text)]


def stated_relation(sentence: str) -> Relation:
    """What the sentence says of a value and its bound. If it compares nothing, anything is possible."""
    for words, relation in COMPARISONS.items():
        if comparison := re.search(rf"\b({words})\b", sentence, re.IGNORECASE):
            if BOUND.search(sentence, 0, comparison.start()):  # "The limit is above the value."
                relation = mirrored(relation)
            return ~relation if is_negated(sentence) else relation
    return ~Relation(0)


def mirrored(relation: Relation) -> Relation:
    return relation if relation is Relation.EQUAL else relation ^ (Relation.BELOW | Relation.ABOVE)


def stated_result(sentence: str, *operands: Decimal) -> Decimal:
    """The figure that a calculation arrives at, wherever in the sentence it stands."""
    figures = numbers(sentence)
    for operand in operands:
        if operand in figures and len(figures) > 1:
            figures.remove(operand)
    return figures[-1]
