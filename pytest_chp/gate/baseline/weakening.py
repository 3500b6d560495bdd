"""What the gate no longer demands, since its baseline."""

from collections.abc import Iterator, Sequence

from pytest_chp.core.baselines import Baseline, BaselineTask, Weakening
from pytest_chp.core.findings import RUN_SPAN, Code, Finding
from pytest_chp.core.results import TaskResult
from pytest_chp.core.scope import Scope
from pytest_chp.gate.baseline.failures import CRITICAL_TAG, has_answer, is_critical
from pytest_chp.gate.rigor import lowered

NAMED_IN_FINDING = 5
_FIX = "Put back what was dropped by mistake. If the reviewer agrees to the rest, the next baseline has it."


def weakenings(
    tasks: Sequence[TaskResult], baseline: Baseline, scope: Scope, removed: Sequence[str]
) -> list[Weakening]:
    """None in a replay of a run that the first release made, and judged without this."""
    if scope.rigor is None:
        return []
    found = []
    if baseline.rigor:
        found += [Weakening(None, words) for words in lowered(baseline.rigor, scope.rigor)]
    for task in tasks:
        if before := baseline.tasks.get(task.id):
            found += [Weakening(task.id, words) for words in _losses(before, task)]
    found += [Weakening(id, "moved to the nightly tier") for id in scope.other_tier if id in baseline.tasks]
    return found + [Weakening(id, "was removed") for id in removed]


def weakened_gate(found: Sequence[Weakening]) -> list[Finding]:
    if not found:
        return []
    more = f"; and {len(found) - NAMED_IN_FINDING:,} more" if len(found) > NAMED_IN_FINDING else ""
    message = (
        f"The gate demands less than in the baseline: {'; '.join(map(str, found[:NAMED_IN_FINDING]))}{more}."
    )
    return [Finding(Code.WEAKENED_GATE, RUN_SPAN, message, _FIX)]


def _losses(before: BaselineTask, task: TaskResult) -> Iterator[str]:
    if before.critical and not is_critical(task.tags):
        yield f"lost the tag {CRITICAL_TAG}"
    if before.expected and not task.expected:
        yield "lost its expected answer"
    elif before.expected and any(has_answer(task.expected, old) for old in before.expected):
        # An answer in place of another is a changed expectation, and is listed as that.
        further = [new for new in task.expected if not has_answer(before.expected, new)]
        # Two masked answers of one length look alike.
        yield from (f"also accepts {new}" for new in further or task.expected[len(before.expected) :])
    old, now = before.demands, task.demands
    if old is not None and now is not None:
        yield from (f"lost {words}" for key, words in old.required.items() if key not in now.required)
        yield from (f"allows {words}" for key, words in now.allowed.items() if key not in old.allowed)
        if now.margin > old.margin:
            yield f"may be off by {now.margin:g}, up from {old.margin:g}"
