"""Having a model go on from a text that it did not write."""

from collections.abc import Sequence

from pytest_chp.core.traces import Delivery, Usage
from pytest_chp.models.client import Message, ModelClient, Reply, RequestRefused

CONTINUE = "Continue from exactly where you stopped, without repeating yourself, and finish as instructed."


class Continuer:
    def __init__(self, client: ModelClient) -> None:
        self._client = client
        self._refuses_prefill = False

    async def go_on(
        self, messages: Sequence[Message], prefix: str, original: str, usage: Usage, sample: int
    ) -> tuple[Reply, Delivery]:
        """What the model writes after `prefix`, and how the prefix reached it."""
        prefilled = [*messages, {"role": "assistant", "content": prefix}]
        if not self._refuses_prefill:
            try:
                reply = await self._client.chat(prefilled, usage, sample)
            except RequestRefused:
                self._refuses_prefill = True
            else:
                if reply.text.lstrip().startswith(prefix):
                    return Reply(reply.text.lstrip()[len(prefix) :]), Delivery.PREFILL_ECHOED
                return reply, Delivery.PREFILL
        reply = await self._client.chat([*prefilled, {"role": "user", "content": CONTINUE}], usage, sample)
        return Reply("\n" + reply.text), Delivery.TURN
