"""A policy's threshold for one result, and the sentence that compares the two."""

from dataclasses import dataclass
from decimal import Decimal

from evals.reading import Relation, stated_relation
from evals.rules import dollars, figure_after


@dataclass(frozen=True)
class Criterion:
    name: str
    """What the policy calls the result. The threshold is the next figure after these words."""
    allowed: Relation
    unit: str
    otherwise: str
    """The decision if the result is on the wrong side."""

    def describe(self, value: Decimal, policy: str) -> str:
        bound = figure_after(self.name, policy)
        if self.allowed is Relation.AT_MOST:
            comparison = "exceeds the limit" if value > bound else "is within the limit"
        else:
            comparison = "is below the minimum" if value < bound else "is at least the minimum"
        if value.is_infinite():
            return f"The {self.name} is endless, so it {comparison} of {self.show(bound)}."
        shown = self.show(rounded(value, apart_from=bound))
        return f"The {self.name} of {shown} {comparison} of {self.show(bound)}."

    def is_met(self, sentence: str) -> bool:
        return stated_relation(sentence) in self.allowed

    def show(self, figure: Decimal) -> str:
        if self.unit != "$":
            return f"{figure.normalize():,f}{self.unit}"
        amount = abs(figure)
        text = dollars(amount) if amount == round(amount, 2) else f"${amount:,f}"
        return f"-{text}" if figure < 0 else text


def rounded(value: Decimal, apart_from: Decimal) -> Decimal:
    """Two decimals, or more where two would make the sentence say that 5% exceeds 5%."""
    places = 2
    while round(value, places).compare(apart_from) != value.compare(apart_from):
        places += 1
    return round(value, places)
