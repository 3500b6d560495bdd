"""The model that checks ask: the one that the user named, or else the run's own, for doubts only."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from pytest_chp.config.settings import Settings
from pytest_chp.core.choosing import Choice, as_question, is_quoted
from pytest_chp.core.errors import RunFailed, SetupError
from pytest_chp.core.questions import Judge, NoJudge, Question, UnusableReply
from pytest_chp.core.results import TaskResult
from pytest_chp.core.traces import Usage
from pytest_chp.models.client import ModelClient
from pytest_chp.models.gateway import Call, Gateway

T = TypeVar("T")

MOST_QUESTIONS = 24
"""That one task may put to the run's own model. A cap on the whole run would depend on the tasks' order."""
_MOST_REPLAYS = 100
_SAMPLES_APART = 1000

_WHICH = "Which option does `text` commit to?"
_KNOWN = (
    (Choice(_WHICH, "You asked for tea, but we have run out, so I will bring coffee.", ("tea", "coffee")), 1),
    (Choice(_WHICH, "Let us take the train. The bus would be too slow.", ("train", "bus")), 0),
)


async def ask(client: ModelClient, question: Question[T], usage: Usage, apart: bool = False) -> T:
    """Every question of ours to a model goes through here. Raises `RunFailed`."""
    messages = [
        {"role": "system", "content": question.instructions},
        {"role": "user", "content": json.dumps(question.material, ensure_ascii=False)},
    ]
    replays = 0
    while True:
        hits = usage.cache_hits
        reply = await client.consult(messages, usage, question.sample + replays * _SAMPLES_APART, apart)
        try:
            return question.read(reply)
        except UnusableReply:
            # Where a bad reply is an error, one from the cache must not make the error last.
            replays += 1
            if apart or usage.cache_hits == hits or replays > _MOST_REPLAYS:
                raise


class Judges:
    """Gives each task of a run its judge."""

    def __init__(self, settings: Settings, gateway: Gateway) -> None:
        self._settings = settings
        self._gateway = gateway
        named = settings.judge_model
        self._named = ModelClient.named(gateway, settings, named) if named else None
        self._trials: dict[tuple[str, str], asyncio.Task[bool]] = {}

    def for_task(self, result: TaskResult, last_call: object) -> Judge:
        """`last_call` is the clean run's last call of a model, if the gate saw one."""
        if self._settings.judge is None and (client := self._own_model(last_call)):
            return _OwnModel(client, result.judge_usage, self._trial)
        return _NamedJudge(self._named, result.usage) if self._named else NoJudge()

    def _own_model(self, last_call: object) -> ModelClient | None:
        if model := self._settings.model:
            try:
                return ModelClient.named(self._gateway, self._settings, model)
            except SetupError:
                return None  # An audit needs no key, and goes on without a judge.
        if isinstance(last_call, Call):
            return ModelClient.like(self._gateway, self._settings, last_call)
        return None

    def _trial(self, client: ModelClient, usage: Usage) -> asyncio.Task[bool]:
        if client.identity not in self._trials:
            self._trials[client.identity] = asyncio.create_task(_answers_known_questions(client, usage))
        return self._trials[client.identity]


@dataclass(frozen=True, slots=True)
class _NamedJudge:
    client: ModelClient
    usage: Usage
    is_named: bool = True

    async def ask(self, question: Question[T]) -> T | None:
        return await ask(self.client, question, self.usage)


@dataclass(slots=True)
class _OwnModel:
    client: ModelClient
    usage: Usage
    trial: Callable[[ModelClient, Usage], asyncio.Task[bool]]
    asked: int = 0
    is_named: bool = False

    async def ask(self, question: Question[T]) -> T | None:
        self.asked += 1
        # All tasks share the trial, so cancelling one of them must not cancel it.
        if self.asked > MOST_QUESTIONS or not await asyncio.shield(self.trial(self.client, self.usage)):
            return None
        return await _ask_or_abstain(self.client, question, self.usage)


async def _answers_known_questions(client: ModelClient, usage: Usage) -> bool:
    for choice, right in _KNOWN:
        chosen = await _ask_or_abstain(client, as_question(choice, choice.options), usage)
        if not (
            chosen and chosen.option == choice.options[right] and is_quoted(chosen.quotation, choice.text)
        ):
            return False
    return True


async def _ask_or_abstain(client: ModelClient, question: Question[T], usage: Usage) -> T | None:
    try:
        return await ask(client, question, usage, apart=True)
    except (RunFailed, SetupError):
        return None
