"""The reasoning of one run of a graph: recorded as steps, and on a branch replayed and edited."""

import asyncio
import threading
from dataclasses import dataclass
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from pytest_chp.agents.answers import ANSWER_LABEL
from pytest_chp.agents.dialogue.json_replies import unfenced
from pytest_chp.agents.langgraph.continuing import Exchange, GraphContinuer, Request, text_of
from pytest_chp.agents.langgraph.setups import outgoing
from pytest_chp.agents.python.run import Run
from pytest_chp.agents.written_reasoning import WrittenReasoning
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.json_values import to_plain
from pytest_chp.core.paths import opened
from pytest_chp.core.traces import Step
from pytest_chp.text.answers.final_answer import final_answer


@dataclass(frozen=True, slots=True)
class _Reply:
    node: str | None
    result: ChatResult


class Transcript:
    def __init__(self, run: Run, continuer: GraphContinuer) -> None:
        self.run = run
        self._continuer = continuer
        # Steps are known by their position, so a run's model calls take turns.
        self.turn, self.async_turn = threading.Lock(), asyncio.Lock()
        self._recorder = recorder = run._recorder
        self.edits = recorder.script.edits
        self._last_edit = max(self.edits, default=-1)
        history = run._history
        self._earlier: list[_Reply] = history.base.model_replies if history.base else []
        self._replies: list[_Reply] = []
        history.model_replies = self._replies
        self._continued = recorder.continued = set[int]()
        self._known: set[str] = set()

    def note_known(self, text: str) -> str:
        self._known.add(text.strip())
        return text

    def node_step(self, node: str, text: str) -> str:
        """A text that a node only hands on, from the state or from a model, is not a second step."""
        if text.strip() in self._known or any(_quotes(text, reply) for reply in self._replies):
            return text
        return self.note_known(self.run.step(text, node))

    def reply(
        self, model: BaseChatModel, messages: list[BaseMessage], options: dict[str, Any]
    ) -> Exchange[ChatResult]:
        self._recorder.require_running()
        request = outgoing(self._recorder, model, Request(messages, options))
        node = getattr(options.get("run_manager"), "metadata", {}).get("langgraph_node")
        result = self._replayed(node) or (yield request)
        reasoning, rest = _divide(text_of(result))
        written = WrittenReasoning().extended(reasoning)
        first = self._recorder.step_count
        edits = {index - first: text for index, text in self.edits.items() if index >= first}
        delivery = None
        if edits and max(edits) < len(written.steps) and self._goes_on(result, written, rest, max(edits)):
            written = written.cut_after(edits)
            label = f"\n{ANSWER_LABEL}" if self._recorder.script.answer_now and ANSWER_LABEL in rest else ""
            if prefix := (written.text + label).strip():
                result, more, delivery = yield from self._continuer.go_on(model, request, prefix)
            else:
                more = text_of(result := (yield request))
            reasoning, rest = _divide(more if ANSWER_LABEL in more else label + more)
            written = written.extended(reasoning)
        text = self._record(written, node) + rest
        self._recorder.delivery = delivery or self._recorder.delivery
        changes = self._ask(getattr(result.generations[0].message, "tool_calls", []))
        if text != text_of(result):
            changes["content"] = text.strip()
        if changes:
            message = result.generations[0].message.model_copy(update=changes)
            result = ChatResult(generations=[ChatGeneration(message=message)], llm_output=result.llm_output)
        self._replies.append(_Reply(node, result.model_copy(deep=True)))
        return result

    def note_reply(self, text: str) -> None:
        self._recorder.reply = text

    def close(self, answer: object) -> None:
        """Only now is it known whether the last sentence was the answer. If so it is no step."""
        steps = [span for span in self._recorder.spans if isinstance(span, Step)]
        index = len(steps) - 1
        if index not in self._continued or steps[-1].text.strip() != str(answer).strip():
            return
        if index in self.edits:
            fix = f"Prompt it to end with `{ANSWER_LABEL} ...`."
            raise RunFailed("the model gave no answer after the edited step", fix)
        self._recorder.spans.remove(steps[-1])

    def _ask(self, calls: list[dict[str, Any]]) -> dict[str, Any]:
        """A thought is edited in the model's own message, which is where the model reads it again."""
        edited: list[dict[str, Any]] = [
            call | {"args": self.run._with_steps(call["name"], call["args"])} for call in calls
        ]
        self._recorder.asked = [(call["name"], to_plain(call["args"])) for call in edited]
        return {"tool_calls": edited} if edited != calls else {}

    def _replayed(self, node: str | None) -> ChatResult | None:
        if self._recorder.step_count > self._last_edit:
            return None
        position = len(self._replies)
        if position < len(self._earlier) and self._earlier[position].node == node:
            return self._earlier[position].result.model_copy(deep=True)
        if self._recorder.delivery is None:
            fix = "Have the graph take the same path whenever its models and tools say the same."
            raise RunFailed(f"the graph left the clean run's path at {node}, before the edited step", fix)
        return None

    def _goes_on(self, result: ChatResult, written: WrittenReasoning, rest: str, edited: int) -> bool:
        """Whether anything of this reply comes after the edited step, or no later reply decides."""
        calls = getattr(result.generations[0].message, "tool_calls", None)
        is_last = len(self._replies) + 1 >= len(self._earlier)
        return bool(calls or rest or is_last or edited < len(written.steps) - 1)

    def _record(self, written: WrittenReasoning, node: str | None) -> str:
        """Returns the text with each sentence as `run.step` gave it back."""
        text, position = "", 0
        for start, end in written.ranges:
            self._continued.add(self._recorder.step_count)
            text += written.text[position:start] + self.run.step(written.text[start:end], node)
            position = end
        return text + written.text[position:]


def is_json(text: str) -> bool:
    return isinstance(opened(unfenced(text)), dict | list)


def _divide(reply: str) -> tuple[str, str]:
    """The reasoning, and what follows it. An edit would break structured output, so that has none."""
    if is_json(reply):
        return "", reply
    stated = final_answer(reply)
    return (reply[: stated.start], reply[stated.start :]) if stated else (reply, "")


def _quotes(text: str, reply: _Reply) -> bool:
    said = text_of(reply.result)
    return not is_json(said) and text.strip() in said
