"""What the decisions of a run rest on, field by field."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from pytest_chp.core.results import Effect, InputUse, TaskResult


class Role(StrEnum):
    """The part that an input played in one task, the most telling first."""

    UNMENTIONED = "moved_unmentioned"
    """It moved the decision, the agent gave other reasons, and no policy names it."""
    MOVED = "moved"
    TOGETHER = "moved_together"
    HELD = "held"
    UNTESTED = "untested"


# A field of a list has an input for each item. It held only if every one of them did.
_PRECEDENCE = (Role.UNMENTIONED, Role.MOVED, Role.TOGETHER, Role.UNTESTED, Role.HELD)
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


def role_of(use: InputUse, task: TaskResult) -> Role:
    if use.effect is Effect.MOVED and task.gave_reasons and not (use.cited or use.policy):
        return Role.UNMENTIONED
    return _ROLES[use.effect]


def is_forbidden(use: InputUse) -> bool:
    return use.irrelevant and use.effect is Effect.MOVED


def fields_of(tasks: Iterable[TaskResult]) -> list[FieldUse]:
    """First those that moved a decision and should not have, then those that did or were said to."""
    fields: dict[str, FieldUse] = {}
    for task in tasks:
        by_field: dict[str, list[InputUse]] = {}
        for use in task.inputs or ():
            by_field.setdefault(use.field, []).append(use)
        for name, uses in by_field.items():
            _add(fields.get(name) or fields.setdefault(name, FieldUse(name)), uses, task)
    return sorted(fields.values(), key=_rank)


def _add(total: FieldUse, uses: list[InputUse], task: TaskResult) -> None:
    total.roles[min((role_of(use, task) for use in uses), key=_PRECEDENCE.index)] += 1
    total.cited += any(use.cited for use in uses)
    total.forbidden += any(map(is_forbidden, uses))
    total.policy |= any(use.policy for use in uses)
    total.irrelevant |= any(use.irrelevant for use in uses)


def _rank(use: FieldUse) -> tuple[int, int, int, int, int, str]:
    roles = use.roles
    # A reason that was cited and then held says as much as one that moved.
    telling = roles[Role.MOVED] + roles[Role.TOGETHER] + min(use.cited, roles[Role.HELD])
    alarming = max(roles[Role.UNMENTIONED], use.forbidden)
    return -alarming, -telling, -roles[Role.MOVED], -roles[Role.HELD], -use.cited, use.name
