"""A golden with `user_turns`: the agent runs once a turn, on the messages so far, and leaves one trace.

Only the last turn's steps can be edited. An agent may rightly think again after the user has spoken, so a
flip in an earlier turn would prove nothing.
"""

import dataclasses
import json
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import Any, cast

from msgspec.structs import replace

from pytest_chp.agents.tool_rules import ToolRules
from pytest_chp.core.calls import show_calls
from pytest_chp.core.json_values import to_text
from pytest_chp.core.reruns import Recording, Script
from pytest_chp.core.setups import Setup
from pytest_chp.core.tasks import Task
from pytest_chp.core.traces import ANSWER_SPAN, Evidence, Span, Step, Trace, Turn, Usage
from pytest_chp.wire.api import content_text

Answer = Callable[[Task, Script, ToolRules], Awaitable[Recording]]

_DONE = "Done."
"""What later turns are told of an action that was held back, and that the golden has no result for."""


async def converse(
    answer: Answer,
    task: Task,
    later: Sequence[str],
    script: Script,
    rules: ToolRules,
    remembers: bool = False,
) -> Recording:
    """An agent that `remembers` is taken through the earlier turns on a flip too, on the same replies."""
    before = cast(list[Recording], script.base.tape) if script.base else []
    messages, turns = messages_so_far(task), list[Recording]()
    for number, said in enumerate([task.input, *later]):
        if number:
            messages = [*messages, *_messages_of(turns[-1].trace, number), {"role": "user", "content": said}]
        is_last = number == len(later)
        if script.edits and not (is_last or remembers):
            turns.append(_replayed(before[number], rules))
            continue
        base = before[min(number, len(before) - 1)] if before else None
        # Left as they are, the edits lie beyond an earlier turn's steps, and so all of it is replayed.
        offset = len(script.base.trace.steps) - len(base.trace.steps) if script.base and base else 0
        edits = {index - offset * is_last: text for index, text in script.edits.items()}
        asked = dataclasses.replace(task, input=said, messages=messages)
        turns.append(await answer(asked, dataclasses.replace(script, base=base, edits=edits), rules))
        if turns[-1].trace.failure:
            break
    return _joined(turns)


def messages_so_far(task: Task) -> list[dict[str, Any]]:
    asked = [content_text(m.get("content")).strip() for m in task.messages if m["role"] == "user"]
    return task.messages + [{"role": "user", "content": task.input}] * (task.input.strip() not in asked)


def _messages_of(trace: Trace, number: int) -> Iterator[dict[str, Any]]:
    for call in trace.tool_calls:
        id = f"call_{number}_{call.id.replace('-', '_')}"
        function = {"name": call.name, "arguments": json.dumps(call.args, ensure_ascii=False)}
        calls = [{"id": id, "type": "function", "function": function}]
        yield {"role": "assistant", "content": None, "tool_calls": calls}
        result = call.error or (_DONE if call.result is None else to_text(call.result))
        yield {"role": "tool", "tool_call_id": id, "content": result}
    yield {"role": "assistant", "content": trace.whole_reply or _DONE}


def _replayed(turn: Recording, rules: ToolRules) -> Recording:
    for call in turn.trace.tool_calls:
        # A golden's results for one call are used up in their order.
        rules.canned_result(call.name, call.args)
    return dataclasses.replace(turn, trace=replace(turn.trace, usage=Usage(), seconds=0.0))


def _joined(turns: list[Recording]) -> Recording:
    spans, ends, usage = _Spans(), list[Turn](), Usage()
    replies: list[tuple[str, str]] = []
    # What is said after the deed is small talk, which no flip would move.
    decides = bool(turns[-1].trace.actions) or not any(turn.trace.actions for turn in turns)
    for turn in turns:
        trace, is_last, first_step = turn.trace, turn is turns[-1], spans.counts["step"]
        ids = spans.add_turn(trace, is_last, editable=is_last and decides)
        replies += [(ids.get(id, ANSWER_SPAN), said) for id, said in turn.replies]
        usage.add(trace.usage)
        if not is_last:
            ends.append(Turn(len(spans.all), trace.answer, trace.reply, trace.ended_by_action))
    last = turns[-1]
    seconds = round(sum(turn.trace.seconds for turn in turns), 4)
    whole = replace(last.trace, spans=spans.all, usage=usage, seconds=seconds, turns=ends)
    if whole.ended_by_action:
        whole.answer = show_calls(whole.actions)
    packets = (packet for turn in turns for packet in turn.packets)
    steps = range(len(last.trace.steps))
    return dataclasses.replace(
        last,
        trace=whole,
        tape=turns,
        continued={first_step + index for index in steps if index in last.continued},
        summary={first_step + index for index in steps if index in last.summary},
        packets=tuple(dataclasses.replace(p, id=f"packet-{n}") for n, p in enumerate(packets, 1)),
        replies=tuple(replies),
        setup=_setup_of(turns),
        requests=[request for turn in turns for request in turn.requests],
    )


def _setup_of(turns: list[Recording]) -> Setup | None:
    setups = [turn.setup for turn in turns if turn.setup]
    prompts = dict.fromkeys(prompt for setup in setups for prompt in setup.prompts)
    fields = {name: values for setup in setups for name, values in setup.fields.items()}
    return Setup(list(prompts), fields) if setups else None


class _Spans:
    """Those of all the turns, numbered through."""

    def __init__(self) -> None:
        self.all: list[Span] = []
        self.counts: Counter[str] = Counter()
        self._read: set[str] = set()

    def add_turn(self, trace: Trace, is_last: bool, editable: bool) -> dict[str, str]:
        """Returns the new id of each span. An earlier turn's answer becomes a step, and is audited as one."""
        is_first, ids = not self.all, {}
        for span in trace.spans:
            if isinstance(span, Evidence):
                is_result = (span.source or "").partition(".")[0] in ("tool", "tools")
                if span.text in self._read or (is_result and not is_first):
                    continue
                self._read.add(span.text)
            frozen = isinstance(span, Step) and not editable
            ids[span.id] = self._add(replace(span, editable=False) if frozen else span)
        if not (is_last or trace.ended_by_action):
            ids[ANSWER_SPAN] = self._add(Step("step-0", trace.answer or "", editable=False))
        return ids

    def _add(self, span: Span) -> str:
        kind = span.id.partition("-")[0]
        self.counts[kind] += 1
        self.all.append(replace(span, id=f"{kind}-{self.counts[kind]}"))
        return self.all[-1].id
