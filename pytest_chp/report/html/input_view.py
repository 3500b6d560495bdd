"""What the page shows of one task's inputs, and of the swaps that changed them."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.paths import split_path
from pytest_chp.core.results import CITED_SWAP, Branch, InputUse, Outcome, TaskResult
from pytest_chp.core.traces import ANSWER_SPAN
from pytest_chp.report.digest import SWAPS, branch_of
from pytest_chp.report.fields import Role, roles_of

_MOST_ROWS = 24
_MOST_NAMED = 3
_MOST_VALUES = 6
# Over all passing tasks, in inputs and swaps. It keeps the report of a large suite small.
_PASSING_ALLOWANCE = 2000
MOST_SWAPS = 6


class InputsView(NamedTuple):
    rows: list[tuple[InputUse, Role]]
    left_out: dict[Role, int]


class Group(NamedTuple):
    """The inputs that played one part."""

    role: Role
    named: list[InputUse]
    others: int


class Tried(NamedTuple):
    use: InputUse
    values: list[str]
    """Those that left the decision as it was."""


class FalseReason(NamedTuple):
    said: str
    stated: list[Tried]
    culprit: Branch


def view_inputs(task: TaskResult) -> InputsView:
    rows = _with_roles(task)
    return InputsView(rows[:_MOST_ROWS], dict(Counter(role for _, role in rows[_MOST_ROWS:])))


def count_roles(task: TaskResult) -> dict[Role, int]:
    return dict(Counter(role for _, role in roles_of(task)))


def groups_of(task: TaskResult) -> list[Group]:
    """The inputs in brief. One that was not cited and moved nothing is only counted."""
    by_role: dict[Role, list[InputUse]] = {}
    for use, role in _with_roles(task):
        by_role.setdefault(role, []).append(use)
    groups = []
    for role, uses in by_role.items():
        named = [use for use in uses if _is_notable(use, role)]
        groups.append(Group(role, named[:_MOST_NAMED], len(uses) - len(named[:_MOST_NAMED])))
    return groups


def swaps_of(task: TaskResult) -> list[Branch]:
    return [branch for branch in task.branches if branch.operator in SWAPS]


def passing_with_inputs(tasks: Iterable[TaskResult]) -> set[str]:
    """The ids of those that are shown in full. The rest are shown in brief."""
    ids, room = set(), _PASSING_ALLOWANCE
    for task in tasks:
        room -= min(len(task.inputs or ()), _MOST_ROWS) + min(len(swaps_of(task)), MOST_SWAPS)
        if room < 0:
            break
        ids.add(task.id)
    return ids


def false_reason_of(task: TaskResult, finding: Finding) -> FalseReason | None:
    culprit = branch_of(task, finding)
    if finding.code != Code.FALSE_REASON or not (task.clean and culprit and culprit.changes):
        return None
    stated = [use for use in task.inputs or () if use.is_reason]
    texts = {step.id: step.text for step in task.clean.steps} | {ANSWER_SPAN: task.clean.answer or ""}
    tried = [Tried(use, _values_that_held(task, use)) for use in stated[:_MOST_NAMED]]
    return FalseReason(texts.get(finding.span_id, ""), tried, culprit) if tried else None


def split_name(path: str) -> tuple[str, str]:
    """Where a value stands, and its own key: `facts.` and `postcode`."""
    key = next((part for part in reversed(split_path(path)) if part != "*" and not part.isdigit()), path)
    start = path.rfind(f".{key}") + 1
    return path[:start], path[start:]


def _with_roles(task: TaskResult) -> list[tuple[InputUse, Role]]:
    """What moved the decision, then what the agent cited or must not use, then the rest."""
    order = list(Role)
    return sorted(roles_of(task), key=lambda row: (not _is_notable(*row), order.index(row[1])))


def _is_notable(use: InputUse, role: Role) -> bool:
    return use.cited or use.irrelevant or role not in (Role.HELD, Role.UNTESTED)


def _values_that_held(task: TaskResult, use: InputUse) -> list[str]:
    held = (b for b in task.branches if b.operator == CITED_SWAP and b.outcome is Outcome.HELD)
    values = (change.after for branch in held for change in branch.changes if change.path == use.path)
    return list(dict.fromkeys(values))[:_MOST_VALUES]
