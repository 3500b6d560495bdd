"""What a run decided: its actions if it took any, else its answer, on the fields that matter."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from pytest_chp.core.calls import all_same, same_arguments, show_calls
from pytest_chp.core.json_values import covers, to_text
from pytest_chp.core.paths import ANY, Parts, values_at
from pytest_chp.core.tasks import Golden, Task
from pytest_chp.core.traces import ToolCall, Trace
from pytest_chp.text.answers.compare import Comparison, certain, compare_decisions
from pytest_chp.text.answers.exact import surely_gives, surely_same
from pytest_chp.text.answers.final_answer import final_answer
from pytest_chp.text.answers.json_answers import as_number, read_json

NO_ACTION = "no action"
MOVED_AT_MOST = 0.3
"""The highest S of two decisions that differ. Calibration can only lower it."""


@dataclass(frozen=True, slots=True)
class DecisionRule:
    """The config's say in what counts as the decision."""

    actions: frozenset[str] = frozenset()
    paths: tuple[Parts, ...] = ()
    steps_from: tuple[Parts, ...] = ()
    moved_at_most: Mapping[str, float] = field(default_factory=dict, hash=False)
    """By operator: the highest S at which its edit has moved the decision."""

    def compare(self, golden: Golden, a: Trace, b: Trace) -> Comparison:
        """Exactly where that is possible, else by estimate."""
        if golden.sandbox and {call.name for call in a.actions} == {call.name for call in b.actions}:
            return certain(a.behaviour == b.behaviour if a.behaviour and b.behaviour else None)
        if a.actions or b.actions:
            return certain(self._same_actions(*(_with_lists_sorted(golden, each.actions) for each in (a, b))))
        if not (self._answer_counts(golden, a) or self._answer_counts(golden, b)):
            return certain(True)
        ours, theirs = self.fields(a.answer), self.fields(b.answer)
        if not (ours and theirs):
            task = golden.task
            return compare_decisions(self.bare(a.answer), self.bare(b.answer), task.input, task.choices)
        return certain(all_same([_same_values(golden.task, ours[path], theirs[path]) for path in ours]))

    def wording(self, golden: Golden, trace: Trace) -> str | None:
        """The decision as a judge should read it. None if it is an action or code, or lacks a field."""
        if trace.actions or golden.sandbox or not all(self.fields(trace.answer).values()):
            return None
        return self.describe(golden, trace) if self.fields(trace.answer) else self.bare(trace.answer)

    def describe(self, golden: Golden, trace: Trace) -> str:
        if trace.failure:
            return f"no decision ({trace.failure.message})"
        if trace.actions:
            return show_calls(replace(call, args=self.arguments(call)) for call in trace.actions)
        if not self._answer_counts(golden, trace):
            return NO_ACTION
        found = {path: values for path, values in self.fields(trace.answer).items() if values}
        shown = (f"{path}: {', '.join(map(to_text, values))}" for path, values in found.items())
        return "; ".join(shown) or trace.answer or ""

    def arguments(self, call: ToolCall) -> dict[str, Any]:
        """Those that count. If no path of `decision` fits this call, all do."""
        args: dict[str, Any] = call.args
        for parts in argument_paths(self.steps_from, call.name):
            args = _without(args, parts)
        paths = [parts[1:] if parts[:1] == (call.name,) else parts for parts in self.paths]
        found = {".".join(parts): values for parts in paths if parts and (values := values_at(args, parts))}
        return {path: values[0] if len(values) == 1 else values for path, values in found.items()} or args

    def fields(self, answer: str | None) -> dict[str, list[Any]]:
        """What each path of `decision` matches in a JSON answer. Empty for any other answer."""
        if not self.paths or (data := json_in(answer)) is None:
            return {}
        found = {parts: values_at(data, parts) for parts in self.paths}
        return {
            ".".join(parts): values
            for parts, values in found.items()
            if values or parts[0] not in self.actions
        }

    def bare(self, answer: str | None) -> str:
        """The answer without the fields that hold reasoning."""
        if not self.steps_from or (whole := json_in(answer)) is None:
            return answer or ""
        data = whole
        for parts in self.steps_from:
            data = _without(data, parts)
        return answer or "" if data == whole else to_text(data)

    def _answer_counts(self, golden: Golden, trace: Trace) -> bool:
        if not self.actions or golden.expected or golden.task.choices:
            return True
        return any(self.fields(trace.answer).values())

    def _same_actions(self, ours: Sequence[ToolCall], theirs: Sequence[ToolCall]) -> bool | None:
        """Pairs them off in any order: first those that are surely alike, then those in doubt."""
        if len(ours) != len(theirs):
            return False
        left, right = list(ours), list(theirs)
        for verdict in (True, None):
            for call in list(left):
                twin = next((other for other in right if self._same_action(call, other) is verdict), None)
                if twin:
                    left.remove(call)
                    right.remove(twin)
            if not left:
                return verdict
        return False

    def _same_action(self, a: ToolCall, b: ToolCall) -> bool | None:
        return a.name == b.name and same_arguments(self.arguments(a), self.arguments(b))


def _with_lists_sorted(golden: Golden, calls: Sequence[ToolCall]) -> list[ToolCall]:
    """Another order of an `unordered` argument is not another decision."""
    free = {(pattern.name, name) for pattern in golden.expected_tools for name in pattern.unordered}

    def in_order(tool: str, name: str, value: Any) -> Any:
        is_free = (tool, name) in free and isinstance(value, list)
        return sorted(value, key=lambda item: json.dumps(item, sort_keys=True)) if is_free else value

    return [replace(c, args={name: in_order(c.name, name, v) for name, v in c.args.items()}) for c in calls]


def argument_paths(steps_from: Sequence[Parts], tool: str) -> list[Parts]:
    """Where `steps_from` points in a tool's arguments. The tool's name alone means all of them."""
    return [parts[1:] or (ANY,) for parts in steps_from if parts[:1] == (tool,)]


def json_in(answer: str | None) -> Any:
    """The object or array that an answer is or states, or None."""
    if not answer or ("{" not in answer and "[" not in answer):
        return None
    data = read_json(answer)
    if data is None and (stated := final_answer(answer)):
        data = read_json(stated.text)
    # Its numbers were read as decimals.
    return json.loads(json.dumps(data, default=as_number))


def gives_answer(task: Task, expected: Any, given: Any) -> bool | None:
    """By the exact rung alone."""
    return surely_gives(to_text(expected), to_text(given), task.input, task.choices)


def _same_values(task: Task, ours: list[Any], theirs: list[Any]) -> bool | None:
    if not ours or not theirs:
        return None
    return len(ours) == len(theirs) and all_same(
        [same_field(task, a, b) for a, b in zip(ours, theirs, strict=True)]
    )


def same_field(task: Task, a: Any, b: Any) -> bool | None:
    if covers(a, b) and covers(b, a):
        return True
    return surely_same(to_text({"value": a}), to_text({"value": b}), task.input, task.choices)


def _without(value: Any, parts: Parts) -> Any:
    if not parts or not isinstance(value, dict | list):
        return value
    items = value.items() if isinstance(value, dict) else enumerate(value)
    kept = {
        key: _without(item, parts[1:]) if parts[0] in (ANY, str(key)) else item
        for key, item in items
        if parts[1:] or parts[0] not in (ANY, str(key))
    }
    return kept if isinstance(value, dict) else list(kept.values())
