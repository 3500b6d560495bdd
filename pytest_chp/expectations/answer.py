"""Is the decision one that the golden accepts?"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from msgspec import structs

from pytest_chp.core.assertions import Tolerance
from pytest_chp.core.calls import all_same, show_calls
from pytest_chp.core.cases import Case
from pytest_chp.core.decisions import DecisionRule, gives_answer, json_in, same_field
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.grading import unclear_fix
from pytest_chp.core.json_values import quote
from pytest_chp.core.tasks import Golden, Task
from pytest_chp.core.traces import ANSWER_SPAN, Trace
from pytest_chp.expectations.named_actions import means
from pytest_chp.expectations.tolerance import snapped


async def gives(case: Case, trace: Trace, accepted: Sequence[str], task: Task | None = None) -> bool | None:
    """Whether a finished run gives any of these answers, on proof. `task` is its own, if that was changed."""
    task = task or case.golden.task
    verdicts = {answer: _accepts(case.rule, task, answer, trace) for answer in accepted}
    reply = _reply(case, trace)
    for answer in verdicts:
        if reply and verdicts[answer] is None and True not in verdicts.values():
            verdicts[answer] = await case.grader.gives(case.judge, task, case.rule.bare(answer), reply)
    return _any_is_right(verdicts.values())


async def answer_findings(case: Case, golden: Golden, trace: Trace) -> list[Finding]:
    rule, tolerance = case.rule, golden.assertions.tolerance
    if not golden.expected:
        return []
    is_known_bad = _is_failure_example(rule, golden, trace)
    if is_known_bad:
        is_right: bool | None = any(_accepts(rule, golden.task, answer, trace) for answer in golden.expected)
    elif tolerance and not trace.ended_by_action:
        is_right = await _gives_within(case, golden, trace, tolerance)
    else:
        is_right = await gives(case, trace, golden.expected, golden.task)
    if is_right:
        return []
    expected = " or ".join(map(quote, golden.expected)) + (f" (within {tolerance})" if tolerance else "")
    if trace.ended_by_action:
        span, taken = trace.actions[-1].id, quote(show_calls(trace.actions))
        what, did = f"the action {taken}", f"took the action {taken}"
        fix = "Put the call under `expected_tools` instead, or the tool's name in `expected`."
    else:
        span, said = ANSWER_SPAN, quote(trace.answer if trace.actions else rule.describe(golden, trace))
        what, did = f"the answer {said}", f"answered {said}"
        fix = f"{unclear_fix(golden.task)} If it is right, you may add its wording to `expected`."
    if is_right is None:
        return [Finding(Code.UNVERIFIABLE, span, f"It is unclear whether {what} means {expected}.", fix)]
    fix = "Find the first step that goes wrong and correct the agent, or correct `expected` in the golden."
    return [Finding(Code.WRONG_ANSWER, span, f"Expected {expected}, but the agent {did}.", fix)]


async def _gives_within(case: Case, golden: Golden, trace: Trace, tolerance: Tolerance) -> bool | None:
    verdicts = set()
    for expected in golden.expected:
        near = structs.replace(trace, answer=snapped(trace.answer or "", expected, tolerance))
        verdicts.add(await gives(case, near, [expected], golden.task))
    return _any_is_right(verdicts)


def _any_is_right(verdicts: Collection[bool | None]) -> bool | None:
    return True if True in verdicts else None if None in verdicts else False


def failure_example_findings(rule: DecisionRule, golden: Golden, trace: Trace) -> list[Finding]:
    """A golden must reject its own bad answer. With no `expected`, that answer is all that it rejects."""
    bad = golden.failure_example
    if bad is None:
        return []
    if not (golden.expected or golden.rubric) and _is_failure_example(rule, golden, trace):
        span = trace.actions[-1].id if trace.ended_by_action else ANSWER_SPAN
        message = f"The agent's decision {quote(rule.describe(golden, trace))} is the `failure_example`."
        fix = "Find the first step that goes wrong and correct the agent, or correct `failure_example`."
        return [Finding(Code.WRONG_ANSWER, span, message, fix)]
    lenient = [accepted for accepted in golden.expected if _answer_means(rule, golden.task, bad, accepted)]
    if not lenient:
        return []
    message = f"The `failure_example` {quote(bad)} would pass as the expected answer {quote(lenient[0])}."
    fix = "Make `expected` say what the bad answer gets wrong, or give the golden `choices` or a `rubric`."
    return [Finding(Code.WEAK_GOLDEN, ANSWER_SPAN, message, fix)]


def path_findings(rule: DecisionRule, trace: Trace) -> list[Finding]:
    """A path of `decision` that matches nothing compares nothing."""
    if trace.actions or not rule.paths:
        return []
    if json_in(trace.answer) is None:
        # Where actions are marked, the paths may be for their arguments.
        missing = [] if rule.actions else [".".join(parts) for parts in rule.paths]
    else:
        missing = [path for path, values in rule.fields(trace.answer).items() if not values]
    if not missing:
        return []
    message = f"`decision` names {', '.join(missing)}, which the answer {quote(trace.answer)} does not have."
    fix = "Correct `decision` in the config, or have the agent always answer in JSON with that field."
    return [Finding(Code.UNVERIFIABLE, ANSWER_SPAN, message, fix)]


def _reply(case: Case, trace: Trace) -> str | None:
    """What a judge may read. A run that took an action and went on still has its words."""
    if trace.actions:
        return None if trace.ended_by_action else case.rule.bare(trace.answer)
    return case.rule.wording(replace(case.golden, sandbox=None), trace)


def _is_failure_example(rule: DecisionRule, golden: Golden, trace: Trace) -> bool:
    bad = golden.failure_example
    return bad is not None and _accepts(rule, golden.task, bad, trace) is True


def _accepts(rule: DecisionRule, task: Task, accepted: str, trace: Trace) -> bool | None:
    acted = {means(rule, task, call, accepted) for call in trace.actions}
    if trace.ended_by_action:
        return _any_is_right(acted)
    return True in acted or _answer_means(rule, task, trace.answer, accepted)


def _answer_means(rule: DecisionRule, task: Task, answer: str | None, accepted: str) -> bool | None:
    given = rule.fields(answer)
    if wanted := {path: values for path, values in rule.fields(accepted).items() if values and given}:
        return all_same(
            [same_field(task, wanted[path], given[path]) if given.get(path) else None for path in wanted]
        )
    found = {path: values[0] if len(values) == 1 else values for path, values in given.items() if values}
    if not found:
        return None if given else gives_answer(task, rule.bare(accepted), rule.bare(answer))
    if len(found) == 1 and (same := gives_answer(task, accepted, *found.values())) is not None:
        return same
    same = gives_answer(task, accepted, {path.rpartition(".")[2]: value for path, value in found.items()})
    return True if any(gives_answer(task, accepted, value) for value in found.values()) else same
