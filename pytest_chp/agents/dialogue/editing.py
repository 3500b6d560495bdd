"""Making the reply that stands in for the one that a branch edits."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from pytest_chp.agents.answers import ANSWER_LABEL, split_reply
from pytest_chp.agents.dialogue import json_replies
from pytest_chp.agents.dialogue.reply_steps import (
    Reading,
    ReplySteps,
    decision_start,
    find_steps,
    thoughts_in,
)
from pytest_chp.agents.dialogue.tool_use import tool_uses
from pytest_chp.agents.recorder import Recorder
from pytest_chp.agents.written_reasoning import WrittenReasoning
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.json_values import quote
from pytest_chp.core.paths import with_value
from pytest_chp.core.traces import Delivery
from pytest_chp.models.continuation import Continuation, Continuer
from pytest_chp.models.gateway import Call
from pytest_chp.text.sentences import split_sentences
from pytest_chp.wire import FORMAT_PARAMS
from pytest_chp.wire.messages import Json, Reply

# APIs and frameworks take an empty message for a fault.
_NOTHING = "..."
_DECISION_LABEL = re.compile(r"[^\n:]{1,30}:[*_]*|<\w+>")


@dataclass(frozen=True, slots=True)
class Edited:
    reply: Reply
    steps: ReplySteps
    delivery: Delivery


@dataclass(frozen=True, slots=True)
class Editor:
    call: Call
    original: Reply
    steps: ReplySteps
    reading: Reading
    continuer: Continuer
    recorder: Recorder

    @property
    def answer_now(self) -> bool:
        return self.recorder.script.answer_now

    async def apply(self, edits: Mapping[int, str]) -> Edited:
        """`edits` are by index within this reply."""
        written = self.steps.written_count
        if min(edits) >= written:
            return self._rethink({index - written: text for index, text in edits.items()})
        # The calls came of the text, so the model makes them anew.
        edited = await self._rewrite({index: text for index, text in edits.items() if index < written})
        thoughts = thoughts_in(edited.reply, self.reading.steps_from)
        return replace(edited, steps=replace(edited.steps, thoughts=thoughts))

    def _rethink(self, edits: Mapping[int, str]) -> Edited:
        """Edits steps inside tool calls. The model reads them when the calls come back to it."""
        uses, thoughts = tool_uses(self.original), list(self.steps.thoughts)
        changes: dict[int, Json | None] = {}
        for index, text in edits.items():
            thought = thoughts[index] = replace(thoughts[index], text=text)
            use = uses[thought.call]
            changes[thought.call] = with_value(changes.get(thought.call, use.args), thought.path, text)
        # Later calls of this reply came of the unedited thought.
        last = max(changes)
        dropped = dict.fromkeys(range(last + 1, len(uses)))
        reply = self.call.api.with_arguments(self.original, changes | dropped)
        kept = tuple(thought for thought in thoughts if thought.call <= last)
        return Edited(reply, replace(self.steps, thoughts=kept), Delivery.STEP)

    async def _rewrite(self, edits: Mapping[int, str]) -> Edited:
        thoughts = len(self.steps.thinking.ranges)
        if in_thinking := {index: text for index, text in edits.items() if index < thoughts}:
            # The text came of the thinking, so all of it is written anew.
            return await self._think_on(self.steps.thinking.with_steps(in_thinking).up_to(max(in_thinking)))
        encode = json_replies.escape if self.steps.is_json else str
        said = self.steps.said.with_steps({index - thoughts: encode(text) for index, text in edits.items()})
        if not self.steps.decides:
            reply = self._reply(said.text if said.text.strip() else _NOTHING, self.original)
            return Edited(reply, replace(self.steps, said=said), Delivery.STEP)
        prefix = said.up_to(max(edits) - thoughts)
        text, more = await (self._json_after if self.steps.is_json else self._text_after)(prefix.text)
        reply = self._reply(text, more.reply)
        said = _joined(prefix, text, find_steps(reply, self.reading, last=True).said)
        return Edited(reply, replace(self.steps, said=said, edited_up_to=len(prefix.text)), more.delivery)

    async def _text_after(self, prefix: str) -> tuple[str, Continuation]:
        label = self._label()
        more = await self._go_on(self.call, prefix + (label or self._nudge(prefix)), self.original.said)
        rest = _visible(more)
        if label and label.strip() not in rest:
            rest = label + rest
        return (prefix + rest if prefix else rest.lstrip()), more

    async def _json_after(self, prefix: str) -> tuple[str, Continuation]:
        prefix += '"' if self.answer_now else ""
        more = await self._go_on(self.call, prefix, self.original.said)
        formats = FORMAT_PARAMS.union(self.call.api.format_params)
        free = {name: value for name, value in self.call.request.items() if name not in formats}
        began_anew = more.delivery is not Delivery.TURN and json_replies.parsed(_visible(more)) is not None
        if began_anew and free != self.call.request:
            # A server that enforces a format starts it from the top, whatever the prefix.
            more = await self._go_on(replace(self.call, request=free), prefix, self.original.said)
        if (text := json_replies.completed(prefix, _visible(more))) is None:
            raise RunFailed(
                f"the model did not finish the edited reply as valid JSON: {quote(more.text)}",
                "Use a model that continues a prefix, or have it reason and decide in separate calls.",
            )
        return text, more

    async def _think_on(self, prefix: WrittenReasoning) -> Edited:
        label = self._label()
        lead = prefix.text + (label or self._nudge(prefix.text))
        more = await self._go_on(self.call, lead, self.original.written)
        text = _visible(more)
        thinking = prefix.text + ("\n" + more.reply.thinking).rstrip()
        if label and label.strip() not in text:
            text = label + text
        # The model had to think on aloud, but the program expects no more than it got the first time.
        start = self._start_of_expected(text, more.reply)
        thinking, text = thinking + text[:start].rstrip(), text[start:].lstrip()
        reply = self._reply(text, more.reply, thinking)
        found = find_steps(reply, self.reading, last=True)
        thought = _joined(prefix, thinking, WrittenReasoning().extended(thinking))
        return Edited(reply, replace(found, thinking=thought), more.delivery)

    def _start_of_expected(self, text: str, ending: Reply) -> int:
        if self.steps.is_json:
            starts = (found.start() for found in re.finditer(r"```|[{\[]", text))
            return next((start for start in starts if json_replies.parsed(text[start:]) is not None), 0)
        if self.steps.said.ranges:
            return 0
        if self.reading.converses and not ending.tool_requests:
            # Unless the model kept its thinking apart, only the length of the first reply tells them apart.
            sentences = split_sentences(text)[-max(1, len(split_sentences(self.original.said))) :]
            return sentences[0].start if sentences and not ending.thinking else 0
        if (start := decision_start(text)) is not None:
            return start
        return len(text if ending.tool_requests else split_reply(text)[0])

    async def _go_on(self, call: Call, prefix: str, original: str) -> Continuation:
        return await self.continuer.go_on(call, prefix.lstrip(), original, self.recorder.meter)

    def _label(self) -> str:
        """The words with which this reply came to its decision, if it must do so at once."""
        start = decision_start(self.original.said) if self.answer_now and not self.steps.is_json else None
        found = None if start is None else _DECISION_LABEL.match(self.original.said, start)
        return f"\n{found[0].strip()}" if found else ""

    def _nudge(self, prefix: str) -> str:
        """Stands in for a label. Only the model sees it."""
        if self.answer_now and not (
            self.original.tool_requests or self.steps.is_json or self.reading.converses
        ):
            return f"\n{ANSWER_LABEL}"
        return "" if prefix.strip() else _NOTHING

    def _reply(self, said: str, ending: Reply, thinking: str | None = None) -> Reply:
        original = self.original
        tagged = original.text.removesuffix(original.said)
        if thinking is not None:
            tagged = tagged.replace(original.thinking, thinking, 1)
        reasoning = thinking if original.reasoning else None
        return self.call.api.rewritten(original, tagged + said, ending.body, reasoning)


def _visible(more: Continuation) -> str:
    """What follows the prefix, without any fresh thinking."""
    reply = more.reply
    return "\n" + reply.said if reply.thinking and more.text.endswith(reply.written) else more.text


def _joined(prefix: WrittenReasoning, text: str, found: WrittenReasoning) -> WrittenReasoning:
    """The prefix keeps its steps and their numbers, however its sentences would now be split."""
    later = tuple(span for span in found.ranges if span[0] >= len(prefix.text))
    return WrittenReasoning(text, prefix.ranges + later)
