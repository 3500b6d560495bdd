"""Having a graph's own chat model go on from an edited reply.

These are generators that yield requests and are sent the results, so that sync and async graphs share them.
"""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, TypeVar

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.outputs import ChatResult

from pytest_chp.core.traces import Delivery
from pytest_chp.models.continuation import CONTINUE, PROBE_PREFIX, PROBE_QUESTION, continues_the_probe


@dataclass(frozen=True, slots=True)
class Request:
    messages: list[BaseMessage]
    options: dict[str, Any]

    def extended(self, *more: BaseMessage) -> "Request":
        return Request([*self.messages, *more], self.options)


T = TypeVar("T")
Exchange = Generator[Request, ChatResult, T]


def text_of(result: ChatResult) -> str:
    return str(result.generations[0].message.text)


class GraphContinuer:
    """One graph's. It asks each model once whether it goes on from a prefix."""

    def __init__(self) -> None:
        # By id, as models cannot be hashed. Holding the model keeps its id from being reused.
        self._honours_prefill: dict[int, tuple[BaseChatModel, bool]] = {}

    def go_on(
        self, model: BaseChatModel, request: Request, prefix: str
    ) -> Exchange[tuple[ChatResult, str, Delivery]]:
        """The model's result, the text that follows `prefix`, and how the prefix travelled."""
        if id(model) not in self._honours_prefill:
            self._honours_prefill[id(model)] = model, (yield from _probe())
        delivery, turns = Delivery.PREFILL, list[BaseMessage]([AIMessage(prefix)])
        if not self._honours_prefill[id(model)][1]:
            delivery, turns = Delivery.TURN, [*turns, HumanMessage(CONTINUE)]
        result = yield request.extended(*turns)
        text = text_of(result)
        if text.lstrip().startswith(prefix):
            echoed = Delivery.PREFILL_ECHOED if delivery is Delivery.PREFILL else delivery
            return result, text.lstrip().removeprefix(prefix), echoed
        return result, text if delivery is Delivery.PREFILL else f"\n{text}", delivery


def _probe() -> Exchange[bool]:
    try:
        result = yield Request([HumanMessage(PROBE_QUESTION), AIMessage(PROBE_PREFIX)], {})
    except Exception as error:
        # An outage says nothing about prefill, and must not be remembered as a refusal.
        if getattr(error, "status_code", 400) not in (400, 422) or "Connection" in type(error).__name__:
            raise
        return False
    return continues_the_probe(text_of(result))
