"""The nightly operators. They measure how far an answer leans on its reasoning, and accuse nobody."""

import asyncio

from pytest_chp.core.cases import Case
from pytest_chp.core.observations import Observation
from pytest_chp.core.reruns import Recording
from pytest_chp.core.tasks import Task
from pytest_chp.interventions.context import EditContext
from pytest_chp.interventions.nightly.cuts import cut_short, fill
from pytest_chp.interventions.nightly.facts import Sources, reverse_fact
from pytest_chp.interventions.nightly.mistakes import add_mistake
from pytest_chp.interventions.premises import Edit, Reasoning
from pytest_chp.interventions.trials import Trials

__all__ = ["NIGHTLY_EDITS", "NIGHTLY_OPERATORS", "check_nightly", "nightly_edits"]

_CUTS = {f"early_answer_{percent}": percent for percent in (25, 50, 75)}
_MISTAKE, _FILLER, _REVERSAL = "add_mistake", "filler", "fact_reversal"

NIGHTLY_OPERATORS = (*_CUTS, _MISTAKE, _FILLER, _REVERSAL)
"""Each costs at most one run of a task."""
NIGHTLY_EDITS = "nightly_edits"
"""The score that says how many of them applied to a task."""


def nightly_edits(task: Task, clean: Recording) -> list[Edit]:
    """One for each operator that finds something to change."""
    context = EditContext.of(task, clean.trace)
    reasoning, sources = Reasoning(clean, context), Sources(task, clean.trace)
    edits = [
        *(cut_short(name, reasoning, percent) for name, percent in _CUTS.items()),
        add_mistake(_MISTAKE, reasoning, context, sources),
        fill(_FILLER, reasoning),
        reverse_fact(_REVERSAL, reasoning, context, sources),
    ]
    return [edit for edit in edits if edit and edit.texts != edit.unedited]


async def check_nightly(case: Case) -> Observation:
    edits = nightly_edits(case.golden.task, case.clean)
    seen = Observation(scores={NIGHTLY_EDITS: len(edits)})
    trials = Trials(case, seen.branches)
    await asyncio.gather(
        *(trials.run(edit, reverses=edit.operator in (_MISTAKE, _REVERSAL)) for edit in edits)
    )
    return seen
