"""What every kind of agent offers, and one run of it under its time limit."""

import asyncio
import copy
import time
from collections.abc import Iterator
from contextlib import aclosing, contextmanager, suppress
from functools import partial
from typing import Protocol, runtime_checkable

from pytest_chp.agents.conversing import converse
from pytest_chp.agents.dialogue.replay import CallLog
from pytest_chp.agents.limits import oversized_answer
from pytest_chp.agents.recorder import Recorder, RunEnded
from pytest_chp.agents.tool_rules import ToolRules
from pytest_chp.config.settings import Settings
from pytest_chp.core.assertions import Assertions
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.reruns import Recording, Script
from pytest_chp.core.tasks import Golden, Task
from pytest_chp.core.traces import Failure, FailureKind, Trace
from pytest_chp.wire.logs import chat_messages
from pytest_chp.wire.messages import calls_of, cut_off_thinking, ends_in_thinking, name_of, text_of

_TICK_S = 0.25
_SHORTEST_STALL_S = 1
# An agent from a hook may be what holds up the loop, and must still time out.
_MOST_STALLS = 10


class Agent(Protocol):
    async def run(self, task: Task, recorder: Recorder) -> str:
        """Follows `recorder.script`, records what happens and returns the answer, or raises `RunFailed`."""

    async def aclose(self) -> None: ...


@runtime_checkable
class Remembering(Protocol):
    def open_conversation(self) -> Agent | None:
        """An agent for the turns of one conversation, if they must all go to one place that keeps them."""


class RunDisplaced(Exception):
    """Another run's hang took this one down with it, so it starts again."""


async def execute(agent: Agent, golden: Golden, script: Script, settings: Settings) -> Recording:
    keeps_reply = golden.user_turns or any(each.reads_the_reply for each in _assertions_of(golden))
    # A patch may be spread over the reply, of which the stated answer is one block.
    keeps_reply = keeps_reply or bool(golden.sandbox and golden.sandbox.repository)

    async def answer(agent: Agent, task: Task, script: Script, rules: ToolRules) -> Recording:
        recorder = Recorder(script, rules)
        recording = await _execute_once(agent, copy.deepcopy(task), recorder, settings.budgets.timeout_s)
        recording.trace.reply = recorder.reply if keeps_reply else None
        return recording

    while True:
        task, rules = script.task or golden.task, ToolRules.of(golden, settings.tools, script.patches)
        with suppress(RunDisplaced):
            if not (later := script.user_turns or golden.user_turns):
                return await answer(agent, task, script, rules)
            if isinstance(agent, Remembering) and (keeper := agent.open_conversation()):
                async with aclosing(keeper):
                    return await converse(partial(answer, keeper), task, later, script, rules, remembers=True)
            return await converse(partial(answer, agent), task, later, script, rules)


def _assertions_of(golden: Golden) -> list[Assertions]:
    return [golden.assertions, *(counterfactual.assertions for counterfactual in golden.counterfactuals)]


async def _execute_once(agent: Agent, task: Task, recorder: Recorder, timeout_s: float) -> Recording:
    started = time.monotonic()
    recorder.meter.deadline = started + timeout_s
    answer = None
    try:
        recorder.add_task_evidence(_frozen_texts(task))
        async with asyncio.timeout(timeout_s) as recorder.deadline:
            with _stalls_forgiven(recorder):
                answer = await agent.run(task, recorder)
        recorder.end(oversized_answer(answer) or _unfinished_thinking(answer))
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
        patched=recorder.tool_rules.patched,
        failure=failure,
        delivery=recorder.delivery,
        usage=recorder.meter.usage,
        seconds=round(time.monotonic() - started, 4),
    )
    log = recorder.history if isinstance(recorder.history, CallLog) else CallLog()
    return Recording(
        trace,
        recorder.history,
        recorder.continued,
        tuple(recorder.packets),
        log.replies(),
        recorder.last_call,
        log.summary_steps(),
        recorder.requests,
        recorder.conclusion,
        recorder.setup,
    )


def _unfinished_thinking(answer: str) -> Failure | None:
    """A Python agent or a program may pass on the reply of a model that the gate never saw."""
    return cut_off_thinking(answer) if ends_in_thinking(answer) else None


@contextmanager
def _stalls_forgiven(recorder: Recorder) -> Iterator[None]:
    """Checks share the runner's loop with the runs in flight. While one holds it up, their clocks stop."""
    loop = asyncio.get_running_loop()
    timer: asyncio.TimerHandle

    def tick(stalls: int) -> None:
        nonlocal timer
        if (late := loop.time() - timer.when()) >= _SHORTEST_STALL_S:
            recorder.allow_more_time(late)
            recorder.meter.deadline += late
            stalls += 1
        if stalls < _MOST_STALLS:
            timer = loop.call_later(_TICK_S, tick, stalls)

    timer = loop.call_later(_TICK_S, tick, 0)
    try:
        yield
    finally:
        timer.cancel()


def _frozen_texts(task: Task) -> Iterator[tuple[str, str]]:
    """Those of the task's conversation, with their sources. The assistant's own are no evidence."""
    yield task.system or "", "system"
    names: dict[str, str] = {}
    for message in chat_messages(task.messages):
        if message["role"] == "assistant":
            names |= {call["id"]: name_of(call) for call in calls_of(message)}
        elif message["role"] == "tool":
            name = names.get(message.get("tool_call_id", "")) or message.get("name")
            yield text_of(message), f"tools.{name}" if name else "tool"
        else:
            yield text_of(message), message["role"]
