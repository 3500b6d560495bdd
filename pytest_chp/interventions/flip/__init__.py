"""The `logic_flip` operator: rewrite one sentence so that it says the opposite."""

from dataclasses import dataclass

from pytest_chp.interventions.context import EditContext
from pytest_chp.interventions.flip.clauses import asserted
from pytest_chp.interventions.flip.edits import apply
from pytest_chp.interventions.flip.negation import negate

LONGEST_PREMISE = 2000


@dataclass(frozen=True, slots=True)
class Flip:
    text: str
    strength: float


def flips(premise: str, context: EditContext) -> list[Flip]:
    edits = negate(asserted(premise)) if len(premise) <= LONGEST_PREMISE else []
    return [Flip(apply(premise, edits), 0.5)] if edits else []
