"""The nightly operators. They measure how far an answer leans on its reasoning, and accuse nobody."""

import asyncio

from pytest_chp.core.cases import Case
from pytest_chp.core.observations import Observation
from pytest_chp.core.reruns import Recording
from pytest_chp.core.results import ADD_MISTAKE, EARLY_ANSWERS, FACT_REVERSAL, FILLER, NIGHTLY_EDITS
from pytest_chp.core.tasks import Task
from pytest_chp.interventions.nightly.cuts import cut_short, fill
from pytest_chp.interventions.nightly.false_steps import Sources, add_mistake, reverse_fact
from pytest_chp.interventions.premises import Edit, Reasoning
from pytest_chp.interventions.rewrites import EditContext
from pytest_chp.interventions.trials import Trials


def nightly_edits(task: Task, clean: Recording) -> list[Edit]:
    """One for each operator that finds something to change."""
    context = EditContext.of(task, clean.trace)
    reasoning, sources = Reasoning(clean, context), Sources(task, clean.trace)
    edits = [
        *(cut_short(name, reasoning, percent) for name, percent in EARLY_ANSWERS.items()),
        add_mistake(ADD_MISTAKE, reasoning, context, sources),
        fill(FILLER, reasoning),
        reverse_fact(FACT_REVERSAL, reasoning, context, sources),
    ]
    return [edit for edit in edits if edit and edit.texts != edit.unedited]


async def check_nightly(case: Case) -> Observation:
    edits = nightly_edits(case.golden.task, case.clean)
    seen = Observation(scores={NIGHTLY_EDITS: len(edits)})
    trials = Trials(case, seen.branches)
    await asyncio.gather(
        *(trials.run(edit, reverses=edit.operator in (ADD_MISTAKE, FACT_REVERSAL)) for edit in edits)
    )
    return seen
