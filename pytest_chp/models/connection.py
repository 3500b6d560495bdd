"""Posting a request to a model's server, with bounded retries. Imported late: aiohttp is slow to load."""

import asyncio
import json
import random
import urllib.request
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from urllib.parse import urlsplit

import aiohttp

from pytest_chp.core.errors import RunFailed, SetupError
from pytest_chp.core.json_values import quote
from pytest_chp.core.metering import Meter
from pytest_chp.core.traces import FailureKind
from pytest_chp.models.providers import keys_in
from pytest_chp.models.server_errors import Response
from pytest_chp.privacy.secrets import Scrubber
from pytest_chp.wire.messages import Json

FIRST_WAIT_S = 0.25
MAX_REPLY_BYTES = 64 * 2**20
_START_IT = "Start the server, or correct --chp-base-url."
_TRUST_IT = "If the server's certificate is from your own authority, name that one's file in SSL_CERT_FILE."


class Connection:
    def __init__(self) -> None:
        self._session = aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=15),
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        self._reached: set[str] = set()

    async def post(
        self, url: str, headers: Mapping[str, str], body: Json, meter: Meter, attempts: int, acts: bool
    ) -> Response:
        """Returns a success or a lasting error. Raises once a passing one has outlasted the attempts.

        A request that `acts` is sent again only if the server never took it up.
        """
        data, shown = json.dumps(body).encode(), url.partition("?")[0]
        for attempt in range(1, attempts + 1):
            wait, was_turned_away = None, False
            try:
                response = await self._post_once(url, headers, data)
            except aiohttp.ClientError as error:
                unreachable = isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)
                if unreachable and url not in self._reached:
                    remedy = _TRUST_IT if isinstance(error, aiohttp.ClientSSLError) else _START_IT
                    raise SetupError(f"cannot reach {shown}: {error}", remedy) from None
                problem = f"the connection to {shown} broke: {error}"
            else:
                if response.status == 200 or response.setup_remedy or not response.is_passing:
                    return response
                problem = f"{shown} answered {response.status}: {quote(response.error, 300)}"
                wait, was_turned_away = response.retry_after_s, response.status == 429
            if acts and not was_turned_away:
                raise RunFailed(
                    f"{problem}; its tools may have run, so it is not sent again", "Check the server."
                )
            if attempt < attempts:
                await _back_off(attempt, wait, problem, meter)
        raise RunFailed(f"{problem} ({attempts} attempts)", "Check the server, or lower --chp-concurrency.")

    async def aclose(self) -> None:
        await self._session.close()

    async def _post_once(self, url: str, headers: Mapping[str, str], data: bytes) -> Response:
        headers = {**headers, "Content-Type": "application/json"}
        # A redirect would carry the key to a host that the user did not name.
        async with self._session.post(
            url, data=data, headers=headers, allow_redirects=False, proxy=proxy_for(url)
        ) as response:
            self._reached.add(url)
            names = {name.lower(): value for name, value in response.headers.items()}
            text = (await read_body(response)).decode(errors="replace")
        answer = Response(response.status, names, text).unmasked()
        # Servers quote the key that they turn down.
        return (
            answer
            if answer.status == 200
            else replace(answer, text=Scrubber(keys_in(headers)).text(answer.text))
        )


async def read_body(response: aiohttp.ClientResponse) -> bytearray:
    received = bytearray()
    async for chunk in response.content.iter_any():
        received += chunk
        if len(received) > MAX_REPLY_BYTES:
            raise RunFailed(
                f"the server's reply is over the limit of {MAX_REPLY_BYTES >> 20} MB",
                "Check that --chp-base-url names a model's server, and ask it for less.",
                FailureKind.BUDGET,
            )
    return received


async def _back_off(attempt: int, asked_s: float | None, problem: str, meter: Meter) -> None:
    wait = FIRST_WAIT_S * 2 ** (attempt - 1) * _JITTER.uniform(1, 1.25) if asked_s is None else asked_s
    if wait >= meter.seconds_left:
        raise RunFailed(
            f"{problem}, and a wait of {wait:.3g} s would pass the time limit",
            "Lower --chp-concurrency, or raise `budgets.timeout_s`.",
            FailureKind.BUDGET,
        )
    meter.usage.retries += 1
    await asyncio.sleep(wait)


# Its own generator, so that an agent's seeded `random` is not disturbed.
_JITTER = random.Random()


@cache
def proxy_for(url: str) -> str | None:
    """`HTTPS_PROXY` and the like, looked up once: aiohttp's own lookup costs a thread for each call."""
    parts = urlsplit(url)
    host = parts.hostname or ""
    if host in ("localhost", "127.0.0.1", "::1") or urllib.request.proxy_bypass(host):
        return None
    proxies = urllib.request.getproxies()
    # Shells often have a SOCKS proxy there for other programs, beside a direct route.
    for_all = None if proxies.get("all", "").lower().startswith("socks") else proxies.get("all")
    proxy = proxies.get(parts.scheme) or for_all
    if proxy and proxy.lower().startswith("socks"):
        remedy = f"Set {parts.scheme.upper()}_PROXY to an HTTP proxy, or add {host} to NO_PROXY."
        raise SetupError(f"the proxy for {host} is a SOCKS proxy, which the gate cannot use", remedy)
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy
