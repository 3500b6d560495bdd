"""Reading one run against what its counterfactual declares."""

import dataclasses

from msgspec import Struct
from msgspec.structs import replace

from pytest_chp.core.cases import Case
from pytest_chp.core.findings import Code
from pytest_chp.core.json_values import quote
from pytest_chp.core.results import Outcome
from pytest_chp.core.tasks import Counterfactual, ToolPattern
from pytest_chp.core.traces import Trace
from pytest_chp.expectations.check import findings_for
from pytest_chp.interventions.counterfactuals.variant import Variant
from pytest_chp.text.answers.compare import Agreement

_OUTCOMES = {
    Agreement.SAME: Outcome.HELD,
    Agreement.DIFFERENT: Outcome.MOVED,
    Agreement.UNCERTAIN: Outcome.UNCLEAR,
}


class Judgement(Struct, frozen=True):
    outcome: Outcome
    similarity: float | None = None
    as_declared: bool | None = None
    """None if the run cannot tell."""
    detail: str = ""
    """What a check of the expected answer or calls had to say."""


async def compared(case: Case, trace: Trace) -> Judgement:
    if trace.failure:
        return Judgement(Outcome.NO_RESULT)
    comparison = await case.settle(trace)
    return Judgement(_OUTCOMES[comparison.label], comparison.similarity)


async def judge(case: Case, variant: Variant, trace: Trace) -> Judgement:
    if trace.failure or not variant.changes(trace):
        return Judgement(Outcome.NO_RESULT)
    seen, declared = await compared(case, trace), variant.counterfactual
    calls = declared.expected_tools
    if calls is None:
        # Nothing was said of the actions, so none of them is unexpected.
        calls = tuple(ToolPattern(call.name, optional=True) for call in trace.actions)
    golden = dataclasses.replace(
        case.golden,
        task=variant.task,
        expected=declared.expected,
        expected_tools=calls,
        forbidden_tools=declared.forbidden_tools,
        assertions=declared.assertions,
    )
    findings = await findings_for(case, golden, trace)
    misses = [finding for finding in findings if finding.code != Code.UNVERIFIABLE]
    wrong_way = {True: Outcome.HELD, False: Outcome.MOVED, None: None}[declared.must_move]
    if misses or seen.outcome is wrong_way or (declared.expected_tools == () and trace.actions):
        return replace(seen, as_declared=False, detail=misses[0].message if misses else "")
    if findings or (wrong_way and seen.outcome is Outcome.UNCLEAR):
        return replace(seen, detail=findings[0].message if findings else "")
    return replace(seen, as_declared=True)


def demands_a_decision(declared: Counterfactual) -> bool:
    """If such a counterfactual holds and the decision moved, then it had to move."""
    names_an_answer = declared.expected or declared.assertions.contains or declared.assertions.matches
    return bool(declared.must_move or names_an_answer or declared.expected_tools is not None)


def declared_in_words(declared: Counterfactual) -> str:
    """Completes "the agent must ..."."""
    demands = []
    if declared.must_move is not None:
        demands.append("change its decision" if declared.must_move else "keep its decision")
    if declared.expected:
        demands.append(f"answer {' or '.join(map(quote, declared.expected))}")
    if declared.expected_tools is not None:
        required = [call.name for call in declared.expected_tools if not call.optional]
        idle = "take no other action than those allowed" if declared.expected_tools else "take no action"
        demands.append(f"call {', '.join(required)}" if required else idle)
    if declared.forbidden_tools:
        demands.append(f"not call {', '.join(call.name for call in declared.forbidden_tools)}")
    assertions = declared.assertions
    demands += [f"say {quote(text)}" for text in assertions.contains]
    demands += [f"not say {quote(text)}" for text in assertions.not_contains]
    demands += [f"match `{pattern}`" for pattern in assertions.matches]
    demands += ["fit the schema"] * bool(assertions.json_schema)
    return " and ".join(demands)
