"""Did the agent make the tool calls that the golden expects?"""

import json
from collections.abc import Sequence

from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.tasks import Golden, ToolPattern
from pytest_chp.core.traces import ANSWER_SPAN, ToolCall, Trace

MAX_CALL_LENGTH = 200


def tool_findings(golden: Golden, trace: Trace) -> list[Finding]:
    calls = trace.tool_calls
    matched = _pair_up(golden.expected_tools, calls)
    spare = [call for index, call in enumerate(calls) if index not in matched]
    return [
        _missing(pattern, calls, spare)
        for index, pattern in enumerate(golden.expected_tools)
        if index not in matched.values()
    ]


def _pair_up(patterns: Sequence[ToolPattern], calls: Sequence[ToolCall]) -> dict[int, int]:
    """Each call meets one expectation at most, and a loose one gives way to a strict one."""
    pattern_of: dict[int, int] = {}

    def place(wanted: int, visited: set[int]) -> bool:
        pattern = patterns[wanted]
        for index, call in enumerate(calls):
            if index not in visited and pattern.matches(call.name, call.args):
                visited.add(index)
                if index not in pattern_of or place(pattern_of[index], visited):
                    pattern_of[index] = wanted
                    return True
        return False

    for wanted in range(len(patterns)):
        place(wanted, set())
    return pattern_of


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


def _show(call: ToolCall | ToolPattern) -> str:
    args = ", ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in call.args.items())
    return f"{call.name}({args[:MAX_CALL_LENGTH]}{'...' if len(args) > MAX_CALL_LENGTH else ''})"
