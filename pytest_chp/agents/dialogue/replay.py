"""The model calls of one run, and finding on a branch which of them a request repeats."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pytest_chp.agents.dialogue.reply_steps import ReplySteps
from pytest_chp.agents.dialogue.tool_use import ToolUse
from pytest_chp.core.reruns import Script
from pytest_chp.core.traces import ANSWER_SPAN
from pytest_chp.models.server_errors import RequestRefused
from pytest_chp.wire import Api
from pytest_chp.wire.messages import Json, Reply

_ALIKE = 0.5


@dataclass(eq=False)
class Exchange:
    api: Api
    request: Json
    reply: Reply | None = None
    """As the model wrote it, or a branch edited it. None while the call is under way."""
    steps: ReplySteps | None = None
    """Of a live reply, known only when the run is over: it matters which reply is the last."""
    withheld: Sequence[ToolUse] = ()
    """The calls that ended the run."""
    refusal: RequestRefused | None = None

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", json.dumps(self.request, ensure_ascii=False)))


@dataclass(frozen=True, slots=True)
class FinishedCall:
    exchange: Exchange
    reply: Reply
    steps: ReplySteps
    first_step: int


@dataclass(frozen=True, slots=True)
class CallLog:
    """What a run leaves for its branches."""

    calls: list[FinishedCall] = field(default_factory=list)
    tools: frozenset[str] = frozenset()
    """Those that the program was let run, on this run or on the ones that it branched from."""
    refused: Sequence[Exchange] = ()

    def replies(self) -> tuple[tuple[str, str], ...]:
        """Each with the id of the span where it starts."""
        replies = []
        for call in self.calls:
            has_own_span = call.steps.texts and call is not self.calls[-1]
            replies.append((f"step-{call.first_step + 1}" if has_own_span else ANSWER_SPAN, call.reply.said))
        return tuple(replies)

    def summary_steps(self) -> set[int]:
        """Those that follow thinking in the same reply."""
        return {
            call.first_step + index
            for call in self.calls
            if call.steps.thinking.ranges
            for index in range(len(call.steps.thinking.ranges), call.steps.written_count)
        }


class Replayer:
    """Says of each request whether it is answered from the log, and with which edits."""

    def __init__(self, log: CallLog, script: Script) -> None:
        self._script = script
        self._unused = list(log.calls) if script.edits else []
        self._refused = log.refused if script.edits else ()
        self._diverged = False

    def look_up(self, exchange: Exchange) -> tuple[FinishedCall, dict[int, str]] | None:
        for earlier in self._refused:
            if earlier.refusal and earlier.request == exchange.request:
                exchange.refusal = earlier.refusal
                raise earlier.refusal
        call = self._match(exchange)
        if call is None:
            return None
        self._unused = [other for other in self._unused if other is not call]
        script, numbers = self._script, range(call.first_step, call.first_step + len(call.steps.texts))
        edits = {index - call.first_step: text for index, text in script.edits.items() if index in numbers}
        is_earlier = numbers.stop <= min(script.edits)
        # A later call that the edit did not reach is made again only to see whether its reply varies.
        untouched = call.exchange.request == exchange.request and not (script.sample or script.fresh)
        self._diverged |= bool(edits)
        return (call, edits) if edits or is_earlier or untouched else None

    def _match(self, exchange: Exchange) -> FinishedCall | None:
        """Requests differ by a clock or an edit, and parallel ones come in any order."""
        calls = [call for call in self._unused if call.exchange.api is exchange.api]
        if same := next((call for call in calls if call.exchange.request == exchange.request), None):
            return same
        nearest = max(calls, key=lambda call: _likeness(call.exchange, exchange), default=None)
        if nearest is None or _likeness(nearest.exchange, exchange) >= _ALIKE:
            return nearest
        return None if self._diverged else calls[0]


def _likeness(a: Exchange, b: Exchange) -> float:
    return len(a.words & b.words) / max(1, len(a.words | b.words))
