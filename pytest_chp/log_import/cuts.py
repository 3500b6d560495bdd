"""Where to cut a logged run, and what is right to do there. What the log did is not always right."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum

from pytest_chp.core.tasks import ToolPattern
from pytest_chp.log_import.logs import Call, Log, leaves
from pytest_chp.log_import.tools import Toolbox


class Basis(StrEnum):
    """Why a golden expects what it does. Its name is the golden's tag."""

    LOGGED = "what the agent did, which nobody has graded"
    GRADED = "what the agent did, which the log's own grade bears out"
    CORRECTED = "what the log says was right, in place of what the agent did"


@dataclass(frozen=True, slots=True)
class Cut:
    position: int
    basis: Basis
    required: Sequence[ToolPattern] = ()
    allowed: Sequence[ToolPattern] = ()
    """Actions that are also right, and may come first."""


@dataclass(frozen=True, slots=True)
class NoCut:
    reason: str


def positions(log: Log, toolbox: Toolbox, turns: Collection[int]) -> list[int]:
    """`turns` count the agent's messages from 1, or back from -1."""
    replies = log.replies()
    if turns:
        return sorted({replies[n - 1 if n > 0 else n] for n in turns if abs(n) <= len(replies)})
    return [at for at in replies if _actions(log, toolbox, at, at + 1)] or replies[-1:]


def cut_at(log: Log, position: int, toolbox: Toolbox) -> Cut | NoCut:
    if all(turn.role == "system" for turn in log.turns[:position]):
        return NoCut("nothing was said before it")
    # The decision is the first action before the user speaks again.
    end = log.next_user_turn(position)
    at = next((at for at in range(position, end) if _actions(log, toolbox, at, at + 1)), end)
    taken = _actions(log, toolbox, at, min(at + 1, end))
    if not log.passed and log.expected_actions is not None:
        return _by_the_grade(log, position, taken, toolbox)
    if log.passed is False:
        return NoCut("the run failed, and its log has no expected_actions")
    later = _accepted(_actions(log, toolbox, at + 1, end), toolbox)
    accepted = _accepted(taken, toolbox)
    if accepted or not taken:
        return Cut(position, Basis.GRADED if log.passed else Basis.LOGGED, accepted, later)
    retries = _accepted(_actions(log, toolbox, at + 1, None), toolbox)
    return _by_the_retry(position, taken[0].name, retries, later)


def _by_the_retry(
    position: int, tool: str, retries: list[ToolPattern], later: list[ToolPattern]
) -> Cut | NoCut:
    """The tool refused the call. `later` are those of the `retries` that came before the user spoke again."""
    retry = next((pattern for pattern in retries if pattern.name == tool), None)
    if retry is None:
        return NoCut("the tool refused the call, and no later one shows what was right")
    if retry in later:
        later.remove(retry)
        return Cut(position, Basis.CORRECTED, [retry], later)
    # The user spoke before the call that worked, so asking is right too.
    return Cut(position, Basis.CORRECTED, [], [retry, *later])


def _by_the_grade(log: Log, position: int, taken: list[Call], toolbox: Toolbox) -> Cut:
    left = _still_expected(log, position, toolbox)
    matches = [(call, _take_match(left, call)) for call in taken]
    required = [match for _, match in matches if match]
    wrong = [call for call, match in matches if not match]
    required += filter(None, [_take_nearest(left, call) for call in wrong])
    if not taken and left and position == log.replies()[-1]:
        return Cut(position, Basis.CORRECTED, left[:1], left[1:])
    return Cut(position, Basis.CORRECTED if wrong else Basis.GRADED, required, left)


def _still_expected(log: Log, position: int, toolbox: Toolbox) -> list[ToolPattern]:
    left = [_pattern(call, toolbox) for call in log.expected_actions or () if call.name in toolbox.actions]
    for call in _actions(log, toolbox, 0, position):
        if not call.refused:
            _take_match(left, call)
    return left


def _take_nearest(patterns: list[ToolPattern], call: Call) -> ToolPattern | None:
    """That of the same tool which shares the most arguments."""
    given = set(leaves(call.args))
    namesakes = [pattern for pattern in patterns if pattern.name == call.name]
    nearest = max(namesakes, key=lambda pattern: len(given & set(leaves(pattern.args))), default=None)
    if nearest:
        patterns.remove(nearest)
    return nearest


def _take_match(patterns: list[ToolPattern], call: Call) -> ToolPattern | None:
    match = next((pattern for pattern in patterns if pattern.matches(call.name, call.args)), None)
    if match:
        patterns.remove(match)
    return match


def _actions(log: Log, toolbox: Toolbox, start: int, end: int | None) -> list[Call]:
    return [call for call in log.calls(start, end) if call.name in toolbox.actions]


def _accepted(calls: list[Call], toolbox: Toolbox) -> list[ToolPattern]:
    return [_pattern(call, toolbox) for call in calls if not call.refused]


def _pattern(call: Call | ToolPattern, toolbox: Toolbox) -> ToolPattern:
    return ToolPattern(call.name, toolbox.without_prose(call.name, call.args))
