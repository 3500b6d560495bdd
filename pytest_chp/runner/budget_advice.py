"""Budgets that fit what one task used."""

import math

from pytest_chp.core.results import TaskResult
from pytest_chp.core.traces import Trace

HEADROOM = 4
_LEAST_TIMEOUT_S = 30
_LEAST_TOKENS = 1000


def traces_of(result: TaskResult) -> list[Trace]:
    return [*filter(None, [result.clean]), *(branch.trace for branch in result.branches)]


def propose_budgets(result: TaskResult, tasks: int) -> list[str]:
    """Lines of YAML for a suite of `tasks` tasks. What was not measured gets no figure."""
    traces = traces_of(result)
    seconds = max(trace.seconds for trace in traces)
    lines = [
        "budgets:",
        _line("timeout_s", seconds, f"the slowest run took {seconds:.2f} s", _LEAST_TIMEOUT_S),
    ]
    tokens = max(trace.usage.output_tokens for trace in traces)
    if not tokens:
        return [*lines, "  # Tokens and cost are unknown: the gate saw no model call by the agent."]
    lines.append(_line("max_tokens_per_trace", tokens, f"the longest run generated {tokens}", _LEAST_TOKENS))
    if result.usage.unpriced_calls:
        return [*lines, "  # Cost is unknown: add each model to `prices`."]
    if cost := max(trace.usage.cost_usd for trace in traces):
        lines.append(_line("max_cost_usd", cost, f"the dearest run cost ${cost:.6f}"))
    if total := result.usage.cost_usd:
        lines.append(_line("run_cap_usd", total * tasks, f"${total:.6f} a task, times {tasks}"))
    return lines


def _line(key: str, measured: float, basis: str, least: float = 0.001) -> str:
    """Rounded up to two figures."""
    value = max(measured * HEADROOM, least)
    exponent = math.floor(math.log10(value)) - 1
    rounded = math.ceil(round(value / 10.0**exponent, 6)) * 10.0**exponent
    return f"  {key}: {rounded:.{max(0, -exponent)}f}  # {basis}"
