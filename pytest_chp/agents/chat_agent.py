"""A chat model as the agent."""

import json

from pytest_chp.agents.recorder import Recorder
from pytest_chp.agents.written_reasoning import ANSWER_LABEL, WrittenReasoning, split_reply
from pytest_chp.config.settings import Settings
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.tasks import Task
from pytest_chp.models.client import ModelClient
from pytest_chp.models.continuation import Continuer
from pytest_chp.models.wires import Message

INSTRUCTION = f"Reason step by step, one step per line. End with a line of the form `{ANSWER_LABEL} ...`."


class ChatAgent:
    def __init__(self, client: ModelClient, settings: Settings) -> None:
        self._system = settings.system
        self._client = client
        self._continuer = Continuer(self._client.gateway)

    async def run(self, task: Task, recorder: Recorder) -> str:
        script, meter = recorder.script, recorder.meter
        call = self._client.call(_prompt(task, task.system or self._system), meter)
        for document in task.evidence:
            recorder.add_evidence(document.text, document.id)
        if script.base and script.edits:
            original = script.base.tape
            assert isinstance(original, WrittenReasoning)
            written = original.cut_after(script.edits)
            label = f"\n{ANSWER_LABEL}" if script.answer_now else ""
            more = await self._continuer.go_on(call, (written.text + label).strip(), original.text, meter)
            recorder.delivery = more.delivery
            text = more.text if ANSWER_LABEL in more.text else label + more.text
        else:
            written = WrittenReasoning()
            text = (await self._client.gateway.send(call, meter)).written
        reasoning, answer = split_reply(text)
        recorder.tape = written = written.extended(reasoning)
        recorder.continued = range(len(written.ranges))
        for step in written.steps:
            recorder.add_step(step)
        if not answer or answer == ANSWER_LABEL:
            raise RunFailed("the model's reply has no answer", f"Prompt it to end with `{ANSWER_LABEL} ...`.")
        return answer

    async def aclose(self) -> None:
        """The gateway holds all that needs closing."""


def _prompt(task: Task, system: str | None) -> list[Message]:
    parts = [f"Document {document.id}:\n{document.text}" for document in task.evidence]
    if task.facts:
        parts.append(f"Facts: {json.dumps(task.facts, ensure_ascii=False)}")
    parts.append(task.input)
    if task.choices:
        parts.append(f"Choose one of: {', '.join(task.choices)}.")
    return [
        {"role": "system", "content": f"{system}\n\n{INSTRUCTION}" if system else INSTRUCTION},
        {"role": "user", "content": "\n\n".join(parts)},
    ]
