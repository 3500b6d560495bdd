"""What every kind of agent offers, and one run of it under its time limit."""

import asyncio
import copy
import time
from typing import Protocol

from pytest_chp.agents.dialogue.tape import Tape
from pytest_chp.agents.given import given_texts
from pytest_chp.agents.limits import oversized_answer
from pytest_chp.agents.recorder import Recorder, RunEnded
from pytest_chp.agents.stalls import stalls_forgiven
from pytest_chp.agents.tool_desk import ToolDesk
from pytest_chp.config.settings import Settings
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.reruns import Recording, Script
from pytest_chp.core.tasks import Golden, Task
from pytest_chp.core.traces import ANSWER_SPAN, Failure, FailureKind, Trace


class Agent(Protocol):
    async def run(self, task: Task, recorder: Recorder) -> str:
        """Follows `recorder.script`, records what happens and returns the answer, or raises `RunFailed`."""

    async def aclose(self) -> None: ...


class RunDisplaced(Exception):
    """Another run's hang took this one down with it, so it starts again."""


async def execute(agent: Agent, golden: Golden, script: Script, settings: Settings) -> Recording:
    while True:
        task = copy.deepcopy(script.task or golden.task)
        recorder = Recorder(script, ToolDesk.of(golden, settings.tools, script.patches))
        try:
            return await _execute_once(agent, task, recorder, settings.budgets.timeout_s)
        except RunDisplaced:
            continue


async def _execute_once(agent: Agent, task: Task, recorder: Recorder, timeout_s: float) -> Recording:
    started = time.monotonic()
    recorder.meter.deadline = started + timeout_s
    answer = None
    try:
        recorder.add_given(given_texts(task))
        async with asyncio.timeout(timeout_s) as recorder.deadline:
            with stalls_forgiven(recorder):
                answer = await agent.run(task, recorder)
        recorder.end(oversized_answer(answer))
    except TimeoutError:
        message = f"the agent gave no answer within {timeout_s:g} s"
        fix = "Find what it waits for after its last span, or raise `budgets.timeout_s` in the config."
        recorder.end(Failure(FailureKind.BUDGET, message, fix))
    except RunFailed as error:
        recorder.end(error.failure)
    except RunEnded:
        pass
    finally:
        recorder.end()
    if recorder.fatal:
        raise recorder.fatal
    failure = recorder.failure
    trace = Trace(
        spans=recorder.spans,
        answer=None if failure else recorder.action or answer,
        ended_by_action=recorder.action is not None and not failure,
        patched=recorder.desk.patched,
        failure=failure,
        delivery=recorder.delivery,
        usage=recorder.meter.usage,
        seconds=round(time.monotonic() - started, 4),
    )
    packets, replies = tuple(recorder.packets), _replies(recorder.tape)
    summary = recorder.tape.summary_steps() if isinstance(recorder.tape, Tape) else ()
    return Recording(
        trace,
        recorder.tape,
        recorder.continued,
        packets,
        replies,
        recorder.last_call,
        summary,
        recorder.requests,
        recorder.conclusion,
    )


def _replies(tape: object) -> tuple[tuple[str, str], ...]:
    takes = tape.takes if isinstance(tape, Tape) else []
    return tuple(
        (f"step-{t.first_step + 1}" if t.steps.texts and t is not takes[-1] else ANSWER_SPAN, t.reply.said)
        for t in takes
    )
