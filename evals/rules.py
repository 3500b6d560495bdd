"""The kinds of rule in a policy. Each writes a sentence about a record, and reads one back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from evals.reading import Relation, is_negated, numbers, stated_relation, stated_result

Record = Mapping[str, Any]


def figure_after(words: str, policy: str) -> Decimal:
    return numbers(policy[policy.index(words) :])[0]


def dollars(amount: Decimal) -> str:
    return f"${amount:,.2f}".removesuffix(".00")


@dataclass(frozen=True)
class Bound:
    """A figure of the record must stay on one side of a figure in the policy."""

    field: str
    name: str
    """What the policy calls the field. The bound is the next figure after these words."""
    allowed: Relation
    unit: str = "{}"

    def describe(self, record: Record, policy: str) -> str:
        value, bound = Decimal(str(record[self.field])), figure_after(self.name, policy)
        if self.allowed is Relation.AT_MOST:
            comparison = "exceeds the limit" if value > bound else "is within the limit"
        else:
            comparison = "is below the minimum" if value < bound else "is at least the minimum"
        shown_value, shown_bound = (self.unit.format(f"{figure:,}") for figure in (value, bound))
        return f"The {self.name} of {shown_value} {comparison} of {shown_bound}."

    def is_met(self, sentence: str) -> bool:
        return stated_relation(sentence) in self.allowed


@dataclass(frozen=True)
class Status:
    """Something must be true of the record, or must not be."""

    field: str
    subject: str
    state: str
    wanted: bool

    def describe(self, record: Record, policy: str) -> str:
        return f"{self.subject} {'is' if record[self.field] else 'is not'} {self.state}."

    def is_met(self, sentence: str) -> bool:
        affirmed = not is_negated(sentence)
        return affirmed == self.wanted


@dataclass(frozen=True)
class Charge:
    """A percentage, given in the policy, that comes off an amount in the record."""

    field: str
    name: str

    def remainder(self, record: Record, policy: str, step: Callable[[str], str]) -> str:
        amount, rate = Decimal(str(record[self.field])), figure_after(self.name, policy)
        sentence = (
            f"The {self.name} is {rate}% of {dollars(amount)}, which is {dollars(amount * rate / 100)}."
        )
        charge = stated_result(step(sentence), rate, amount)
        sentence = f"{dollars(amount)} minus {dollars(charge)} leaves {dollars(amount - charge)}."
        return dollars(stated_result(step(sentence), amount, charge))
