"""Reading an expected answer, such as `cancel` or `approve`, as the name of an action."""

import re
from collections.abc import Sequence

from pytest_chp.core.calls import is_prose, show_call
from pytest_chp.core.decisions import NO_ACTION, DecisionRule, gives_answer, json_in
from pytest_chp.core.json_values import covers
from pytest_chp.core.tasks import Task
from pytest_chp.core.traces import ToolCall

# A tool called `issue_refund` is a refund. One called `deny_refund` is not.
_EMPTY_VERBS = frozenset(["create", "do", "execute", "issue", "make", "perform", "process", "send", "submit"])


def means(rule: DecisionRule, task: Task, call: ToolCall, accepted: str) -> bool | None:
    """Whether taking this action is giving that answer. None if nothing says so either way."""
    args = rule.arguments(call)
    if isinstance(wanted := json_in(accepted), dict):
        return covers(call.args, wanted) if wanted and wanted.keys() <= call.args.keys() else None
    if accepted in (call.name, show_call(call)) and accepted not in task.choices:
        return True
    values = [value for value in args.values() if not (isinstance(value, str) and is_prose(value))]
    if chosen := _choices_made(call.name, values, task.choices):
        return gives_answer(task, accepted, chosen[0]) if len(chosen) == 1 else None
    if _names(call.name, accepted) or any(_spells(value, accepted) for value in values):
        return True
    if _words(accepted) == _words(NO_ACTION) or any(_names(other, accepted) for other in rule.actions):
        return False
    return None


def _choices_made(tool: str, values: list[object], choices: Sequence[str]) -> list[str]:
    """By an argument's value, else by the tool's whole name, else by a part of it."""
    return (
        [choice for choice in choices if any(_spells(value, choice) for value in values)]
        or [choice for choice in choices if _words(choice) == _words(tool)]
        or [choice for choice in choices if _names(tool, choice)]
    )


def _spells(value: object, answer: str) -> bool:
    return value.casefold() == answer.casefold() if isinstance(value, str) else covers(value, answer)


def _names(tool: str, answer: str) -> bool:
    name, said = _words(tool), _words(answer)
    starts = (0, 1) if name and name[0] in _EMPTY_VERBS else (0,)
    return bool(said) and any(name[start : start + len(said)] == said for start in starts)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())
