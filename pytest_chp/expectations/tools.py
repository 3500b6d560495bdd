"""Did the agent make the tool calls that the golden expects, and take no other action?"""

from collections.abc import Sequence
from difflib import get_close_matches

from pytest_chp.core.calls import show_call
from pytest_chp.core.decisions import DecisionRule
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.json_values import pair_up, quote
from pytest_chp.core.tasks import Golden, ToolPattern
from pytest_chp.core.traces import ANSWER_SPAN, ToolCall, Trace
from pytest_chp.expectations.named_actions import means
from pytest_chp.wire.messages import name_of

MAX_CALL_LENGTH = 200
_NEARLY = 0.9


def tool_findings(rule: DecisionRule, golden: Golden, trace: Trace) -> list[Finding]:
    calls = trace.tool_calls
    patterns = sorted(golden.expected_tools, key=lambda pattern: pattern.optional)
    matched = pair_up(patterns, calls, lambda pattern, call: pattern.matches(call.name, call.args))
    spare = [call for index, call in enumerate(calls) if index not in matched]
    unmet = [pattern for index, pattern in enumerate(patterns) if index not in matched.values()]
    named = _named_by_expected(rule, golden, spare)
    findings = []
    for call in calls:
        if any(pattern.matches(call.name, call.args) for pattern in golden.forbidden_tools):
            findings.append(_forbidden(call))
        elif call.action and call in spare and call is not named:
            # The right tool with the wrong arguments is one mistake, not two.
            meant = [pattern for pattern in unmet if pattern.name == call.name]
            near = min(meant, key=lambda pattern: len(_differences(pattern, call)), default=None)
            if near:
                unmet.remove(near)
                spare.remove(call)
            findings.append(_wrong_arguments(call, near) if near else _unexpected(call, patterns))
    if golden.assertions.tool_order:
        made = [patterns[index] for index in matched.values()]
        findings += _out_of_order([p for p in golden.expected_tools if any(p is m for m in made)], calls)
    return findings + [_missing(pattern, calls, spare) for pattern in unmet if not pattern.optional]


def misspelt_bans(rule: DecisionRule, golden: Golden, trace: Trace) -> list[Finding]:
    """A forbidden name that is nearly that of a real tool forbids nothing."""
    real = {*rule.actions, *map(name_of, golden.tools), *(call.name for call in trace.tool_calls)}
    bans = {pattern.name for pattern in golden.forbidden_tools}
    spellings = {name.casefold(): name for name in sorted(real - bans)}
    return [
        Finding(
            Code.WEAK_GOLDEN,
            ANSWER_SPAN,
            f"The golden forbids {name}, which is no known tool. There is one named {spellings[near[0]]}.",
            f"Correct `forbidden_tools`. If {name} is right, mark it as an `action` in the config.",
        )
        for name in sorted(bans - real)
        if (near := get_close_matches(name.casefold(), spellings, 1, _NEARLY))
    ]


def _out_of_order(patterns: Sequence[ToolPattern], calls: Sequence[ToolCall]) -> list[Finding]:
    """Each of the patterns is met by some call. Other calls may come between them."""
    later = iter(calls)
    for position, pattern in enumerate(patterns):
        if not any(pattern.matches(call.name, call.args) for call in later):
            early = next(call for call in calls if pattern.matches(call.name, call.args))
            message = (
                f"Expected a call of {_show(pattern)} after {_show(patterns[position - 1])}, "
                f"but the order was {', '.join(call.name for call in calls)}."
            )
            fix = "Have the agent keep to that order, or correct `expected_tools` or `tool_order`."
            return [Finding(Code.MISSING_TOOL_CALL, early.id, message, fix)]
    return []


def _named_by_expected(rule: DecisionRule, golden: Golden, calls: Sequence[ToolCall]) -> ToolCall | None:
    """`expected: cancel` expects one such action too, unless `expected_tools` has more to say about it."""
    listed = {pattern.name for pattern in golden.expected_tools}
    actions = (call for call in calls if call.action and call.name not in listed)
    named = (call for call in actions for text in golden.expected if means(rule, golden.task, call, text))
    return next(named, None)


def _missing(pattern: ToolPattern, calls: Sequence[ToolCall], spare: Sequence[ToolCall]) -> Finding:
    near = next((call for call in spare if call.name == pattern.name), None)
    if near:
        instead = f"the agent called {_show(near)}"
    elif any(call.name == pattern.name for call in calls):
        instead = "the agent's calls of it are all needed for other expected calls"
    elif calls:
        instead = f"the agent called only {', '.join(dict.fromkeys(call.name for call in calls))}"
    else:
        instead = "the agent called no tool"
    return Finding(
        Code.MISSING_TOOL_CALL,
        near.id if near else ANSWER_SPAN,
        f"Expected a call of {_show(pattern)}, but {instead}.",
        "Have the agent make that call, or correct `expected_tools` in the golden.",
    )


def _forbidden(call: ToolCall) -> Finding:
    message = f"The agent called {_show(call)}, which the golden forbids."
    fix = "Keep the agent from making that call here, or correct `forbidden_tools` in the golden."
    return Finding(Code.UNEXPECTED_ACTION, call.id, message, fix)


def _wrong_arguments(call: ToolCall, pattern: ToolPattern) -> Finding:
    differences = "; ".join(_differences(pattern, call))
    message = f"The agent called {_show(call)} with the wrong arguments: {differences}."
    fix = "Find where the agent got those values, or correct `expected_tools` in the golden."
    return Finding(Code.UNEXPECTED_ACTION, call.id, message, fix)


def _differences(pattern: ToolPattern, call: ToolCall) -> list[str]:
    return [
        f"{name} is {quote(call.args[name]) if name in call.args else 'missing'}, "
        f"not {quote(pattern.args[name])}"
        for name in pattern.unmet(call.args)
    ]


def _unexpected(call: ToolCall, patterns: Sequence[ToolPattern]) -> Finding:
    again = any(pattern.name == call.name for pattern in patterns)
    why = f"one more call of {call.name} than the golden expects" if again else "not expected by the golden"
    fix = "Keep the agent from acting here, or add the call to `expected_tools` in the golden."
    return Finding(Code.UNEXPECTED_ACTION, call.id, f"The action {_show(call)} is {why}.", fix)


def _show(call: ToolCall | ToolPattern) -> str:
    return show_call(call, MAX_CALL_LENGTH)
