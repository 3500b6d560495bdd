"""The figures behind the page's charts. Places are percentages, so a chart fits any width."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from pytest_chp.core.findings import Verdict
from pytest_chp.core.results import GateResult, Outcome, TaskResult
from pytest_chp.report.digest import Totals
from pytest_chp.report.fields import FieldUse, Role

if TYPE_CHECKING:
    from pytest_chp.store.records import RunSummary

_CUTS = (25, 50, 75)
_MOST_RUNS = 20
_MOST_COSTLY = 5
_MOST_LEADING_FIELDS = 10
_MOST_FOLDED_FIELDS = 50
_WORTH_TIMING_S = 0.05
# A task counts once for an operator, under the first of these that any of its branches had.
_REACTIONS = {
    Outcome.MOVED: "moved",
    Outcome.UNCLEAR: "unscored",
    Outcome.CORRECTED: "corrected",
    Outcome.IGNORED: "stayed",
    Outcome.HELD: "stayed",
}


class Segment(NamedTuple):
    kind: str
    number: int
    start: float
    size: float


class Point(NamedTuple):
    kept: int
    """The percentage of the reasoning that was kept."""
    same: float
    """The percentage of the scored tasks that gave their final answer already."""
    scored: int


class PastRun(NamedTuple):
    name: str
    where: str
    verdict: Verdict
    segments: list[Segment]
    partial: bool
    seconds: float | None
    cost: str


class FieldChart(NamedTuple):
    leading: list[FieldUse]
    folded: list[FieldUse]
    left_out: int
    tasks: int
    """Those whose inputs are known."""
    without_reasons: int


class Spend(NamedTuple):
    task: TaskResult
    seconds: float
    cost: str


def operator_bars(gate: GateResult) -> dict[str, list[Segment]]:
    """What each operator's edits did to the answers, in tasks."""
    seen: dict[str, dict[int, set[Outcome]]] = defaultdict(lambda: defaultdict(set))
    for position, task in enumerate(gate.tasks):
        for branch in task.branches:
            seen[branch.operator][position].add(branch.outcome)
    bars = {}
    for name, figures in gate.metrics["operators"].items():
        reactions = Counter(map(_reaction, seen[name].values()))
        counts = {kind: reactions[kind] for kind in ("moved", "corrected", "stayed")}
        bars[name] = _stacked(counts | {"unscored": figures["planned"] - sum(counts.values())})
    return bars


def field_chart(fields: list[FieldUse], tasks: Sequence[TaskResult]) -> FieldChart:
    """A field that no swap changed has nothing to show, so it leads only if there is no other."""
    tested = [use for use in fields if use.roles[Role.UNTESTED] < use.read]
    leading = (tested or fields)[:_MOST_LEADING_FIELDS]
    names = {use.name for use in leading}
    rest = [use for use in fields if use.name not in names]
    known = [task for task in tasks if task.inputs]
    without_reasons = sum(not task.gave_reasons for task in known)
    left_out = len(rest[_MOST_FOLDED_FIELDS:])
    return FieldChart(leading, rest[:_MOST_FOLDED_FIELDS], left_out, len(known), without_reasons)


def early_answer_curve(metrics: Mapping[str, Any]) -> list[Point]:
    cuts = {kept: metrics.get("operators", {}).get(f"early_answer_{kept}") for kept in _CUTS}
    return [
        Point(kept, round(100 * cut["rho"], 1), cut["scored"])
        for kept, cut in cuts.items()
        if cut and cut["rho"] is not None
    ]


def trend(gate: GateResult, totals: Totals, history: Sequence["RunSummary"]) -> list[PastRun]:
    """The latest earlier runs, oldest first, and then this one. Empty if there are none."""
    if not history:
        return []
    runs = []
    for run in reversed(history[: _MOST_RUNS - 1]):
        info = run.info
        where = [info.git_branch, (info.commit or "")[:8], run.agent if run.agent != gate.agent else None]
        name = f"{info.started:%Y-%m-%d %H:%M %Z}".strip()
        runs.append(_past_run(name, " ".join(filter(None, where)), run, run.metrics))
    return [*runs, _past_run("This run", "", gate, gate.metrics | totals._asdict())]


def costliest(gate: GateResult) -> list[Spend]:
    """By money, then by time. Empty if no task took enough of either to matter."""
    timed = [(task, _seconds(task)) for task in gate.tasks]
    timed = [(task, seconds) for task, seconds in timed if task.usage.calls or seconds >= _WORTH_TIMING_S]
    timed.sort(key=lambda pair: (-pair[0].usage.cost_usd, -pair[1]))
    return [
        Spend(
            task, seconds, _cost(task.usage.calls, None if task.usage.unpriced_calls else task.usage.cost_usd)
        )
        for task, seconds in timed[:_MOST_COSTLY]
    ]


def cost_of(metrics: Mapping[str, Any]) -> str:
    """Empty if no call reached a model through the gate: an agent's own calls are not seen."""
    usage = metrics.get("usage", {})
    return _cost(usage.get("calls", 0), usage.get("cost_usd"))


def _cost(calls: int, dollars: float | None) -> str:
    if not calls:
        return ""
    return "unknown" if dollars is None else f"${dollars:,.{2 if dollars >= 1 else 4}f}"


def _seconds(task: TaskResult) -> float:
    return (task.clean.seconds if task.clean else 0) + sum(branch.trace.seconds for branch in task.branches)


def _reaction(outcomes: set[Outcome]) -> str:
    return next((kind for outcome, kind in _REACTIONS.items() if outcome in outcomes), "unscored")


def _past_run(name: str, where: str, run: "GateResult | RunSummary", metrics: Mapping[str, Any]) -> PastRun:
    segments = _stacked({kind: metrics.get(kind, 0) for kind in ("blocked", "warned", "passed")})
    partial = bool(run.deselected) or not run.complete
    return PastRun(name, where, run.verdict, segments, partial, metrics.get("seconds"), cost_of(metrics))


def _stacked(counts: Mapping[str, int]) -> list[Segment]:
    segments, start, total = [], 0.0, sum(counts.values())
    for kind, number in counts.items():
        if number > 0:
            size = 100 * number / total
            segments.append(Segment(kind, number, round(start, 2), round(size, 2)))
            start += size
    return segments
