"""What the page says of the run as a whole, and the order of its tasks."""

from typing import NamedTuple

from msgspec.structs import replace

from pytest_chp.core.findings import Code, Verdict
from pytest_chp.core.results import GateResult, TaskResult
from pytest_chp.report.changes import NEWLY_FAILING, changes_by_task, changes_of, waivers_of
from pytest_chp.report.digest import reasons_of, totals_of, worst_first
from pytest_chp.report.display import clip, counted
from pytest_chp.report.fields import fields_of
from pytest_chp.report.html.charts import cost_of
from pytest_chp.report.html.claim_view import passing_with_claims
from pytest_chp.report.html.input_view import passing_with_inputs
from pytest_chp.report.html.task_view import slug
from pytest_chp.report.omissions import omissions_of

# Beyond this many, a task with findings shows its edit and both answers, but not whole traces.
_MOST_TASKS_WITH_TRACES = 150
_MOST_PASSING_WITH_PACKETS = 50
_MOST_CHOICES = 200


class Figure(NamedTuple):
    label: str
    value: str
    note: str = ""
    link: str = ""


class Page:
    def __init__(self, gate: GateResult) -> None:
        self.verdict = gate.verdict
        self.totals = totals_of(gate)
        self.changes = changes_of(gate)
        self.changed = changes_by_task(self.changes)
        self.newly_failing = self.changes.get(NEWLY_FAILING, [])
        self.waivers = waivers_of(gate)
        self.cost = cost_of(gate.metrics)
        self.omissions = omissions_of(gate.tasks)
        self.fields = fields_of(gate.tasks)
        self._judge_usage = gate.metrics.get("judge_usage", {})
        # A baseline makes WARNs of the very tasks that a regression is about, so these lead their verdict.
        tasks = sorted(gate.tasks, key=lambda task: NEWLY_FAILING not in self.changed.get(task.id, ()))
        self.tasks = {task.id: task for task in tasks}
        self.reasons = reasons_of(replace(gate, tasks=tasks))
        self.run_findings = worst_first(gate.findings)
        by_verdict: dict[Verdict, list[TaskResult]] = {verdict: [] for verdict in Verdict}
        for task in tasks:
            by_verdict[task.verdict].append(task)
        self.blocked, self.warned = by_verdict[Verdict.BLOCK], by_verdict[Verdict.WARN]
        self.passed = by_verdict[Verdict.PASS]
        self.with_traces = {task.id for task in [*self.blocked, *self.warned][:_MOST_TASKS_WITH_TRACES]}
        self.with_claims = passing_with_claims(self.passed)
        self.with_inputs = passing_with_inputs(self.passed)
        self.with_packets = set([t.id for t in self.passed if t.packets][:_MOST_PASSING_WITH_PACKETS])

    @property
    def headline(self) -> str:
        tasks = counted(self.totals.tasks, "task")
        if self.blocked:
            return f"{len(self.blocked):,} of {tasks} blocked"
        if self.newly_failing and any(finding.code == Code.REGRESSION for finding in self.run_findings):
            return f"{len(self.newly_failing):,} of {tasks} newly failing"
        if self.verdict is Verdict.BLOCK:
            return "The run as a whole is blocked"
        if self.warned:
            return f"{len(self.warned):,} of {tasks} warned"
        if self.verdict is Verdict.WARN:
            return "The run as a whole has warnings"
        return f"{tasks} passed" if self.passed else "No task ran"

    @property
    def figures(self) -> list[Figure]:
        totals = self.totals
        counts = {"blocked": totals.blocked, "warned": totals.warned, "passed": totals.passed}
        figures = [Figure(name.title(), f"{n:,}", link=name if n else "") for name, n in counts.items()]
        if answers := sum(totals.grades.values()):
            figures.append(Figure("Graded", f"{answers - totals.grades['unclear']:,}", f"of {answers:,}"))
        figures += [
            Figure("Verified", f"{totals.verified:,}", f"of {totals.tasks:,}"),
            Figure("Cleared", f"{totals.cleared:,}", f"of {totals.tasks:,}"),
            Figure("Agent runs", f"{totals.runs:,}"),
        ]
        if asked := self._judge_usage.get("calls", 0) + self._judge_usage.get("cache_hits", 0):
            figures.append(Figure("Judge's calls", f"{asked:,}", "apart"))
        if totals.seconds is not None:
            figures.append(Figure("Time", f"{totals.seconds:,.1f}", "s"))
        return [*figures, Figure("Cost", self.cost)] if self.cost else figures

    @property
    def filters(self) -> dict[str, list[tuple[str, str]]]:
        """The choices of each menu that has any: the key that a task must carry, and its label."""
        menus = {
            "finding": sorted({reason.code for reason in self.reasons}),
            "change": [kind for kind, own in self.changes.items() if any(one.task for one in own)],
            "tag": sorted({tag for task in self.tasks.values() for tag in task.tags}),
        }
        return {
            menu: [(_key(menu, name), clip(name, 60)) for name in names[:_MOST_CHOICES]]
            for menu, names in menus.items()
            if names
        }

    def keys_of(self, task: TaskResult) -> str:
        """What the filters match a task by."""
        keys = [task.verdict.lower(), *(_key("tag", tag) for tag in task.tags)]
        keys += [_key("finding", finding.code) for finding in worst_first(task.findings)]
        keys += [_key("change", kind) for kind in self.changed.get(task.id, ())]
        return " ".join(dict.fromkeys(keys))


def _key(menu: str, name: str) -> str:
    return f"{menu}:{slug(name)}"
