"""Posting one task to a service, and reading what it answers."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any

import aiohttp

from pytest_chp.agents.command.agent import task_as_json
from pytest_chp.agents.conversing import messages_so_far
from pytest_chp.agents.service.streams import STREAM_TYPES, described, events_in, streamed_answer
from pytest_chp.config.settings import PLACEHOLDER, SESSION, VARIABLE, ServiceSpec, Settings
from pytest_chp.core.errors import RunFailed, SetupError
from pytest_chp.core.json_values import quote, to_text
from pytest_chp.core.paths import join_path, values_at
from pytest_chp.core.tasks import Task
from pytest_chp.models.connection import proxy_for, read_body

_HTML = re.compile(r"\s*<(?:!doctype html|html)", re.I)
_REMEDIES = {
    202: "Give `url` a route that waits for the answer.",
    **dict.fromkeys((301, 302, 303, 307, 308, 404, 405), "Give `url` the exact route that takes a POST."),
    **dict.fromkeys((401, 403), 'Give it credentials, as in `headers: {Authorization: "Bearer ${TOKEN}"}`.'),
    **dict.fromkeys((415, 422), 'Give the body that it takes, as in `request: {question: "{input}"}`.'),
}


class ServiceUnfit(RunFailed):
    """If it has answered no task yet, it is unlikely to answer any."""


class ServiceGone(ServiceUnfit):
    """The connection broke, or nothing came over it."""


class PostUnread(ServiceGone):
    """The connection was refused or reset, so the service was gone before it had read the post."""


class ServiceUnavailable(RunFailed):
    """It answered 503."""


class Poster:
    def __init__(self, spec: ServiceSpec, settings: Settings) -> None:
        self._spec = spec
        self._headers = {name: _expanded(name, text, settings) for name, text in spec.headers.items()}
        self._scrubber = settings.redactor().secrets()
        self._client: aiohttp.ClientSession | None = None
        template = json.dumps(spec.request)
        self.sends_history = spec.request is None or "{messages" in template
        self._sends_input = "{input}" in template
        self.names_a_session = any(SESSION in text for text in (template, spec.url, *spec.headers.values()))

    def body_for(self, task: Task, session_id: str, is_first_post: bool) -> Any:
        whole = task_as_json(task)
        if self._spec.request is None:
            return whole
        messages = messages_so_far(task)
        if messages[1:] and is_first_post and not self.sends_history:
            raise RunFailed(
                "the golden is a conversation, and `request` leaves out the earlier messages",
                'Add them to `request`, as in `history: "{messages}"`. For `user_turns`, a service that '
                f'keeps them itself may get `session_id: "{SESSION}"` instead.',
            )
        if self._sends_input and messages[-1].get("content") == task.input:
            messages = messages[:-1]
        return _filled(self._spec.request, whole | {"messages": messages, "session": session_id})

    async def post(self, body: Any, session_id: str, url: str, headers: Mapping[str, str]) -> str:
        """The answer's text. Never tried twice, since the service may have acted."""
        self._client = self._client or aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(),
            # A server may close an idle connection just as it is reused, which would pass for its death.
            connector=aiohttp.TCPConnector(limit=0, force_close=True),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        own = {name: value.replace(SESSION, session_id) for name, value in self._headers.items()}
        try:
            async with self._client.post(
                url.replace(SESSION, session_id),
                json=body,
                headers={**own, **headers},
                allow_redirects=False,
                proxy=proxy_for(url),
            ) as response:
                text = (await read_body(response)).decode("utf-8-sig", errors="replace")
        except aiohttp.ClientError as error:
            fix = "Post this task to `url` by hand. The service must answer it, and stay up."
            kind = PostUnread if isinstance(error, aiohttp.ClientOSError) else ServiceGone
            raise kind(f"the service gave no response ({error})", fix) from None
        self._require_an_answer(response.status, text)
        if response.content_type in STREAM_TYPES:
            text = self._answer_in_stream(text, response.content_type)
        else:
            text = self._answer_in(text)
        if not text.strip():
            raise RunFailed("the service's answer is empty", "Have it answer with its decision.")
        return text

    async def aclose(self) -> None:
        if self._client:
            await self._client.close()

    def _require_an_answer(self, status: int, text: str) -> None:
        is_page = bool(_HTML.match(text))
        if status >= 300 or status in _REMEDIES:
            problem = f"the service answered {status} with {'an HTML page' if is_page else self._shown(text)}"
            if status in _REMEDIES:
                raise ServiceUnfit(problem, _REMEDIES[status])
            if status == 429:
                raise RunFailed(problem, "Lower --chp-concurrency.")
            kind = ServiceUnavailable if status == 503 else RunFailed
            raise kind(problem, "Handle the error. An agent must answer every task.")
        if is_page:
            raise ServiceUnfit("the service answered with an HTML page", "Give `url` the route of its API.")

    def _answer_in(self, text: str) -> str:
        try:
            data = json.loads(text)
        except (ValueError, RecursionError):
            data = text
        if not (path := self._spec.response):
            return data if isinstance(data, str) else text
        if not (found := values_at(data, path)):
            problem = f"the service's response has nothing at {join_path(path)}: {self._shown(text)}"
            raise ServiceUnfit(problem, "Correct `response` in the config.")
        return "" if found[-1] is None else to_text(found[-1])

    def _answer_in_stream(self, text: str, content_type: str) -> str:
        events = events_in(text, content_type)
        if error := next((event for event in events if event.is_error), None):
            problem = f"the service's stream holds an error: {self._shown(error.text)}"
            raise RunFailed(problem, "Handle the error. An agent must answer every task.")
        answer = streamed_answer(events, self._spec.response)
        if answer is None and events:
            shown = described(events_in(self._scrubber.text(text), content_type))
            raise ServiceUnfit(
                f"`response` does not say where the answer is in the service's events: {shown}",
                "Set it to the path of the text in an event. The path may start with the event's kind.",
            )
        return answer or ""

    def _shown(self, text: str) -> str:
        """Scrubbed before it is cut: servers quote the credentials that they turn down."""
        return quote(self._scrubber.text(text), 300)


def _expanded(header: str, text: str, settings: Settings) -> str:
    def value_of(found: re.Match[str]) -> str:
        value = os.environ.get(found[1], "").strip()
        if not (value and value.isprintable()):
            problem = f"headers.{header} needs {found[1]}, which is {'not one line' if value else 'not set'}"
            raise SetupError(problem, "Export it.", settings.config_path)
        return value

    return VARIABLE.sub(value_of, text)


def _filled(template: Any, task: dict[str, Any]) -> Any:
    """A placeholder that stands alone keeps its value's type."""
    if isinstance(template, dict):
        return {key: _filled(item, task) for key, item in template.items()}
    if isinstance(template, list):
        return [_filled(item, task) for item in template]
    if not isinstance(template, str):
        return template
    if alone := PLACEHOLDER.fullmatch(template):
        return _value(alone[1], task)
    return PLACEHOLDER.sub(lambda found: to_text(_value(found[1], task)), template)


def _value(path: str, task: dict[str, Any]) -> Any:
    if not (found := values_at(task, path.split("."))):
        raise RunFailed(f"the golden has no {path}", "Add it to the golden, or correct `request`.")
    return found[0]
