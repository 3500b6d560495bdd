"""`ask()` for the library's functions, which are called outside a run and are not coroutines."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from pytest_chp.config.load import load_settings
from pytest_chp.config.settings import Flags
from pytest_chp.core.questions import Chat, Question
from pytest_chp.core.traces import Usage
from pytest_chp.models.client import ModelClient
from pytest_chp.models.gateway import Gateway
from pytest_chp.models.judge import ask

T = TypeVar("T")


def ask_chat(chat: Chat, question: Question[T]) -> T:
    """Raises `UnusableReply`, and whatever `chat` does."""
    # Nothing in it waits, so it needs no event loop, and `chat` is free to start one of its own.
    try:
        ask(_ChatFunction(chat), question, Usage()).send(None)
    except StopIteration as done:
        answer: T = done.value
    return answer


@dataclass(frozen=True, slots=True)
class _ChatFunction:
    chat: Chat

    async def consult(self, messages: list[dict[str, str]], usage: Usage, sample: int, apart: bool) -> str:
        return self.chat(list(messages))


class ProjectModels:
    """Models by name, under the config of the working directory. They share the server of `first`."""

    def __init__(self, first: str, base_url: str | None) -> None:
        cwd = Path.cwd()
        settings = load_settings(Flags(model=first, base_url=base_url), cwd, cwd)
        # Whoever repeats a step wants a new reply.
        self._settings = replace(settings, cache=False)

    def ask(self, model: str, question: Question[T]) -> T:
        """Raises `RunFailed`."""
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:
            with ThreadPoolExecutor(1) as thread:
                return thread.submit(self.ask, model, question).result()
        return asyncio.run(self._ask(model, question))

    async def _ask(self, model: str, question: Question[T]) -> T:
        gateway = Gateway(self._settings)
        try:
            return await ask(ModelClient.named(gateway, self._settings, model), question, Usage())
        finally:
            await gateway.aclose()
