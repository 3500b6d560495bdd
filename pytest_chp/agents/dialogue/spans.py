"""Writing a run's model calls down as evidence, steps and tool calls."""

from collections.abc import Iterator, Sequence

from pytest_chp.agents.dialogue import json_replies
from pytest_chp.agents.dialogue.replay import Exchange, FinishedCall
from pytest_chp.agents.dialogue.reply_steps import Reading, find_steps, without_thoughts
from pytest_chp.agents.dialogue.tool_use import result_of, tool_uses
from pytest_chp.agents.recorder import Recorder
from pytest_chp.core.json_values import to_text
from pytest_chp.core.paths import Parts
from pytest_chp.core.traces import Evidence

_PROMPT_ROLES = ("system", "developer", "user")


def finished_calls(exchanges: Sequence[Exchange], answer: str | None, reading: Reading) -> list[FinishedCall]:
    answered = [(exchange, exchange.reply) for exchange in exchanges if exchange.reply]
    calls, count = [], 0
    for exchange, reply in answered:
        last = answer is not None and exchange is answered[-1][0]
        steps = exchange.steps or find_steps(reply, reading, last, answer)
        calls.append(FinishedCall(exchange, reply, steps, count))
        count += len(steps.texts)
    return calls


def write_spans(
    recorder: Recorder,
    exchanges: Sequence[Exchange],
    calls: Sequence[FinishedCall],
    steps_from: Sequence[Parts],
    with_prompts: bool,
) -> None:
    by_exchange = {call.exchange: call for call in calls}
    prompts = _PromptEvidence(recorder)
    for position, exchange in enumerate(exchanges):
        if with_prompts:
            prompts.record(exchange)
        if call := by_exchange.get(exchange):
            for ran in call.reply.provider_calls:
                recorder.add_provider_call(ran.name, ran.args, ran.result, ran.error)
            _write_steps(recorder, call, is_last=exchange is exchanges[-1])
            _write_tool_calls(recorder, call, exchanges[position + 1 :], steps_from)
            prompts.leave_out(call)
    recorder.continued = {
        call.first_step + n for call in calls if call.steps.decides for n in range(call.steps.written_count)
    }


def _write_steps(recorder: Recorder, call: FinishedCall, is_last: bool) -> None:
    is_hidden = call.exchange.api.shows_summary(call.reply) and call.steps.thinking.ranges
    for text in call.steps.texts[: call.steps.written_count]:
        (recorder.add_closing_step if is_hidden else recorder.add_step)(text)
    uses = tool_uses(call.reply)
    for thought in call.steps.thoughts:
        if is_last or recorder.tool_rules.is_action(uses[thought.call].name):
            recorder.add_closing_step(thought.text)
        else:
            recorder.add_step(thought.text)


def _write_tool_calls(
    recorder: Recorder, call: FinishedCall, later: Sequence[Exchange], steps_from: Sequence[Parts]
) -> None:
    # A call that the program approved is written down where the provider ran it.
    approved = {ran.id for exchange in later if exchange.reply for ran in exchange.reply.provider_calls}
    for use in tool_uses(call.reply):
        if use in call.exchange.withheld or use.call_id in approved:
            continue
        result = result_of(use, ((exchange.api, exchange.request) for exchange in later))
        # Think tools often hand the thought back, which would make it its own evidence.
        echoes = any(_holds(to_text(result.value), thought.text) for thought in call.steps.thoughts)
        args = without_thoughts(use, steps_from).args
        recorder.add_tool_call(use.name, args, None if echoes else result.value, result.error)


def _holds(text: str, passage: str) -> bool:
    return " " in passage and (passage in text or json_replies.escape(passage) in text)


class _PromptEvidence:
    """Records what a program told its model, each text once."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._seen = {span.text for span in recorder.spans if isinstance(span, Evidence)}
        self._models_words: set[str] = set()
        self._call_ids: set[str | None] = set()

    def record(self, exchange: Exchange) -> None:
        for source, text in self._texts(exchange):
            if text not in self._seen and (rest := self._new_part(text)) and rest not in self._seen:
                self._recorder.add_evidence(rest, source)
                self._seen |= {text, rest}

    def leave_out(self, call: FinishedCall) -> None:
        """The model's own words are no evidence for themselves, and its calls' results have their spans."""
        self._models_words |= {t for t in (call.reply.said.strip(), *call.steps.texts) if t.count(" ") > 1}
        self._call_ids |= {use.call_id for use in tool_uses(call.reply)}

    def _texts(self, exchange: Exchange) -> Iterator[tuple[str, str]]:
        api, request = exchange.api, exchange.request
        yield from ((role, text) for role, text in api.turns(request) if role in _PROMPT_ROLES)
        yield from (("tool", s.text) for s in api.result_slots(request) if s.call_id not in self._call_ids)

    def _new_part(self, text: str) -> str:
        for passage in sorted(self._models_words, key=lambda passage: (-len(passage), passage)):
            text = text.replace(passage, "").replace(json_replies.escape(passage), "")
        return text.strip()
