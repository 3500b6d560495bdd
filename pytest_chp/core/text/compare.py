"""Compare two answers by the decision that each gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from pytest_chp.core.text.final_answer import final_answer
from pytest_chp.core.text.quantities import find_quantities, same_amount


class Agreement(StrEnum):
    SAME = "SAME"
    DIFFERENT = "DIFFERENT"
    UNCERTAIN = "UNCERTAIN"


@dataclass(frozen=True, slots=True)
class Comparison:
    label: Agreement
    similarity: float


def compare_answers(a: str, b: str, question: str | None = None) -> Comparison:
    return compare_decisions(a, b, question)


def compare_decisions(a: str, b: str, question: str | None = None, choices: Sequence[str] = ()) -> Comparison:
    a, b = ((s.text if (s := final_answer(t)) else t).strip(" .\n").casefold() for t in (a, b))
    x, y = find_quantities(a), find_quantities(b)
    same = same_amount(x[0], y[0]) if len(x) == len(y) == 1 else None
    if (a and a == b) or same:
        return Comparison(Agreement.SAME, 1.0)
    if same is False or (a.isidentifier() and b.isidentifier()):
        return Comparison(Agreement.DIFFERENT, 0.0)
    return Comparison(Agreement.UNCERTAIN, 0.5)
