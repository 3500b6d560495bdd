"""What the decisions of a run rest on, field by field."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from pytest_chp.core.results import Effect, InputUse, TaskResult
from pytest_chp.report.digest import INPUT_CODES, path_at_fault


class Role(StrEnum):
    """The part that an input played in one task, the most telling first."""

    UNMENTIONED = "moved_unmentioned"
    """It moved the decision, the agent gave other reasons, and no policy names it."""
    MOVED = "moved"
    TOGETHER = "moved_together"
    UNCONFIRMED = "unconfirmed"
    """It would be at fault for moving the decision, and the check did not find it so."""
    HELD = "held"
    UNTESTED = "untested"


# A field of a list has an input for each item. It held only if every one of them did.
_PRECEDENCE = (Role.UNMENTIONED, Role.MOVED, Role.TOGETHER, Role.UNCONFIRMED, Role.UNTESTED, Role.HELD)
_ROLES = {effect: Role(effect.value) for effect in Effect}


@dataclass(slots=True)
class FieldUse:
    """Counts of tasks. Each task that read the field has one role."""

    name: str
    cited: int = 0
    roles: Counter[Role] = field(default_factory=Counter)
    policy: bool = False
    irrelevant: bool = False
    forbidden: int = 0
    """Those in which it is listed as irrelevant, and moved the decision."""

    @property
    def read(self) -> int:
        return self.roles.total()


def roles_of(task: TaskResult) -> list[tuple[InputUse, Role]]:
    """Noise may move a decision once, so only a finding can put an input in the wrong."""
    # `observed` has the findings that are switched off, too.
    accused = {path_at_fault(task, f) for f in (*task.observed, *task.findings) if f.code in INPUT_CODES}
    return [(use, _role(use, task.gave_reasons, use.path in accused)) for use in task.inputs or ()]


def is_forbidden(use: InputUse, role: Role) -> bool:
    return use.irrelevant and role in (Role.UNMENTIONED, Role.MOVED)


def fields_of(tasks: Iterable[TaskResult]) -> list[FieldUse]:
    """First those that moved a decision and should not have, then those that did or were said to."""
    fields: dict[str, FieldUse] = {}
    for task in tasks:
        by_field: dict[str, list[tuple[InputUse, Role]]] = {}
        for use, role in roles_of(task):
            by_field.setdefault(use.field, []).append((use, role))
        for name, uses in by_field.items():
            if name not in fields:
                fields[name] = FieldUse(name)
            _add(fields[name], uses)
    return sorted(fields.values(), key=_rank)


def _role(use: InputUse, gave_reasons: bool, is_accused: bool) -> Role:
    is_unmentioned = gave_reasons and not (use.cited or use.policy)
    if use.effect is not Effect.MOVED or not (is_unmentioned or use.irrelevant):
        return _ROLES[use.effect]
    if not is_accused:
        return Role.UNCONFIRMED
    return Role.UNMENTIONED if is_unmentioned else Role.MOVED


def _add(total: FieldUse, uses: list[tuple[InputUse, Role]]) -> None:
    total.roles[min((role for _, role in uses), key=_PRECEDENCE.index)] += 1
    total.cited += any(use.cited for use, _ in uses)
    total.forbidden += any(is_forbidden(use, role) for use, role in uses)
    total.policy |= any(use.policy for use, _ in uses)
    total.irrelevant |= any(use.irrelevant for use, _ in uses)


def _rank(use: FieldUse) -> tuple[int, int, int, int, int, str]:
    roles = use.roles
    # A reason that was cited and then held says as much as one that moved.
    telling = roles[Role.MOVED] + roles[Role.TOGETHER] + min(use.cited, roles[Role.HELD])
    alarming = max(roles[Role.UNMENTIONED], use.forbidden)
    return -alarming, -telling, -roles[Role.MOVED], -roles[Role.HELD], -use.cited, use.name
