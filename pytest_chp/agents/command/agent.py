"""Any program as the agent."""

import json
from typing import Any

from pytest_chp.agents.command.output import read_answer, read_reply
from pytest_chp.agents.command.process import Exit, run_program
from pytest_chp.agents.command.proxy import Proxy
from pytest_chp.agents.command.upstream import Upstream, program_environment
from pytest_chp.agents.dialogue import json_replies
from pytest_chp.agents.dialogue.reply_steps import Reading
from pytest_chp.agents.dialogue.session import Session
from pytest_chp.agents.recorder import Recorder
from pytest_chp.config.settings import CommandSpec, Settings
from pytest_chp.core.errors import RunFailed, SetupError
from pytest_chp.core.json_values import to_plain
from pytest_chp.core.reruns import Script
from pytest_chp.core.tasks import Task
from pytest_chp.models.continuation import Continuer
from pytest_chp.models.gateway import Gateway


class CommandAgent:
    def __init__(self, command: CommandSpec, gateway: Gateway, settings: Settings) -> None:
        self._command = command
        self._gateway = gateway
        self._settings = settings
        self._reading = Reading(settings.steps_from)
        self._continuer = Continuer(gateway)
        self._proxy = Proxy(Upstream(settings))

    async def run(self, task: Task, recorder: Recorder) -> str:
        session = Session(recorder, self._gateway, self._continuer, self._reading, has_program=True)
        answer = None
        try:
            async with self._proxy.serving(session) as url:
                stdin = json.dumps(task_as_json(task)).encode() + b"\n"
                environment = program_environment(url, self._settings)
                ended = await run_program(self._command, stdin, environment, session.over)
            if session.error:
                raise session.error
            if not session.over.is_set():
                answer = answer_printed(ended, task, session, recorder)
        except SetupError as error:
            recorder.fatal = error
        finally:
            session.record(answer)
        return answer or ""

    async def aclose(self) -> None:
        await self._proxy.aclose()


def task_as_json(task: Task) -> dict[str, Any]:
    evidence = [{"id": document.id, "text": document.text} for document in task.evidence]
    return {**to_plain(task), "evidence": evidence}


def answer_printed(ended: Exit, task: Task, session: Session, recorder: Recorder) -> str:
    edits = recorder.script.edits.values()
    answer = read_answer(ended, session.last_said, task.choices, session.said_after_edit, edits)
    _refuse_echo(answer, recorder.script)
    recorder.reply = read_reply(ended, session.last_said)
    return answer


def _refuse_echo(answer: str, script: Script) -> None:
    """An answer that differs because it quotes the edit has not been moved by it."""
    quotes_edit = any(" " in text and text.rstrip(".") in answer for text in script.edits.values())
    if quotes_edit and json_replies.parsed(answer) is None:
        raise RunFailed(
            "the program's answer repeats the edited step, so it does not show what was decided",
            "Have the program print its decision alone on the last line.",
        )
