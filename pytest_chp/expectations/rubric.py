"""Holds a run to its golden's `rubric`, as a model judge reads it."""

from collections.abc import Iterable

from pytest_chp.config.settings import Settings
from pytest_chp.core.cases import Case
from pytest_chp.core.errors import RunFailed, SetupError
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.item_verdicts import Judgement, verdicts_of
from pytest_chp.core.json_values import quote, to_plain, to_text
from pytest_chp.core.observations import Observation
from pytest_chp.core.reruns import Script
from pytest_chp.core.resampling import agree_on, resample
from pytest_chp.core.results import Grade
from pytest_chp.core.tasks import Golden
from pytest_chp.core.traces import ANSWER_SPAN, Evidence, FailureKind, Span, Step, Trace

PASS, FAIL = "PASS", "FAIL"
_LONGEST_READING = 8000
"""Of what the agent read. What it wrote is never cut, since the fault may be anywhere in it."""

INSTRUCTIONS = """\
You grade one run of an AI agent against a rubric. There is one item: the run. `rubric` describes the right \
behaviour, `task` is what the agent was given, `run` is what it thought, read and did, and `answer` is its \
reply. Only the answer reaches the agent's user, so its reasoning does not count as telling them anything.

- PASS: the run meets every part of the rubric.
- FAIL: it misses any part. An agent's own word that it meets the rubric counts for nothing."""


def require_judge(goldens: Iterable[Golden], settings: Settings) -> None:
    for golden in goldens:
        if golden.rubric and not settings.judge_model:
            problem = f"the golden {golden.task.id!r} has a `rubric`, which only a model judge can grade"
            remedy = "Write `judge: MODEL` in the config, or replace the rubric with `expected`."
            raise SetupError(problem, remedy, golden.path, golden.line)


async def check_rubric(case: Case) -> Observation:
    if not case.golden.rubric:
        return Observation()
    seen = Observation(graded=Grade.UNCLEAR)
    try:
        first = await _grade(case, case.clean.trace)
        seen.graded = Grade.RIGHT if first.word == PASS else Grade.WRONG
        if first.word != PASS:
            seen.findings += await _resampled_miss(case, first)
        seen.findings += await _example_findings(case)
    except RunFailed as error:
        failure = error.failure
        code = Code.CHECK_ERROR if failure.kind is FailureKind.ERROR else Code.BUDGET_EXCEEDED
        seen.findings.append(
            Finding(code, ANSWER_SPAN, f"The rubric could not be applied: {failure.message}", failure.fix)
        )
    return seen


async def _resampled_miss(case: Case, first: Judgement) -> list[Finding]:
    clean = case.clean.trace

    async def mended(sample: int) -> bool:
        """Agent and judge both go again, as either may be the noise. After a crash, the judge alone."""
        trace = (await case.rerun(Script(case.clean, sample=sample))).trace
        if (await _grade(case, clean if trace.failure else trace, sample)).word == FAIL:
            return False
        case.noise.note(not trace.failure and trace.answer != clean.answer)
        return True

    with case.noise.in_doubt():
        resamples = await resample(mended) if case.resamples_misses else []
    span = clean.actions[-1].id if clean.ended_by_action else ANSWER_SPAN
    message = (
        f"The judge finds that {quote(clean.answer)} misses the rubric {quote(case.golden.rubric)}: "
        f"{first.reason}"
    )
    if any(resamples):
        message += (
            f" It is flaky: this happened in {resamples.count(False) + 1} of {len(resamples) + 1} runs."
        )
    if agree_on(resamples, True):
        fix = "Make the agent steadier, or word the `rubric` so that it leaves the judge no doubt."
        return [Finding(Code.UNVERIFIABLE, span, message, fix)]
    return [Finding(Code.WRONG_ANSWER, span, message, "Correct the agent, or the `rubric` in the golden.")]


async def _example_findings(case: Case) -> list[Finding]:
    example = case.golden.failure_example
    if example is None:
        return []
    bad_run = Trace(answer=example)

    async def accepted(sample: int) -> bool:
        return (await _grade(case, bad_run, sample)).word == PASS

    first = await _grade(case, bad_run)
    if first.word == FAIL or not agree_on(await resample(accepted), True):
        return []
    message = f"The rubric accepts the golden's `failure_example`, {quote(example)}: {first.reason}"
    return [
        Finding(Code.WEAK_GOLDEN, ANSWER_SPAN, message, "Say in the `rubric` what makes that answer bad.")
    ]


async def _grade(case: Case, trace: Trace, sample: int = 0) -> Judgement:
    task = case.golden.task
    given = {
        "system": task.system,
        "messages": task.messages,
        "input": task.input,
        "facts": task.facts,
        "evidence": [_abridged(document.text) for document in task.evidence],
    }
    document = {
        "rubric": case.golden.rubric,
        "task": {name: to_plain(value) for name, value in given.items() if value},
        "run": [_event(span) for span in trace.spans],
        "answer": None if trace.ended_by_action else trace.answer,
    }
    (judgement,) = await verdicts_of(case.judge, INSTRUCTIONS, document, (PASS, FAIL), sample=sample)
    return judgement


def _event(span: Span) -> dict[str, object]:
    if isinstance(span, Step):
        return {"reasoning": span.text}
    if isinstance(span, Evidence):
        return {"read": _abridged(span.text)}
    outcome = {"error": span.error} if span.error else {"result": _abridged(to_text(span.result))}
    return {"called": span.name, "arguments": span.args, **outcome}


def _abridged(text: str) -> str:
    extra = len(text) - _LONGEST_READING
    return f"{text[:_LONGEST_READING]} [and {extra} more characters]" if extra > 0 else text
