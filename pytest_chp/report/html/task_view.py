"""What the page shows of one task: which runs, which spans are at fault, and where links lead."""

import re
import shlex
from hashlib import sha256
from typing import NamedTuple

from pytest_chp.core.decisions import json_in
from pytest_chp.core.findings import Code, Finding, Severity, Verdict, verdict_of
from pytest_chp.core.json_values import quote, to_text
from pytest_chp.core.results import Branch, Change, Effect, Outcome, TaskResult
from pytest_chp.gate.baseline.failures import counts_as_new
from pytest_chp.report.changes import NEWLY_FAILING, Changed
from pytest_chp.report.digest import SWAPS, branch_of, severity_of, worst_first
from pytest_chp.report.html.comparison import Row, compare

MOST_PACKETS = 50

_PACKET_CODES = (Code.INVALID_PACKET, Code.PII_LEAK, Code.PACKET_WARNING)
_MOST_FINDINGS = 20
_MOST_OTHER_BRANCHES = 12
_ANCHOR_LIMIT = 80
_RERUN_FOLDER = ".chp/rerun"
_SHORT_FIELD = 24
_CONFIG_FLAG = "--chp-config="
_NOT_FOR_ANCHORS = re.compile(r"[^A-Za-z0-9_-]+")


class RunView(NamedTuple):
    """The clean run, alone or beside one branch."""

    anchor: str
    branch: Branch | None
    rows: list[Row]
    findings: list[Finding]
    """Those that point into these rows."""

    def at_fault(self, row: Row) -> Verdict | None:
        """The worst of the findings that point at the row, if any do."""
        own = [finding for finding in self.findings if finding.span_id == row.span_id]
        return Verdict.BLOCK if any(map(counts_as_new, own)) else verdict_of(own) if own else None

    def row_anchor(self, position: int) -> str:
        return f"{self.anchor}.{position}"

    @property
    def changes_not_shown(self) -> list[Change]:
        """Edits with no row, as when the branch ended before it reached them, and every changed value."""
        in_rows = {row.span_id for row in self.rows if row.edited}
        changes = self.branch.changes if self.branch else []
        return [change for change in changes if change.path or change.span_id not in in_rows]


class TaskView(NamedTuple):
    findings: list[Finding]
    findings_left_out: int
    featured: list[RunView]
    """The runs that the findings name."""
    others: list[RunView]
    branches_left_out: int

    def link_to(self, finding: Finding) -> str | None:
        """The anchor of the finding's span, if that span is on the page."""
        for run in self.featured:
            for position, row in enumerate(run.rows):
                if row.span_id == finding.span_id and finding in run.findings:
                    return run.row_anchor(position)
        return None


def task_anchor(task: TaskResult) -> str:
    """The same in every report, so that a link to a task can be kept."""
    return f"task-{slug(task.id)}"


def packet_link(task: TaskResult, finding: Finding) -> str | None:
    """The anchor of the line with the violation that a finding is about, or else of its packet."""
    ids = [packet.span_id for packet in task.packets[:MOST_PACKETS]]
    if finding.code not in _PACKET_CODES or finding.span_id not in ids:
        return None
    index = ids.index(finding.span_id)
    anchor = f"{task_anchor(task)}.packet{index + 1}"
    for number, line in enumerate(task.packets[index].lines, 1):
        for each in (*line.violations, *line.warnings):
            if finding.message.startswith((f"{each.rule} at {each.path} of", f"{each.rule} in ")):
                return f"{anchor}.{number}"
    return anchor


def rerun_command(task: TaskResult) -> str:
    """Into another folder, or it would replace the page that it was copied from."""
    return f"{task.rerun} --chp-report-dir={_RERUN_FOLDER}"


def tolerated_label(finding: Finding) -> str:
    return "Broke" if counts_as_new(finding) else "Tolerated"


def in_brief(decision: str) -> str:
    """A JSON answer with its prose cut short, so that clipping the whole leaves the decision in view."""
    data = json_in(decision) if decision.startswith(("{", "```")) else None
    if not isinstance(data, dict):
        return decision
    fields = sorted(data.items(), key=lambda field: len(to_text(field[1])) > _SHORT_FIELD)
    return ", ".join(f"{name}: {quote(value, _SHORT_FIELD)[1:-1]}" for name, value in fields)


def slug(name: str) -> str:
    safe = _NOT_FOR_ANCHORS.sub("-", name[:_ANCHOR_LIMIT])
    if safe != name:
        safe += "-" + sha256(name.encode("utf-8", "surrogatepass")).hexdigest()[:8]
    return safe


def view_task(task: TaskResult, with_traces: bool, most_others: int = _MOST_OTHER_BRANCHES) -> TaskView:
    every_finding = worst_first(task.findings)
    findings = every_finding[:_MOST_FINDINGS]
    left_out = len(every_finding) - len(findings)
    clean = task.clean
    if clean is None or not with_traces:
        return TaskView(findings, left_out, [], [], 0)

    named = {branch.id: branch for finding in findings if (branch := branch_of(task, finding))}
    unnamed = [branch for branch in task.branches if branch.id not in named]
    featured: list[Branch | None] = [*named.values()] or [None]
    runs = []
    for number, branch in enumerate([*featured, *unnamed[:most_others]]):
        # The clean run is part of every comparison; its own findings point into the first.
        own = [f for f in findings if (branch and f.branch == branch.id) or (number == 0 and not f.branch)]
        rows = compare(clean, branch, {finding.span_id for finding in own})
        runs.append(RunView(f"{task_anchor(task)}.{number}", branch, rows, own))
    branches_left_out = max(len(unnamed) - most_others, 0)
    return TaskView(findings, left_out, runs[: len(featured)], runs[len(featured) :], branches_left_out)


def waive_commands(task: TaskResult, findings: list[Finding], changed: dict[str, Changed]) -> list[str]:
    """One for each code that blocks, by itself or as part of a regression."""
    new_codes = changed[NEWLY_FAILING].codes if NEWLY_FAILING in changed else []
    codes = [f.code for f in findings if severity_of(f) == Severity.BLOCK or f.code in new_codes]
    return [_waive_command(task, code) for code in dict.fromkeys(codes) if code != Code.EXPIRED_WAIVER]


def _waive_command(task: TaskResult, code: str) -> str:
    names, options = shlex.join([task.id, code]), "--reason=... --approver=..."
    if config := _config_of(task):
        options += " " + shlex.quote(f"--config={config}")
    if task.id.startswith("-") or code.startswith("-"):
        return f"chp waive {options} -- {names}"
    return f"chp waive {names} {options}"


def _config_of(task: TaskResult) -> str:
    """Waivers lie beside the config, so one that the run was given must be named again."""
    try:
        words = shlex.split(task.rerun) if _CONFIG_FLAG in task.rerun else []
    except ValueError:
        return ""
    return next((word.removeprefix(_CONFIG_FLAG) for word in words if word.startswith(_CONFIG_FLAG)), "")


def clearing_branch(task: TaskResult) -> Branch | None:
    """The flip that cleared the task, which is the last that moved, or else the swap or counterfactual."""
    moved = [branch for branch in task.branches if branch.outcome == Outcome.MOVED and branch.changes]
    clearing = (
        [b for b in moved if b.operator == "logic_flip"]
        or _clearing_swaps(task, moved)
        or [b for b in moved if b.as_declared]
    )
    return clearing[-1] if task.cleared and clearing else None


def _clearing_swaps(task: TaskResult, moved: list[Branch]) -> list[Branch]:
    """The narrowest last. If the agent gave reasons, only a swap of what it cites can have cleared it."""
    moving = (use for use in task.inputs or () if use.effect in (Effect.MOVED, Effect.MOVED_TOGETHER))
    paths = {use.path for use in moving if use.cited or not task.gave_reasons}
    swaps = [b for b in moved if b.operator in SWAPS and any(change.path in paths for change in b.changes)]
    return sorted(swaps, key=lambda branch: -len(branch.changes))
