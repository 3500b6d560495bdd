"""Posting one task to a service, and reading what it answers."""

import json
import re
from collections.abc import Mapping
from typing import Any

import aiohttp

from pytest_chp.agents.command.agent import task_as_json
from pytest_chp.config.settings import PLACEHOLDER, ServiceSpec
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.json_values import quote, to_text
from pytest_chp.core.paths import join_path, values_at
from pytest_chp.core.tasks import Task
from pytest_chp.models.connection import proxy_for, read_body

_HTML = re.compile(r"\s*<(?:!doctype html|html)", re.I)
_REMEDIES = {
    **dict.fromkeys((301, 302, 307, 308, 404, 405), "Give `url` the exact route that takes a POST."),
    **dict.fromkeys((401, 403), "Let the gate in, or put the credentials in `url`."),
    **dict.fromkeys((415, 422), 'Give the body that it takes, as in `request: {question: "{input}"}`.'),
}


class ServiceUnfit(RunFailed):
    """If it has answered no task yet, it is unlikely to answer any."""


class ServiceGone(ServiceUnfit):
    """The connection broke, or was never made."""


class ServiceUnavailable(RunFailed):
    """It answered 503."""


class Poster:
    def __init__(self, spec: ServiceSpec) -> None:
        self._spec = spec
        self._client: aiohttp.ClientSession | None = None

    def body_for(self, task: Task) -> Any:
        whole = task_as_json(task)
        if self._spec.request is None:
            return whole
        if task.messages[1:] and "{messages" not in json.dumps(self._spec.request):
            raise RunFailed(
                "the golden is a conversation, and `request` leaves out the earlier messages",
                'Add them to `request` in the config, as in `history: "{messages}"`.',
            )
        return _filled(self._spec.request, whole)

    async def post(self, url: str, body: Any, headers: Mapping[str, str]) -> str:
        """The answer's text. Never tried twice, since the service may have acted."""
        self._client = self._client or aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(),
            # A server may close an idle connection just as it is reused, which would pass for its death.
            connector=aiohttp.TCPConnector(limit=0, force_close=True),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        try:
            async with self._client.post(
                url, json=body, headers=headers, allow_redirects=False, proxy=proxy_for(url)
            ) as response:
                text = (await read_body(response)).decode("utf-8-sig", errors="replace")
        except aiohttp.ClientError as error:
            fix = "Post this task to `url` by hand. The service must answer it, and stay up."
            raise ServiceGone(f"the service gave no response ({error})", fix) from None
        _require_an_answer(response, text)
        return self._answer_in(text)

    async def aclose(self) -> None:
        if self._client:
            await self._client.close()

    def _answer_in(self, text: str) -> str:
        try:
            data = json.loads(text)
        except (ValueError, RecursionError):
            data = text
        if not (path := self._spec.response):
            return data if isinstance(data, str) else text
        if not (found := values_at(data, path)):
            problem = f"the service's response has nothing at {join_path(path)}: {quote(text, 300)}"
            raise ServiceUnfit(problem, "Correct `response` in the config.")
        return "" if found[-1] is None else to_text(found[-1])


def _require_an_answer(response: aiohttp.ClientResponse, text: str) -> None:
    is_page = bool(_HTML.match(text))
    said = "an HTML page" if is_page else quote(text, 300)
    if response.status >= 300:
        kind = {503: ServiceUnavailable, **dict.fromkeys(_REMEDIES, ServiceUnfit)}.get(
            response.status, RunFailed
        )
        fix = _REMEDIES.get(response.status, "Handle the error. An agent must answer every task.")
        raise kind(f"the service answered {response.status} with {said}", fix)
    if is_page:
        raise ServiceUnfit(f"the service answered with {said}", "Give `url` the route of its API.")
    if response.content_type == "text/event-stream":
        raise ServiceUnfit("the service answered with a stream of events", "Ask for no stream in `request`.")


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
