"""The model: the refund agent behind the chat API, in a process of its own. It counts its calls."""

import asyncio
import json
import re
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection

from aiohttp import web

from benchmarks.speed.scripts.refund_agent import conclude, reason

FACTS = re.compile(r"Facts: (\{.*\})")


@dataclass(frozen=True)
class Model:
    port: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/v1"

    def take_count(self) -> tuple[int, int]:
        """The calls since it was last asked, and the most of them in flight at once."""
        connection = HTTPConnection("127.0.0.1", self.port)
        connection.request("POST", "/count")
        calls, peak = json.load(connection.getresponse())
        connection.close()
        return calls, peak


@contextmanager
def serving(delay: float) -> Iterator[Model]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", __name__, str(listener.fileno()), str(delay)]
        process = subprocess.Popen(command, pass_fds=[listener.fileno()])
        model = Model(listener.getsockname()[1])
    try:
        model.take_count()  # Waits until it is up.
        yield model
    finally:
        process.terminate()
        process.wait()


def reply(messages: list[dict]) -> dict:
    found = FACTS.search("\n".join(message.get("content") or "" for message in messages))
    if not found:
        return {
            "content": " five ~ six ~ seven"
        }  # The gate's one call to learn whether a prefix is continued.
    if messages[-1]["role"] == "assistant":
        return {"content": f"\nAnswer: {conclude(messages[-1]['content'])}"}
    facts = json.loads(found[1]) | (
        json.loads(messages[-1]["content"]) if messages[-1]["role"] == "tool" else {}
    )
    if "age_days" not in facts:
        call = {"name": "get_order", "arguments": json.dumps({"order": facts["order"]})}
        return {"content": None, "tool_calls": [{"id": "call_1", "type": "function", "function": call}]}
    reasoning = "\n".join(reason(facts))
    return {"content": f"{reasoning}\nAnswer: {conclude(reasoning)}"}


def application(delay: float) -> web.Application:
    calls = in_flight = peak = 0

    async def complete(request: web.Request) -> web.Response:
        nonlocal calls, in_flight, peak
        calls += 1
        in_flight += 1
        peak = max(peak, in_flight)
        body = await request.json()
        await asyncio.sleep(delay)
        in_flight -= 1
        message = {"role": "assistant", **reply(body["messages"])}
        return web.json_response(
            {
                "id": f"reply-{calls}",
                "object": "chat.completion",
                "created": 0,
                "model": body["model"],
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": 120, "completion_tokens": 45, "total_tokens": 165},
            }
        )

    async def count(request: web.Request) -> web.Response:
        nonlocal calls, peak
        response = web.json_response([calls, peak])
        calls = peak = 0
        return response

    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", complete), web.post("/count", count)])
    return app


if __name__ == "__main__":
    inherited = socket.socket(fileno=int(sys.argv[1]))
    web.run_app(application(float(sys.argv[2])), sock=inherited, access_log=None, print=None)
