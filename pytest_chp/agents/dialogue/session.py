"""The model calls of one run: recorded, replayed, edited or passed on."""

import asyncio
from dataclasses import replace

from pytest_chp.agents.dialogue.asides import Asides, answered
from pytest_chp.agents.dialogue.editing import Editor
from pytest_chp.agents.dialogue.hosts import Ruling, rule_for_model, rule_for_program, with_unmarked_replayed
from pytest_chp.agents.dialogue.patching import Patcher
from pytest_chp.agents.dialogue.reply_steps import Reading
from pytest_chp.agents.dialogue.spans import finished_takes, write_spans
from pytest_chp.agents.dialogue.tape import Exchange, Playback, Tape
from pytest_chp.agents.dialogue.thoughts import only_thinks, without_thoughts
from pytest_chp.agents.dialogue.tool_use import tool_uses
from pytest_chp.agents.recorder import Recorder
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.traces import Delivery, FailureKind
from pytest_chp.models.continuation import Continuer
from pytest_chp.models.gateway import Call, Gateway
from pytest_chp.wire.messages import Json, Reply
from pytest_chp.wire.openai_responses import StoredResponses

MAX_TURNS = 25
"""Of one tool loop that the gate itself keeps going."""


class Session:
    def __init__(
        self, recorder: Recorder, gateway: Gateway, continuer: Continuer, reading: Reading, has_program: bool
    ) -> None:
        base = recorder.script.base.tape if recorder.script.base else Tape()
        assert isinstance(base, Tape)
        self.over = asyncio.Event()
        """Set when the run must end before the program does."""
        self.error: Exception | None = None
        self._stored = StoredResponses()
        self._recorder = recorder
        self._gateway = gateway
        self._continuer = continuer
        self._reading = reading
        self._has_program = has_program
        self._known_tools = base.tools
        self._playback = Playback(base, recorder.script)
        self._patcher = Patcher(recorder.desk)
        self._asides = Asides()
        self._exchanges: list[Exchange] = []
        self._ending = Ruling()

    @property
    def last_said(self) -> str:
        return next((e.reply.said for e in reversed(self._exchanges) if e.reply), "")

    @property
    def said_after_edit(self) -> str:
        """The last reply, less any start that a branch gave it."""
        steps = next((e.steps for e in reversed(self._exchanges) if e.reply), None)
        return self.last_said[steps.edited_up_to if steps else 0 :]

    async def answer(self, call: Call) -> Reply | None:
        """The first reply that the gate does not answer itself, or None if the run ends here."""
        api = call.api
        call = replace(call, request=self._stored.written_out(api, call.request))
        self._recorder.last_call = call
        restored = self._asides.restored(api, call.request)
        request = self._patcher.patched(api, restored)
        aside: list[Json] = []
        for _ in range(MAX_TURNS):
            exchange = Exchange(api, api.extended(request, aside) if aside else request)
            self._exchanges.append(exchange)
            reply = await self._reply(replace(call, request=exchange.request), exchange)
            if self.over.is_set():
                return None
            exchange.reply = reply
            self._recorder.requests.append(exchange.request)
            self._recorder.conclusion = reply.said
            ruling, uses = self._rule(reply, api.has_custom_tools(request)), tool_uses(reply)
            if ruling.ending or ruling.unmarked:
                self._ending = ruling
                exchange.withheld = [ruling.unmarked] if ruling.unmarked else ruling.ending
                self.over.set()
                return None
            self._known_tools |= {use.name for use in uses}
            if ruling.results:
                aside += answered(api, reply, [(uses[i], text) for i, text in ruling.results.items()])
                if len(ruling.results) == len(uses):
                    continue
                reply = api.with_arguments(reply, dict.fromkeys(ruling.results))
            if aside:
                self._asides.add(api, restored, aside, reply, in_part=bool(ruling.results))
            self._patcher.expect(api, exchange.request, tool_uses(reply))
            self._stored.remember(api, call.request, reply)
            return reply
        raise RunFailed(
            f"the model was still calling tools after {MAX_TURNS} turns",
            "See what it repeats, and give the golden `tool_results` that let it finish.",
            FailureKind.BUDGET,
        )

    def fail(self, error: Exception) -> None:
        if not self.over.is_set():
            self.error = error
            self.over.set()

    def record(self, answer: str | None) -> None:
        """Hands the recorder all that happened, once the run has ended."""
        recorder, steps_from = self._recorder, self._reading.steps_from
        takes = finished_takes(self._exchanges, answer, self._reading)
        write_spans(recorder, self._exchanges, takes, steps_from, with_prompts=self._has_program)
        recorder.tape = Tape(takes, self._known_tools)
        if unmarked := self._ending.unmarked:
            recorder.refuse_unmarked(unmarked.name, unmarked.args)
        elif ending := [without_thoughts(use, steps_from) for use in self._ending.ending]:
            recorder.end_with_actions([(use.name, use.args) for use in ending])

    async def _reply(self, call: Call, exchange: Exchange) -> Reply:
        recorder = self._recorder
        if (cue := self._playback.cue(exchange)) is None:
            return await self._gateway.send(call, recorder.meter)
        take, edits = cue
        if not edits:
            exchange.steps = take.steps
            return take.reply
        editor = Editor(call, take.reply, take.steps, self._reading, self._continuer, recorder)
        edited = await editor.apply(edits)
        exchange.steps = edited.steps
        # Of several edits, the least direct delivery is the one that a verdict must allow for.
        if recorder.delivery is None or edited.delivery is Delivery.TURN:
            recorder.delivery = edited.delivery
        return edited.reply

    def _rule(self, reply: Reply, has_custom_tools: bool) -> Ruling:
        desk, steps_from = self._recorder.desk, self._reading.steps_from
        if not self._has_program:
            return rule_for_model(reply, desk, steps_from)
        ruling = rule_for_program(reply, desk, has_custom_tools)
        if ruling.ending or not self._recorder.script.base:
            return ruling
        if self._recorder.script.reads_only:
            return with_unmarked_replayed(ruling, reply, desk, self._recorder.script.base.trace, steps_from)
        known = self._known_tools | desk.kinds.keys() | desk.forbidden
        unmarked = (u for u in tool_uses(reply) if u.name not in known and not only_thinks(u, steps_from))
        return replace(ruling, unmarked=next(unmarked, None))
