"""Collecting the spans of one run, from whichever thread the agent uses."""

import asyncio
import threading
from collections import Counter
from collections.abc import Callable, Container, Iterable
from typing import Any

from pytest_chp.agents.limits import Allowance, first_spans
from pytest_chp.agents.setups import note_setup, with_edit
from pytest_chp.agents.tool_rules import ToolRules
from pytest_chp.core.calls import show_calls
from pytest_chp.core.errors import SetupError
from pytest_chp.core.metering import Meter
from pytest_chp.core.packets import HandOff
from pytest_chp.core.reruns import Script
from pytest_chp.core.setups import Setup
from pytest_chp.core.traces import Delivery, Evidence, Failure, FailureKind, Span, Step, ToolCall
from pytest_chp.wire import Api
from pytest_chp.wire.messages import Json


class RunEnded(BaseException):
    """Unwinds an agent whose run is over. Not an `Exception`, so that its own handlers let it through."""


class Recorder:
    def __init__(self, script: Script, tool_rules: ToolRules) -> None:
        self.tool_rules = tool_rules
        self.script = script
        self.spans: list[Span] = []
        self.packets: list[HandOff] = []
        self.meter = Meter(sample=script.sample, fresh=script.fresh, apart=script.apart)
        self.setup: Setup | None = None
        self.delivery: Delivery | None = None
        self.failure: Failure | None = None
        self.fatal: SetupError | None = None
        """Ends the whole gate. It is kept here so that the agent's own handlers cannot swallow it."""
        self.action: str | None = None
        """If an action ended the run, all its actions in words. They stand for its answer."""
        self.asked: list[tuple[str, dict[str, Any]]] = []
        """Calls of a model's last reply that a framework has yet to make. Their steps are recorded."""
        self.history: object = None
        """What this kind of agent keeps of the run, so that a branch can replay it."""
        self.last_call: object = None
        self.requests: list[dict[str, Any]] = []
        self.conclusion = ""
        self.reply: str | None = None
        """All that the agent said to its user, where its answer is only a part of that."""
        self.continued: Container[int] = ()
        self.deadline: asyncio.Timeout | None = None
        self.ended = False
        self.lock = threading.RLock()
        self._counts: Counter[str] = Counter()
        self._from_task: set[str] = set()
        self._allowance = Allowance()

    @property
    def step_count(self) -> int:
        return self._counts["step"]

    @property
    def actions(self) -> list[ToolCall]:
        return [span for span in self.spans if isinstance(span, ToolCall) and span.action]

    def outgoing(self, api: Api, request: Json) -> Json:
        """Takes each request that the agent makes of a model, and gives the one to send."""
        if self.script.base is None:
            self.setup = self.setup or Setup()
            note_setup(self.setup, api, request)
        return with_edit(self.script.setup, api, request) if self.script.setup else request

    def add_step(self, text: str, agent: str | None = None) -> None:
        self._add("step", lambda id: Step(id, text, agent))

    def add_closing_step(self, text: str) -> str:
        """Reasoning that comes with the decision: it is on record, but no edit can reach it."""
        self._add("step", lambda id: Step(id, text, editable=False))
        return text

    def add_tool_call(self, name: str, args: dict[str, Any], result: Any, error: str | None = None) -> None:
        self._add("tool", lambda id: ToolCall(id, name, args, result, error, self.tool_rules.is_action(name)))

    def add_provider_call(self, name: str, args: dict[str, Any], result: Any, error: str | None) -> None:
        action = self.tool_rules.is_action(name)
        self._add("tool", lambda id: ToolCall(id, name, args, result, error, action, by_provider=True))

    def add_evidence(self, text: str, source: str | None) -> None:
        if text.strip() not in self._from_task:
            self._add("evidence", lambda id: Evidence(id, text, source))

    def add_packet(self, packet: object, source: object, manifest: object, agent: str | None) -> None:
        with self.lock:
            self.require_running()
            self._spend(None)
            self.packets.append(HandOff(f"packet-{len(self.packets) + 1}", packet, source, manifest, agent))

    def add_task_evidence(self, texts: Iterable[tuple[str, str]]) -> None:
        """Evidence from the task itself, each with its source. An agent that reads it adds no twin."""
        kept = [(text, source) for text, source in texts if text.strip()]
        for text, source in kept:
            self.add_evidence(text, source)
        self._from_task |= {text.strip() for text, _ in kept}

    def end(self, failure: Failure | None = None) -> None:
        """The first ending counts: an agent that swallows `RunEnded` cannot undo it."""
        with self.lock:
            if not self.ended:
                self.ended, self.failure = True, failure

    def end_with_actions(self, calls: Iterable[tuple[str, dict[str, Any]]] = ()) -> None:
        """Records the last actions, each a name and its arguments. The earlier ones count too."""
        with self.lock:
            self.require_running()
            for name, args in calls:
                self.add_tool_call(name, args, None)
            self.action = show_calls(self.actions)
            self.end()

    def refuse_unmarked(self, name: str, args: dict[str, Any]) -> None:
        """Ends a branch that asks for a tool which may have side effects."""
        message = f"the agent called {name}, which the clean run did not, so it was not executed"
        fix = f"Mark {name} as `read` or `action` under `tools` in the config."
        with self.lock:
            self.add_tool_call(name, args, None, "not executed: the tool is unmarked")
            self.end(Failure(FailureKind.UNMARKED_TOOL, message, fix))

    def require_running(self) -> None:
        if self.ended:
            raise RunEnded

    def allow_more_time(self, seconds: float) -> None:
        """For a wait that is not this run's doing. Call it on the runner's loop."""
        if self.deadline and not self.deadline.expired() and (when := self.deadline.when()):
            self.deadline.reschedule(when + seconds)

    def _add(self, kind: str, make: Callable[[str], Span]) -> None:
        with self.lock:
            self.require_running()
            self._counts[kind] += 1
            span = make(f"{kind}-{self._counts[kind]}")
            self._spend(span)
            self.spans.append(span)

    def _spend(self, span: Span | None) -> None:
        if failure := self._allowance.spend(span):
            self.spans, self.packets = first_spans(self.spans), []
            self.end(failure)
            raise RunEnded
