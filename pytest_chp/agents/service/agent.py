"""One run of a service."""

import asyncio
import secrets
import time
import uuid
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from functools import partial

from pytest_chp.agents.command.agent import answer_printed
from pytest_chp.agents.command.process import Exit
from pytest_chp.agents.command.proxy import Proxy
from pytest_chp.agents.command.upstream import Upstream
from pytest_chp.agents.dialogue import json_replies
from pytest_chp.agents.dialogue.reply_steps import Reading
from pytest_chp.agents.dialogue.session import Session
from pytest_chp.agents.execution import Agent, RunDisplaced
from pytest_chp.agents.python.run import with_steps
from pytest_chp.agents.recorder import Recorder
from pytest_chp.agents.service.copies import Copies, Copy
from pytest_chp.agents.service.posting import (
    Poster,
    PostUnread,
    ServiceGone,
    ServiceUnavailable,
    ServiceUnfit,
)
from pytest_chp.config.settings import ServiceSpec, Settings
from pytest_chp.core.decisions import json_in
from pytest_chp.core.errors import RunFailed, SetupError
from pytest_chp.core.tasks import Task
from pytest_chp.core.traces import FailureKind
from pytest_chp.models.continuation import Continuer
from pytest_chp.models.gateway import Gateway

_WIND_DOWN_S = 5
_WARM_UP_POLL_S = 0.25

Post = Callable[[str, dict[str, str]], Awaitable[str]]
"""Sends one turn to a URL, with some more headers."""


class ServiceAgent:
    """What all the runs share."""

    def __init__(self, spec: ServiceSpec, gateway: Gateway, settings: Settings) -> None:
        self.spec, self.gateway, self.settings = spec, gateway, settings
        self.continuer = Continuer(gateway)
        self.poster = Poster(spec, settings)
        self._proxy = Proxy(Upstream(settings))
        self.copies = Copies(spec.serve, spec.url, self._proxy, settings) if spec.serve else None
        self.has_answered = self.calls_a_model = False

    async def run(self, task: Task, recorder: Recorder) -> str:
        async with aclosing(_Visit(self)) as visit:
            return await visit.run(task, recorder)

    def open_conversation(self) -> Agent | None:
        return _Visit(self) if self.poster.names_a_session else None

    async def aclose(self) -> None:
        if self.copies:
            await self.copies.aclose()
        await self.poster.aclose()
        await self._proxy.aclose()


class _Visit:
    """The posts under one session id. All go to one copy, which may hold the session in its memory."""

    def __init__(self, service: ServiceAgent) -> None:
        self._service = service
        self._session_id = str(uuid.uuid4())
        self._trace_id = secrets.token_hex(16)
        self._copy: Copy | None = None
        self._last_turn: Session | None = None

    async def run(self, task: Task, recorder: Recorder) -> str:
        service, earlier = self._service, self._last_turn
        poster, reading = service.poster, Reading(service.settings.steps_from)
        session = self._last_turn = Session(
            recorder, service.gateway, service.continuer, reading, has_program=True
        )
        if earlier and not poster.sends_history:
            session.go_on_from(earlier)
        body = poster.body_for(task, self._session_id, is_first_post=earlier is None)
        answer = None
        try:
            text = await self._response(partial(poster.post, body, self._session_id), session, recorder)
            service.has_answered = True
            if text is not None:
                ended = Exit(0, _unwrapped(text, session.last_said), "")
                answer = answer_printed(ended, task, session, recorder)
        except ServiceUnfit as error:
            if service.has_answered:
                raise
            recorder.fatal = SetupError(
                error.failure.message, error.failure.fix, service.settings.config_path
            )
        except SetupError as error:
            recorder.fatal = error
        finally:
            session.record(answer)
        if recorder.fatal and service.copies:
            service.copies.broken = recorder.fatal
        if answer and not recorder.step_count:
            with_steps(json_in(answer), reading.steps_from, recorder.add_closing_step)
        return answer or ""

    async def aclose(self) -> None:
        if self._service.copies and self._copy:
            self._service.copies.release(self._copy, self._trace_id)

    async def _response(self, post: Post, session: Session, recorder: Recorder) -> str | None:
        """None if the run ended before the service answered."""
        service = self._service
        if service.copies is None:
            return await post(service.spec.url, {})
        # The wait for a copy is not this run's doing. `_from_copy` keeps the time from there.
        if recorder.deadline:
            recorder.deadline.reschedule(None)
        copy = self._copy = self._copy or await service.copies.admit(self._trace_id, session)
        copy.runs[self._trace_id] = session
        recorder.meter.deadline = time.monotonic() + service.settings.budgets.timeout_s
        text = await self._from_copy(service.copies, copy, post, session)
        self._require_proxied(recorder)
        return text

    async def _from_copy(self, copies: Copies, copy: Copy, post: Post, session: Session) -> str | None:
        posted = asyncio.create_task(self._post_to(copy, post))
        over = asyncio.create_task(session.over.wait())
        limit_s = self._service.settings.budgets.timeout_s
        try:
            await asyncio.wait([posted, over], timeout=limit_s, return_when=asyncio.FIRST_COMPLETED)
            if session.over.is_set():
                # A service that still works on this run could have its calls taken for the next run's.
                await asyncio.wait([posted], timeout=_WIND_DOWN_S)
                if posted.done():
                    with suppress(RunFailed):
                        posted.result()
                elif not copy.is_traced:
                    await copies.discard(copy)
            elif posted.done():
                return posted.result()
            else:
                said = "nothing but 503" if copy.is_warming_up else "no answer"
                fix = "Find what it waits for, or raise `budgets.timeout_s` in the config."
                raise ServiceGone(f"the service gave {said} within {limit_s:g} s", fix, FailureKind.BUDGET)
        except RunFailed as error:
            await copy.process.settle()
            message = copy.with_output(error.failure.message)
            if isinstance(error, ServiceGone):
                if not copy.is_brought_down_by(self._trace_id, was_read=not isinstance(error, PostUnread)):
                    session.fail(RunDisplaced())
                await copies.discard(copy)
            if not isinstance(session.error, RunDisplaced):
                raise type(error)(message, error.failure.fix, error.failure.kind) from None
        finally:
            for waiting in (posted, over):
                waiting.cancel()
        if session.error:
            raise session.error
        return None

    async def _post_to(self, copy: Copy, post: Post) -> str:
        headers = {"traceparent": f"00-{self._trace_id}-{secrets.token_hex(8)}-01"}
        while True:
            try:
                with copy.answering(self._trace_id):
                    return await post(copy.url, headers)
            except ServiceUnavailable:
                # It may listen before it is ready.
                if not copy.is_warming_up:
                    raise
            await asyncio.sleep(_WARM_UP_POLL_S)

    def _require_proxied(self, recorder: Recorder) -> None:
        """Actions are held back in the model's replies, so those of a service that bypasses the proxy run."""
        service, rules = self._service, recorder.tool_rules
        may_act = rules.forbidden or any(map(rules.is_action, rules.kinds))
        service.calls_a_model |= recorder.last_call is not None
        if may_act and not (service.calls_a_model or service.spec.safe_to_rerun):
            raise SetupError(
                "the service answered with no model call through the proxy, so its actions are not held back",
                "Have its client take the URL from the environment, as from OPENAI_BASE_URL. "
                "If it needs no model for some tasks, put another first, or set `safe_to_rerun: true`.",
                service.settings.config_path,
            )


def _unwrapped(text: str, last_said: str) -> str:
    """An object whose only field is the model's reply is that reply."""
    data = json_replies.parsed(text)
    values = list(data.values()) if isinstance(data, dict) else []
    return last_said if last_said and values in ([last_said], [last_said.strip()]) else text
