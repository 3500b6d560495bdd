"""The model calls of one run of a program: recorded, replayed, edited or passed on."""

import asyncio
from collections.abc import Mapping

from pytest_chp.agents.dialogue.editing import Editor
from pytest_chp.agents.dialogue.requests import Requests
from pytest_chp.agents.dialogue.spans import finished_takes, write_spans
from pytest_chp.agents.dialogue.tape import Exchange, Playback, Tape
from pytest_chp.agents.dialogue.tool_use import ToolUse, tool_uses
from pytest_chp.agents.recorder import Recorder
from pytest_chp.config.settings import ToolKind
from pytest_chp.core.traces import Delivery, Failure, FailureKind
from pytest_chp.models.continuation import Continuer
from pytest_chp.models.gateway import Call, Gateway
from pytest_chp.models.replies import Json, Reply


class Session:
    def __init__(
        self, recorder: Recorder, gateway: Gateway, continuer: Continuer, tools: Mapping[str, ToolKind]
    ) -> None:
        base = recorder.script.base.tape if recorder.script.base else Tape()
        assert isinstance(base, Tape)
        self.over = asyncio.Event()
        """Set when the run must end before the program does."""
        self.error: Exception | None = None
        self.requests = Requests()
        self._recorder = recorder
        self._gateway = gateway
        self._continuer = continuer
        self._tools = tools
        self._known_tools = base.tools
        self._playback = Playback(base, recorder.script)
        self._exchanges: list[Exchange] = []
        self._withheld: tuple[Exchange, ToolUse] | None = None

    @property
    def last_said(self) -> str:
        return next((e.reply.said for e in reversed(self._exchanges) if e.reply), "")

    async def answer(self, call: Call) -> Json | None:
        """The body of the reply, or None if the program must not get it."""
        exchange = Exchange(call.wire, call.request)
        self._exchanges.append(exchange)
        reply = await self._reply(call, exchange)
        if self.over.is_set():
            return None
        exchange.reply = reply
        if use := self._use_to_withhold(reply):
            self._withheld = exchange, use
            self.over.set()
            return None
        self._known_tools |= {use.name for use in tool_uses(reply)}
        self.requests.remember(call.wire, call.request, reply.body)
        return reply.body

    def fail(self, error: Exception) -> None:
        if not self.over.is_set():
            self.error = error
            self.over.set()

    def record(self, answer: str | None) -> None:
        """Hands the recorder all that happened, once the program has ended."""
        recorder = self._recorder
        takes = finished_takes(self._exchanges, answer)
        write_spans(recorder, self._exchanges, takes, self._withheld[0] if self._withheld else None)
        recorder.tape = Tape(takes, self._known_tools)
        if self._withheld is None:
            return
        name, args = self._withheld[1].name, self._withheld[1].args
        if name in self._tools:
            recorder.end_with_action(name, args)
        else:
            message = f"the agent called {name}, which the clean run did not, so it was not executed"
            fix = f"Mark {name} as `read` or `action` under `tools` in the config."
            recorder.add_tool_call(name, args, None, "not executed: the tool is unmarked")
            recorder.end(Failure(FailureKind.UNMARKED_TOOL, message, fix))

    async def _reply(self, call: Call, exchange: Exchange) -> Reply:
        recorder = self._recorder
        if (cue := self._playback.cue(exchange)) is None:
            return await self._gateway.send(call, recorder.meter)
        take, edits = cue
        if not edits:
            exchange.steps = take.steps
            return take.reply
        answer_now = recorder.script.answer_now
        editor = Editor(call, take.reply, take.steps, self._continuer, recorder.meter, answer_now)
        edited = await editor.apply(edits)
        exchange.steps = edited.steps
        # Of several edits, the least direct delivery is the one that a verdict must allow for.
        if recorder.delivery is None or edited.delivery is Delivery.TURN:
            recorder.delivery = edited.delivery
        return edited.reply

    def _use_to_withhold(self, reply: Reply) -> ToolUse | None:
        uses = tool_uses(reply)
        actions = [use for use in uses if self._tools.get(use.name) == ToolKind.ACTION]
        unmarked = [use for use in uses if use.name not in self._tools and use.name not in self._known_tools]
        return next(iter(actions + unmarked if self._recorder.script.base else actions), None)
