"""The model calls of one run: recorded, replayed, edited or passed on."""

import asyncio
from dataclasses import replace

from pytest_chp.agents.dialogue.editing import Editor
from pytest_chp.agents.dialogue.hidden_turns import HiddenTurns, answered
from pytest_chp.agents.dialogue.patching import Patcher
from pytest_chp.agents.dialogue.replay import CallLog, Exchange, Replayer
from pytest_chp.agents.dialogue.reply_steps import Reading, only_thinks, without_thoughts
from pytest_chp.agents.dialogue.spans import finished_calls, write_spans
from pytest_chp.agents.dialogue.tool_routing import (
    Routing,
    require_safe_to_resend,
    route_for_model,
    route_for_program,
    with_unmarked_replayed,
)
from pytest_chp.agents.dialogue.tool_use import tool_uses
from pytest_chp.agents.recorder import Recorder
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.reruns import Script
from pytest_chp.core.traces import Delivery, FailureKind
from pytest_chp.models.continuation import Continuer
from pytest_chp.models.gateway import Call, Gateway
from pytest_chp.models.server_errors import RequestRefused
from pytest_chp.wire.messages import Json, Reply, Stop
from pytest_chp.wire.openai_responses import StoredResponses

MAX_TURNS = 25
"""Of one tool loop that the gate itself keeps going."""
CORRECT_THE_PROGRAM = "Correct the request that the program sends."


class Session:
    def __init__(
        self, recorder: Recorder, gateway: Gateway, continuer: Continuer, reading: Reading, has_program: bool
    ) -> None:
        base = recorder.script.base.tape if recorder.script.base else CallLog()
        assert isinstance(base, CallLog)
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
        self._replayer = Replayer(base, recorder.script)
        self._patcher = Patcher(recorder.tool_rules)
        self._hidden_turns = HiddenTurns()
        self._exchanges: list[Exchange] = []
        self._ending = Routing()
        self._replayed_elsewhere: list[Reply] = []
        """Replies that were given to another request than the one that drew them."""

    @property
    def last_said(self) -> str:
        return next((e.reply.said for e in reversed(self._exchanges) if e.reply), "")

    @property
    def said_after_edit(self) -> str:
        """The last reply, less any start that a branch gave it."""
        steps = next((e.steps for e in reversed(self._exchanges) if e.reply), None)
        return self.last_said[steps.edited_up_to if steps else 0 :]

    def go_on_from(self, earlier: "Session") -> None:
        """For a program that keeps a conversation's history itself, and so sends the earlier turn's again."""
        self._stored, self._patcher = earlier._stored, earlier._patcher
        self._hidden_turns = earlier._hidden_turns

    async def answer(self, call: Call) -> Reply | None:
        """The first reply that the gate does not answer itself, or None if the run ends here."""
        api = call.api
        call = replace(call, request=self._stored.written_out(api, call.request))
        self._recorder.last_call = call
        restored = self._hidden_turns.restored(api, call.request)
        request = self._recorder.outgoing(api, self._patcher.patched(api, restored))
        hidden: list[Json] = []
        for _ in range(MAX_TURNS):
            exchange = Exchange(api, api.extended(request, hidden) if hidden else request)
            self._exchanges.append(exchange)
            reply = await self._reply(replace(call, request=exchange.request), exchange)
            if self.over.is_set():
                return None
            exchange.reply, self.error = reply, None
            self._recorder.requests.append(exchange.request)
            self._recorder.conclusion = reply.said
            routing, uses = self._route(reply, exchange), tool_uses(reply)
            if routing.ending or routing.unmarked:
                self._ending = routing
                exchange.withheld = [routing.unmarked] if routing.unmarked else routing.ending
                self.over.set()
                return None
            self._known_tools |= {use.name for use in uses}
            if routing.results:
                hidden += answered(api, reply, [(uses[i], text) for i, text in routing.results.items()])
                if len(routing.results) == len(uses):
                    continue
                reply = api.with_arguments(reply, dict.fromkeys(routing.results))
            elif reply.stop is Stop.PAUSED and not self._has_program:
                hidden += api.reply_items(reply)
                continue
            if hidden:
                self._hidden_turns.add(api, restored, hidden, reply, in_part=bool(routing.results))
            self._patcher.expect(api, exchange.request, tool_uses(reply))
            self._stored.remember(api, call.request, reply)
            return reply
        raise RunFailed(
            f"the model was still calling tools after {MAX_TURNS} turns",
            "See what it repeats, and give the golden `tool_results` that let it finish.",
            FailureKind.BUDGET,
        )

    def may_retry_after(self, refusal: RequestRefused) -> bool:
        """Whether the program is told. Its run then fails, unless a later call of its own is answered."""
        is_its_own = any(exchange.refusal is refusal for exchange in self._exchanges)
        if is_its_own and not self.over.is_set():
            self.error = RunFailed(refusal.failure.message, CORRECT_THE_PROGRAM)
        return is_its_own

    def fail(self, error: Exception) -> None:
        if not self.over.is_set():
            self.error = error
            self.over.set()

    def record(self, answer: str | None) -> None:
        """Hands the recorder all that happened, once the run has ended."""
        recorder, steps_from = self._recorder, self._reading.steps_from
        calls = finished_calls(self._exchanges, answer, self._reading)
        write_spans(recorder, self._exchanges, calls, steps_from, with_prompts=self._has_program)
        recorder.history = CallLog(calls, self._known_tools, [e for e in self._exchanges if e.refusal])
        if unmarked := self._ending.unmarked:
            recorder.refuse_unmarked(unmarked.name, unmarked.args)
        elif ending := [without_thoughts(use, steps_from) for use in self._ending.ending]:
            recorder.end_with_actions([(use.name, use.args) for use in ending])

    async def _reply(self, call: Call, exchange: Exchange) -> Reply:
        recorder = self._recorder
        earlier, edits = self._replayer.look_up(exchange) or (None, {})
        if self._replayed_elsewhere:
            call = replace(call, request=call.api.without_thinking_of(call.request, self._replayed_elsewhere))
        if earlier and earlier.exchange.request != call.request:
            self._replayed_elsewhere.append(earlier.reply)
        if earlier and not edits:
            exchange.steps = earlier.steps
            return earlier.reply
        if recorder.script != Script():
            # A request need not show what its provider can run: it may name a stored prompt.
            before = recorder.script.base.trace.actions if recorder.script.base else []
            ran = {action.name for action in before if action.by_provider}
            require_safe_to_resend(call.api.remote_tools(call.request) | ran, recorder.tool_rules)
        if earlier is None:
            try:
                return await self._gateway.send(call, recorder.meter)
            except RequestRefused as refusal:
                exchange.refusal = refusal
                raise
        editor = Editor(call, earlier.reply, earlier.steps, self._reading, self._continuer, recorder)
        edited = await editor.apply(edits)
        exchange.steps = edited.steps
        # Of several edits, the least direct delivery is the one that a verdict must allow for.
        if recorder.delivery is None or edited.delivery is Delivery.TURN:
            recorder.delivery = edited.delivery
        return edited.reply

    def _route(self, reply: Reply, exchange: Exchange) -> Routing:
        rules, steps_from = self._recorder.tool_rules, self._reading.steps_from
        if not self._has_program:
            return route_for_model(reply, rules, steps_from)
        routing = route_for_program(reply, exchange, rules)
        if routing.ending or not self._recorder.script.base:
            return routing
        if self._recorder.script.reads_only:
            return with_unmarked_replayed(routing, reply, rules, self._recorder.script.base.trace, steps_from)
        known = self._known_tools | rules.kinds.keys() | rules.forbidden
        unmarked = (u for u in tool_uses(reply) if u.name not in known and not only_thinks(u, steps_from))
        return replace(routing, unmarked=next(unmarked, None))
