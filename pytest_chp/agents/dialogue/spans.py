"""Writing a run's model calls down as evidence, steps and tool calls."""

from collections.abc import Iterator, Sequence

from pytest_chp.agents.dialogue import json_replies
from pytest_chp.agents.dialogue.reply_steps import Reading, find_steps
from pytest_chp.agents.dialogue.tape import Exchange, Take
from pytest_chp.agents.dialogue.thoughts import without_thoughts
from pytest_chp.agents.dialogue.tool_use import result_of, tool_uses
from pytest_chp.agents.recorder import Recorder
from pytest_chp.core.paths import Parts
from pytest_chp.core.plain import to_text
from pytest_chp.core.traces import Evidence

_GIVEN_ROLES = ("system", "developer", "user")


def finished_takes(exchanges: Sequence[Exchange], answer: str | None, reading: Reading) -> list[Take]:
    answered = [(exchange, exchange.reply) for exchange in exchanges if exchange.reply]
    takes, count = [], 0
    for exchange, reply in answered:
        last = answer is not None and exchange is answered[-1][0]
        steps = exchange.steps or find_steps(reply, reading, last, answer)
        takes.append(Take(exchange, reply, steps, count))
        count += len(steps.texts)
    return takes


def write_spans(
    recorder: Recorder,
    exchanges: Sequence[Exchange],
    takes: Sequence[Take],
    steps_from: Sequence[Parts],
    with_prompts: bool,
) -> None:
    by_exchange = {take.exchange: take for take in takes}
    seen = {span.text for span in recorder.spans if isinstance(span, Evidence)}
    written: set[str] = set()
    call_ids: set[str | None] = set()
    for position, exchange in enumerate(exchanges):
        for source, text in _given(exchange, call_ids) if with_prompts else ():
            if text not in seen and (rest := _without(written, text)) and rest not in seen:
                recorder.add_evidence(rest, source)
                seen |= {text, rest}
        if (take := by_exchange.get(exchange)) is None:
            continue
        _write_steps(recorder, take, is_last=exchange is exchanges[-1])
        written |= {text for text in (take.reply.said.strip(), *take.steps.texts) if text.count(" ") > 1}
        for use in tool_uses(take.reply):
            call_ids.add(use.call_id)
            if use in exchange.withheld:
                continue
            result = result_of(use, ((later.api, later.request) for later in exchanges[position + 1 :]))
            # Think tools often hand the thought back, which would make it its own evidence.
            echoes = any(_holds(to_text(result.value), thought.text) for thought in take.steps.thoughts)
            args = without_thoughts(use, steps_from).args
            recorder.add_tool_call(use.name, args, None if echoes else result.value, result.error)
    recorder.continued = {
        take.first_step + n for take in takes if take.steps.decides for n in range(take.steps.written_count)
    }


def _write_steps(recorder: Recorder, take: Take, is_last: bool) -> None:
    is_hidden = take.exchange.api.hides_thinking and take.reply.reasoning and take.steps.thinking.ranges
    for text in take.steps.texts[: take.steps.written_count]:
        (recorder.add_closing_step if is_hidden else recorder.add_step)(text)
    uses = tool_uses(take.reply)
    for thought in take.steps.thoughts:
        if is_last or recorder.desk.is_action(uses[thought.call].name):
            recorder.add_closing_step(thought.text)
        else:
            recorder.add_step(thought.text)


def _given(exchange: Exchange, call_ids: set[str | None]) -> Iterator[tuple[str, str]]:
    yield from ((role, text) for role, text in exchange.api.turns(exchange.request) if role in _GIVEN_ROLES)
    for slot in exchange.api.result_slots(exchange.request):
        if slot.call_id not in call_ids:
            yield "tool", slot.text


def _holds(text: str, passage: str) -> bool:
    return " " in passage and (passage in text or json_replies.escape(passage) in text)


def _without(written: set[str], text: str) -> str:
    """The model's own words, pasted into a later prompt, are no evidence for themselves."""
    for passage in sorted(written, key=lambda passage: (-len(passage), passage)):
        text = text.replace(passage, "").replace(json_replies.escape(passage), "")
    return text.strip()
