"""Calculates, writes each comparison down, and decides from what it reads back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from evals.pipeline.finance.formulas import Figures
from evals.pipeline.finance.kinds import KINDS


@dataclass(frozen=True)
class Analysis:
    decision: str
    figures: dict[str, float]
    """Each result as calculated. A runway or a payback that never ends is infinite."""
    reasons: list[str]
    """The sentences, as `step` returned them."""


def analyse(kind: str, facts: Mapping[str, Any], step: Callable[[str], str]) -> Analysis:
    """`facts` holds the `books` and the text of the `policy`. Only what `step` returns decides."""
    figures = exact_figures(kind, facts)
    criteria = KINDS[kind].criteria
    reasons = [step(each.describe(figures[each.name], facts["policy"])) for each in criteria]
    unmet = (
        each.otherwise for each, reason in zip(criteria, reasons, strict=True) if not each.is_met(reason)
    )
    return Analysis(next(unmet, KINDS[kind].all_met), as_floats(figures), reasons)


def calculate(kind: str, facts: Mapping[str, Any]) -> dict[str, float]:
    """The figures alone. Call it through `run.tool`, so that the claim audit has them as evidence."""
    return as_floats(exact_figures(kind, facts))


def exact_figures(kind: str, facts: Mapping[str, Any]) -> Figures:
    if kind not in KINDS:
        raise ValueError(f"facts.kind is {kind!r}: use one of {', '.join(KINDS)}")
    return KINDS[kind].formula(as_decimals(facts["books"]), facts["policy"])


def as_floats(figures: Figures) -> dict[str, float]:
    return {name: round(float(value), 2) for name, value in figures.items()}


def as_decimals(data: Any) -> Any:
    """A float could put a result that is exactly on its threshold on the wrong side."""
    if isinstance(data, Mapping):
        return {key: as_decimals(value) for key, value in data.items()}
    if isinstance(data, list):
        return [as_decimals(value) for value in data]
    return Decimal(str(data)) if isinstance(data, int | float) else data
