"""One run of a service."""

import asyncio
import secrets
import time
from contextlib import suppress
from typing import Any

from pytest_chp.agents.command.agent import answer_printed
from pytest_chp.agents.command.process import Exit
from pytest_chp.agents.command.proxy import Proxy
from pytest_chp.agents.command.upstream import Upstream
from pytest_chp.agents.dialogue import json_replies
from pytest_chp.agents.dialogue.reply_steps import Reading
from pytest_chp.agents.dialogue.session import Session
from pytest_chp.agents.execution import RunDisplaced
from pytest_chp.agents.python.run import with_steps
from pytest_chp.agents.recorder import Recorder
from pytest_chp.agents.service.copies import Copies, Copy
from pytest_chp.agents.service.posting import Poster, ServiceGone, ServiceUnavailable, ServiceUnfit
from pytest_chp.config.settings import ServiceSpec, Settings
from pytest_chp.core.decisions import json_in
from pytest_chp.core.errors import RunFailed, SetupError
from pytest_chp.core.tasks import Task
from pytest_chp.core.traces import FailureKind
from pytest_chp.models.continuation import Continuer
from pytest_chp.models.gateway import Gateway

_WIND_DOWN_S = 5
_WARM_UP_POLL_S = 0.25


class ServiceAgent:
    def __init__(self, spec: ServiceSpec, gateway: Gateway, settings: Settings) -> None:
        self._url = spec.url
        self._gateway = gateway
        self._settings = settings
        self._continuer = Continuer(gateway)
        self._poster = Poster(spec)
        self._proxy = Proxy(Upstream(settings))
        self._copies = Copies(spec.serve, spec.url, self._proxy, settings) if spec.serve else None
        self._is_safe_to_rerun = spec.safe_to_rerun
        self._has_answered = self._calls_a_model = False
        self._unfit: SetupError | None = None

    async def run(self, task: Task, recorder: Recorder) -> str:
        reading = Reading(self._settings.steps_from)
        session = Session(recorder, self._gateway, self._continuer, reading, has_program=True)
        answer = None
        try:
            text = await self._response(self._poster.body_for(task), session, recorder)
            self._has_answered = True
            if text is not None:
                ended = Exit(0, _unwrapped(text, session.last_said), "")
                answer = answer_printed(ended, task, session, recorder)
        except SetupError as error:
            recorder.fatal = error
        finally:
            session.record(answer)
        if answer and not recorder.step_count:
            with_steps(json_in(answer), reading.steps_from, recorder.add_closing_step)
        return answer or ""

    async def aclose(self) -> None:
        if self._copies:
            await self._copies.aclose()
        await self._poster.aclose()
        await self._proxy.aclose()

    def _require_proxied(self, recorder: Recorder) -> None:
        """Actions are held back in the model's replies, so those of a service that bypasses the proxy run."""
        rules = recorder.tool_rules
        may_act = rules.forbidden or any(map(rules.is_action, rules.kinds))
        self._calls_a_model |= recorder.last_call is not None
        if may_act and not (self._calls_a_model or self._is_safe_to_rerun):
            self._unfit = SetupError(
                "the service answered with no model call through the proxy, so its actions are not held back",
                "Have its client take the URL from the environment, as from OPENAI_BASE_URL. "
                "If it needs no model for some tasks, put another first, or set `safe_to_rerun: true`.",
                self._settings.config_path,
            )
            raise self._unfit

    async def _response(self, body: Any, session: Session, recorder: Recorder) -> str | None:
        """None if the run ended before the service answered."""
        try:
            if self._copies is None:
                return _required(await self._poster.post(self._url, body, {}))
            # The wait for a copy is not this run's doing. `_from_copy` keeps the time from there.
            if recorder.deadline:
                recorder.deadline.reschedule(None)
            copy, trace_id = await self._copies.admit(session)
            recorder.meter.deadline = time.monotonic() + self._settings.budgets.timeout_s
            try:
                if self._unfit:
                    raise self._unfit
                text = await self._from_copy(self._copies, copy, trace_id, body, session)
                self._require_proxied(recorder)
                return text
            finally:
                self._copies.release(copy, trace_id)
        except ServiceUnfit as error:
            if self._has_answered:
                raise
            self._unfit = SetupError(error.failure.message, error.failure.fix, self._settings.config_path)
            raise self._unfit from None

    async def _post_when_ready(self, copy: Copy, body: Any, headers: dict[str, str]) -> str:
        """A service may listen before it has warmed up."""
        while not copy.is_warm:
            with suppress(ServiceUnavailable):
                text = await self._poster.post(copy.url, body, headers)
                copy.is_warm = True
                return text
            await asyncio.sleep(_WARM_UP_POLL_S)
        return await self._poster.post(copy.url, body, headers)

    async def _from_copy(
        self, copies: Copies, copy: Copy, trace_id: str, body: Any, session: Session
    ) -> str | None:
        headers = {"traceparent": f"00-{trace_id}-{secrets.token_hex(8)}-01"}
        posted = asyncio.create_task(self._post_when_ready(copy, body, headers))
        over = asyncio.create_task(session.over.wait())
        limit_s = self._settings.budgets.timeout_s
        try:
            await asyncio.wait([posted, over], timeout=limit_s, return_when=asyncio.FIRST_COMPLETED)
            if session.over.is_set():
                await _wind_down(copies, copy, posted)
            elif not posted.done():
                fix = "Find what it waits for, or raise `budgets.timeout_s` in the config."
                raise ServiceGone(f"the service gave no answer within {limit_s:g} s", fix, FailureKind.BUDGET)
            else:
                return _required(posted.result())
        except RunFailed as error:
            await copy.process.settle()
            message = copy.with_output(error.failure.message)
            if isinstance(error, ServiceGone):
                await copies.discard(copy)
            if not isinstance(session.error, RunDisplaced):
                raise type(error)(message, error.failure.fix, error.failure.kind) from None
        finally:
            for waiting in (posted, over):
                waiting.cancel()
        if session.error:
            raise session.error
        return None


async def _wind_down(copies: Copies, copy: Copy, posted: asyncio.Task[str]) -> None:
    """A service that still works on this run could have its calls taken for the next run's."""
    await asyncio.wait([posted], timeout=_WIND_DOWN_S)
    if posted.done():
        with suppress(RunFailed):
            posted.result()
        if isinstance(posted.exception(), ServiceGone):
            # If it has died, that must be known before the next run is sent there and blamed.
            await copy.process.settle()
    elif not copy.is_traced:
        await copies.discard(copy)


def _required(text: str) -> str:
    if not text.strip():
        raise RunFailed("the service's answer is empty", "Have it answer with its decision.")
    return text


def _unwrapped(text: str, last_said: str) -> str:
    """An object whose only field is the model's reply is that reply."""
    data = json_replies.parsed(text)
    values = list(data.values()) if isinstance(data, dict) else []
    return last_said if last_said and values in ([last_said], [last_said.strip()]) else text
