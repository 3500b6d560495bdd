"""The model calls of one run, and finding on a branch which of them a request repeats."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pytest_chp.agents.dialogue.reply_steps import ReplySteps
from pytest_chp.agents.dialogue.tool_use import ToolUse
from pytest_chp.core.reruns import Script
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

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", json.dumps(self.request, ensure_ascii=False)))


@dataclass(frozen=True, slots=True)
class Take:
    """A finished call."""

    exchange: Exchange
    reply: Reply
    steps: ReplySteps
    first_step: int


@dataclass(frozen=True, slots=True)
class Tape:
    takes: list[Take] = field(default_factory=list)
    tools: frozenset[str] = frozenset()
    """Those that the program was let run, on this run or on the ones that it branched from."""

    def summary_steps(self) -> set[int]:
        return {
            take.first_step + index
            for take in self.takes
            if take.steps.thinking.ranges
            for index in range(len(take.steps.thinking.ranges), take.steps.written_count)
        }


class Playback:
    """Says of each request whether it is answered from the tape, and with which edits."""

    def __init__(self, tape: Tape, script: Script) -> None:
        self._script = script
        self._unused = list(tape.takes) if script.edits else []
        self._diverged = False

    def cue(self, exchange: Exchange) -> tuple[Take, dict[int, str]] | None:
        take = self._match(exchange)
        if take is None:
            return None
        self._unused = [other for other in self._unused if other is not take]
        script, numbers = self._script, range(take.first_step, take.first_step + len(take.steps.texts))
        edits = {index - take.first_step: text for index, text in script.edits.items() if index in numbers}
        is_earlier = numbers.stop <= min(script.edits)
        # A later call that the edit did not reach is made again only to see whether its reply varies.
        untouched = take.exchange.request == exchange.request and not (script.sample or script.fresh)
        self._diverged |= bool(edits)
        return (take, edits) if edits or is_earlier or untouched else None

    def _match(self, exchange: Exchange) -> Take | None:
        """Requests differ by a clock or an edit, and parallel ones come in any order."""
        takes = [take for take in self._unused if take.exchange.api is exchange.api]
        if same := next((take for take in takes if take.exchange.request == exchange.request), None):
            return same
        nearest = max(takes, key=lambda take: _likeness(take.exchange, exchange), default=None)
        if nearest is None or _likeness(nearest.exchange, exchange) >= _ALIKE:
            return nearest
        return None if self._diverged else takes[0]


def _likeness(a: Exchange, b: Exchange) -> float:
    return len(a.words & b.words) / max(1, len(a.words | b.words))
