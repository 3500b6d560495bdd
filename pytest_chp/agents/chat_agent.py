"""A chat model as the agent."""

import json
from dataclasses import dataclass, replace

from pytest_chp.agents.answers import ANSWER_LABEL, answer_of
from pytest_chp.agents.dialogue import json_replies
from pytest_chp.agents.dialogue.reply_steps import Reading
from pytest_chp.agents.dialogue.session import Session
from pytest_chp.agents.recorder import Recorder
from pytest_chp.config.settings import Settings
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.tasks import Task
from pytest_chp.models.client import ModelClient
from pytest_chp.models.continuation import Continuer
from pytest_chp.models.server_errors import ReasoningRefused, RequestRefused, needs_responses
from pytest_chp.wire import OPENAI_CHAT, OPENAI_RESPONSES
from pytest_chp.wire.api import content_text
from pytest_chp.wire.messages import Message, Reply

_ANSWER_ONLY = f"End with a line of the form `{ANSWER_LABEL} ...`."
INSTRUCTION = f"Reason step by step, one step per line. {_ANSWER_ONLY}"


@dataclass(frozen=True, slots=True)
class _Manner:
    """How a model is asked."""

    client: ModelClient
    instruction: str = INSTRUCTION

    def after(self, error: RunFailed) -> "_Manner":
        """Another, if the refusal says which will do."""
        if isinstance(error, ReasoningRefused):
            return replace(self, instruction=_ANSWER_ONLY)
        if self.client.api is OPENAI_CHAT and needs_responses(error.failure.message):
            return replace(self, client=replace(self.client, api=OPENAI_RESPONSES))
        return self


class ChatAgent:
    def __init__(self, client: ModelClient, settings: Settings) -> None:
        self._system = settings.system
        self._steps_from = settings.steps_from
        self._client = client
        self._continuer = Continuer(self._client.gateway)
        # By task, so that the requests, and with them a recording, do not depend on the tasks' order.
        self._manners: dict[str, _Manner] = {}

    async def run(self, task: Task, recorder: Recorder) -> str:
        reading = Reading(self._steps_from, converses=bool(task.messages and not task.choices))
        for document in task.evidence:
            recorder.add_evidence(document.text, document.id)
        session = Session(recorder, self._client.gateway, self._continuer, reading, has_program=False)
        answer = None
        try:
            if reply := await self._ask(session, task, recorder, reading):
                answer = _answer(reply.said, session.said_after_edit, reading)
        finally:
            recorder.reply = session.last_said.strip()
            session.record(answer)
        if answer in ("", ANSWER_LABEL):
            raise RunFailed("the model's reply has no answer", f"Prompt it to end with `{ANSWER_LABEL} ...`.")
        return answer or ""

    async def _ask(self, session: Session, task: Task, recorder: Recorder, reading: Reading) -> Reply | None:
        while True:
            manner = self._manners.get(task.id) or _Manner(self._client)
            prompt = _prompt(
                task, task.system or self._system, None if reading.converses else manner.instruction
            )
            try:
                return await session.answer(
                    manner.client.call(prompt, recorder.meter, recorder.tool_rules.schemas)
                )
            except (ReasoningRefused, RequestRefused) as error:
                # A branch must be asked as the run that it is compared with.
                if recorder.script.base or session.last_said or (other := manner.after(error)) == manner:
                    raise
                self._manners[task.id] = other

    async def aclose(self) -> None:
        """The gateway holds all that needs closing."""


def _answer(said: str, after_edit: str, reading: Reading) -> str:
    if json_replies.parsed(said) is not None:
        return said.strip()
    # An edited step is never part of the answer, or it would seem to have moved it.
    return after_edit.strip() if reading.converses else answer_of(after_edit)


def _prompt(task: Task, system: str | None, instruction: str | None) -> list[Message]:
    """The reasoning is asked for last: a small model that ends on the choices answers with no steps."""
    given = [f"Document {document.id}:\n{document.text}" for document in task.evidence]
    if task.facts:
        given.append(f"Facts: {json.dumps(task.facts, ensure_ascii=False)}")
    choices = [f"Choose one of: {', '.join(task.choices)}."] if task.choices else []
    if not task.messages:
        return [*_message("system", system), *_message("user", *given, task.input, *choices, instruction)]
    # A conversation ends where its golden ends it, so all else goes before it.
    asked = [content_text(message.get("content")) for message in task.messages if message["role"] == "user"]
    return [
        *_message("system", system, *given, *choices, instruction),
        *task.messages,
        *_message("user", None if task.input.strip() in map(str.strip, asked) else task.input),
    ]


def _message(role: str, *parts: str | None) -> list[Message]:
    return [{"role": role, "content": "\n\n".join(filter(None, parts))}] if any(parts) else []
