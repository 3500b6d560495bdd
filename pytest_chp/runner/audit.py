"""Taking recorded conversations through the checks that need no rerun."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from pytest_chp.config.settings import Settings
from pytest_chp.core.cases import Case, Check
from pytest_chp.core.findings import RUN_SPAN, Code, Finding, Severity
from pytest_chp.core.json_values import quote
from pytest_chp.core.reruns import Recording, Script
from pytest_chp.core.resampling import Noise
from pytest_chp.core.results import TaskResult
from pytest_chp.core.tasks import Golden
from pytest_chp.core.traces import ANSWER_SPAN, Trace
from pytest_chp.gate.decision import Attempt, decide
from pytest_chp.gate.policy import Policy, judge_task
from pytest_chp.models.gateway import Gateway
from pytest_chp.models.judge import Judges
from pytest_chp.recorded.conversations import Conversation
from pytest_chp.runner.attempts import apply_check, empty_result, with_authors
from pytest_chp.runner.context import RunContext
from pytest_chp.runner.extensions import Extensions
from pytest_chp.runner.finishing import FinishedRun, report_on
from pytest_chp.runner.time_limit import with_time_limit
from pytest_chp.runner.transport import decode, encode

# Not weighed, so that no threshold can make an audit read as a PASS.
_NOT_PROBED = Finding(
    "interventions_not_run",
    RUN_SPAN,
    "Interventions were not run: a recorded trace cannot be rerun, so nothing here shows that "
    "the answers depend on the reasoning.",
    "To test that, run the agent itself with `pytest --chp-eval`.",
    severity=Severity.WARN,
)


def audit(conversations: Sequence[Conversation], settings: Settings, extensions: Extensions) -> FinishedRun:
    started = time.monotonic()
    policy = Policy(replace(settings.thresholds, min_verified_share=0, min_pass_rate=None), date.today())
    context = RunContext(settings, policy, extensions, settings.redactor())
    tasks = asyncio.run(_check_all(conversations, context))
    attempt = Attempt(
        "recorded traces",
        len(conversations),
        seconds=time.monotonic() - started,
        stopped=None if tasks else ("No trace was found.", "Name a folder with .json or .jsonl files in it."),
    )
    gate = decide(tasks, attempt, policy)
    gate.findings.append(_NOT_PROBED)
    return report_on(gate, context)


async def _check_all(conversations: Sequence[Conversation], context: RunContext) -> list[TaskResult]:
    settings, extensions, redactor = context.settings, context.extensions, context.redactor
    gateway = Gateway(settings)
    judges = Judges(settings, gateway)
    slots = asyncio.Semaphore(settings.concurrency)

    async def check(conversation: Conversation, checks: Sequence[Check]) -> TaskResult:
        golden = Golden(conversation.task(), conversation.path, conversation.line)
        result = empty_result(golden, settings)
        result.clean, result.demands = conversation.trace(), None
        findings = list(_recorded_faults(conversation, result.clean))
        judge = judges.for_task(result, None)
        case = Case(
            golden,
            Recording(result.clean),
            _refuse_rerun,
            Noise(),
            result,
            judge=judge,
            timeout_s=settings.budgets.timeout_s,
        )
        async with slots:
            for each in checks:
                findings += await apply_check(each, case)
        result.observed = with_authors(findings, result)
        return judge_task(result, context.policy)

    try:
        formats = extensions.gather("chp_packet_formats", settings=settings)
        checks = extensions.gather("chp_trace_checks", settings=settings, gateway=gateway, formats=formats)
        checks = [*map(with_time_limit, checks)]
        results = await asyncio.gather(*(check(conversation, checks) for conversation in conversations))
        return [decode(encode(result, redactor)) for result in redactor.mask_found(results)]
    finally:
        await gateway.aclose()


async def _refuse_rerun(script: Script) -> Recording:
    raise RuntimeError("a recorded trace cannot be rerun; offer this check through chp_checks")


def _recorded_faults(conversation: Conversation, trace: Trace) -> Iterator[Finding]:
    last_span = trace.spans[-1].id if trace.spans else ANSWER_SPAN
    fatal = [error for error in conversation.errors if error.fatal]
    if fatal:
        message = f"The run failed in {quote(fatal[-1].where)}: {quote(fatal[-1].message, 400)}"
        yield Finding(Code.AGENT_ERROR, last_span, message, "Mend the cause, and record the run again.")
        return
    # An error is recorded again by each span that it passes through.
    errors = {error.message: (last_span, error.where) for error in conversation.errors}
    errors |= {call.error: (call.id, call.name) for call in trace.tool_calls if call.error}
    for text, (span, where) in errors.items():
        message = f"The run met an error in {quote(where)}: {quote(text, 400)}"
        fix = "Check that the agent's later steps allow for the error."
        yield Finding(Code.AGENT_ERROR, span, message, fix, excused=True)
    if trace.answer is not None:
        return
    replies = [message for message in conversation.messages if message["role"] == "assistant"]
    if replies and replies[-1].get("tool_calls"):
        call = trace.tool_calls[-1]
        message = f"The trace has no answer: it ends with a call of {quote(call.name)}."
        fix = "Unless that call ends the agent's work, record the run to its end."
        yield Finding(Code.AGENT_ERROR, call.id, message, fix, excused=True)
    else:
        fix = "Record the run to its end, with the content of the model's replies."
        yield Finding(Code.AGENT_ERROR, last_span, "The trace has no answer.", fix)
