"""What the page says of the run as a whole, and the order of its tasks."""

from typing import NamedTuple

from msgspec.structs import replace

from pytest_chp.core.findings import Finding, Severity, Verdict
from pytest_chp.core.results import GateResult, TaskResult
from pytest_chp.gate.baseline.failures import counts_as_new
from pytest_chp.report.changes import (
    NEWLY_FAILING,
    changes_by_task,
    changes_of,
    failing_before,
    regressed_tasks,
    waivers_of,
)
from pytest_chp.report.digest import Reason, reasons_of, severity_of, totals_of, worst_first
from pytest_chp.report.display import clip, counted
from pytest_chp.report.fields import fields_of
from pytest_chp.report.html.charts import cost_of
from pytest_chp.report.html.claim_view import passing_with_claims
from pytest_chp.report.html.input_view import passing_with_inputs
from pytest_chp.report.html.task_view import slug
from pytest_chp.report.omissions import checked_in_words, omissions_of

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
        self.checked = checked_in_words(gate)
        self.omissions = omissions_of(gate)
        self.fields = fields_of(gate.tasks)
        self._hidden = sum(gate.switched_off.values())
        self._judge_usage = gate.metrics.get("judge_usage", {})
        self.run_findings = worst_first(gate.findings)
        self.old = failing_before(gate)
        # A baseline makes WARNs of the very tasks that a regression is about. The page shows them as red.
        self._regressed = regressed_tasks(gate)
        broken = self._regressed | {changed.id for changed in self.newly_failing}
        broken |= {c.id for c in self.changes.get("new", []) if c.task and c.task.verdict is Verdict.BLOCK}
        tasks = sorted(gate.tasks, key=lambda task: (task.id not in broken, task.id in self.old))
        self.tasks = {task.id: task for task in tasks}
        self.reasons = reasons_of(replace(gate, tasks=tasks))
        by_verdict: dict[Verdict, list[TaskResult]] = {verdict: [] for verdict in Verdict}
        for task in tasks:
            by_verdict[self.verdict_of(task)].append(task)
        self.blocked, self.warned = by_verdict[Verdict.BLOCK], by_verdict[Verdict.WARN]
        self.passed = by_verdict[Verdict.PASS]
        self.broken = [task for task in [*self.blocked, *self.warned] if task.id in broken]
        self.groups = [
            ("broken", "Broken by this change", self.broken),
            ("blocked", "Blocked", [task for task in self.blocked if task.id not in broken]),
            ("warned", "Warned", [task for task in self.warned if task.id not in broken]),
        ]
        flagged = [task.id for *_, group in self.groups for task in group]
        self.with_traces = set(flagged[:_MOST_TASKS_WITH_TRACES])
        self.passing_with_traces = {task.id for task in self.passed[:_MOST_TASKS_WITH_TRACES]}
        self.with_claims = passing_with_claims(self.passed)
        self.with_inputs = passing_with_inputs(self.passed)
        self.with_packets = set([t.id for t in self.passed if t.packets][:_MOST_PASSING_WITH_PACKETS])

    def verdict_of(self, task: TaskResult) -> Verdict:
        return Verdict.BLOCK if task.id in self._regressed else task.verdict

    def severity_of(self, task: TaskResult, finding: Finding) -> Severity:
        is_regression = task.id in self._regressed and counts_as_new(finding)
        return Severity.BLOCK if is_regression else severity_of(finding)

    def is_old(self, reason: Reason) -> bool:
        return all(task.id in self.old for task in reason.tasks)

    @property
    def headline(self) -> str:
        tasks = counted(self.totals.tasks, "task")
        if self.broken:
            others = sum(task.id in self.old for task in self.blocked)
            return f"{len(self.broken):,} of {tasks} newly failing" + f", {others:,} blocked before" * bool(
                others
            )
        if self.blocked:
            as_before = ", as in the baseline" * all(task.id in self.old for task in self.blocked)
            return f"{len(self.blocked):,} of {tasks} blocked{as_before}"
        if self.verdict is Verdict.BLOCK:
            return "The run as a whole is blocked"
        if self.warned:
            return f"{len(self.warned):,} of {tasks} warned"
        if self.verdict is Verdict.WARN:
            return "The run as a whole has warnings"
        hidden = f", with {counted(self._hidden, 'finding')} switched off" * bool(self._hidden)
        return f"{tasks} passed{hidden}" if self.passed else "No task ran"

    @property
    def figures(self) -> list[Figure]:
        totals = self.totals
        groups = {"Blocked": self.blocked, "Warned": self.warned, "Passed": self.passed}
        figures = [Figure(name, f"{len(own):,}", link=self._link(name, own)) for name, own in groups.items()]
        if answers := sum(totals.grades.values()):
            figures.append(Figure("Graded", f"{answers - totals.grades['unclear']:,}", f"of {answers:,}"))
        figures += [
            Figure("Reasons tested", f"{totals.verified:,}", f"of {totals.tasks:,}"),
            Figure("Reasons hold", f"{totals.cleared:,}", f"of {totals.tasks:,}"),
            Figure("Agent runs", f"{totals.runs:,}"),
        ]
        if asked := self._judge_usage.get("calls", 0) + self._judge_usage.get("cache_hits", 0):
            figures.append(Figure("Judge's calls", f"{asked:,}", "apart"))
        if totals.seconds is not None:
            figures.append(Figure("Time", f"{totals.seconds:,.1f}", "s"))
        return [*figures, Figure("Cost", self.cost)] if self.cost else figures

    def _link(self, name: str, tasks: list[TaskResult]) -> str:
        """The section that has the first of them."""
        return "" if not tasks else "broken" if any(tasks[0] is t for t in self.broken) else name.lower()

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
        keys = [self.verdict_of(task).lower(), *(_key("tag", tag) for tag in task.tags)]
        keys += [_key("finding", finding.code) for finding in worst_first(task.findings)]
        keys += [_key("change", kind) for kind in self.changed.get(task.id, ())]
        return " ".join(dict.fromkeys(keys))


def _key(menu: str, name: str) -> str:
    return f"{menu}:{slug(name)}"
