"""A model on loopback. It speaks the three APIs, and a `brain` function does its thinking."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pytest_chp.models.continuation import CONTINUE


@dataclass
class Prompt:
    """A request, whichever API it came through."""

    turns: list[tuple[str, str]]
    """Role and text; the role of a tool's result is `tool`."""
    tools: list[str]
    prefix: str = ""
    """What the model is to go on from."""

    @property
    def text(self):
        return "\n".join(text for _, text in self.turns)

    @property
    def tool_results(self):
        return [text for role, text in self.turns if role == "tool"]


@dataclass
class Said:
    text: str = ""
    calls: list[tuple[str, dict | str]] = field(default_factory=list)
    reasoning: str = ""
    cut_off: bool = False


@dataclass
class Raw:
    """An HTTP answer, sent as it is."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: dict
    body: dict


class ModelServer:
    """`prefill` is what it does with a final assistant message: honour, echo, refuse, ignore or vllm."""

    def __init__(self, brain, prefill="honour"):
        self.brain, self.prefill = brain, prefill
        self.requests = []
        self.intercept = lambda request: None
        """May return a `Raw` to send in place of the model's reply."""
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.model = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def answer(self, request):
        self.requests.append(request)
        if raw := self.intercept(request):
            return raw
        render = next((render for path, render in _RENDERERS.items() if request.path.endswith(path)), None)
        if render is None:
            return Raw(404, {"error": {"message": "no such route"}})
        prompt, echo = _read_prompt(request.body), ""
        if prompt.turns[-1][0] == "assistant":
            prefix = prompt.turns.pop()[1]
            if self.prefill == "refuse" or prefix != prefix.rstrip():
                return Raw(400, {"error": {"message": "The conversation must end with a user message."}})
            flagged = request.body.get("continue_final_message")
            prompt.prefix = (
                "" if self.prefill == "ignore" or (self.prefill == "vllm" and not flagged) else prefix
            )
            echo = prefix if self.prefill == "echo" else ""
        elif prompt.turns[-1] == ("user", CONTINUE):
            prompt.turns, prompt.prefix = prompt.turns[:-2], prompt.turns[-2][1]
        said = _list_days(prompt) if prompt.text.startswith("List the days") else self.brain(prompt)
        said = Said(said) if isinstance(said, str) else said
        return Raw(
            200, render(Said(echo + said.text, said.calls, said.reasoning, said.cut_off), len(self.requests))
        )


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Clients that hang up are part of the tests."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        try:
            raw = self.server.model.answer(Request(self.path.partition("?")[0], headers, body))
        except Exception as error:
            raw = Raw(418, {"error": f"the test's brain raised {error!r}"})
        data = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        self.send_response(raw.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            **raw.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


def _list_days(prompt):
    """In a new turn it picks the list up, as a capable model does."""
    return "day ~ Thursday ~ Friday" if prompt.prefix else "Wednesday ~ Thursday ~ Friday"


def _text(content):
    return "".join(part.get("text", "") for part in content) if isinstance(content, list) else content or ""


def _read_prompt(body):
    history = body.get("messages") or body["input"]
    system = _text(body.get("system") or body.get("instructions"))
    turns = [("system", system)] if system else []
    for item in [{"role": "user", "content": history}] if isinstance(history, str) else history:
        content = item.get("content")
        results = [b for b in content if b.get("type") == "tool_result"] if isinstance(content, list) else []
        turns += [("tool", _text(result["content"])) for result in results]
        if item.get("type") == "function_call_output":
            turns.append(("tool", _text(item["output"])))
        elif "role" in item and (_text(content) or not results):
            turns.append((item["role"], _text(content)))
    return Prompt(turns, [tool.get("function", tool).get("name") for tool in body.get("tools") or []])


def _arguments(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _tokens(said):
    return len(said.text.split()) + len(said.reasoning.split()) + len(said.calls)


def _chat_completion(said, number):
    message = {"role": "assistant", "content": said.text or None}
    if said.reasoning:
        message["reasoning_content"] = said.reasoning
    if said.calls:
        message["tool_calls"] = [
            {
                "id": f"call_{number}_{i}",
                "type": "function",
                "function": {"name": name, "arguments": _arguments(a)},
            }
            for i, (name, a) in enumerate(said.calls)
        ]
    finish = "length" if said.cut_off else "tool_calls" if said.calls else "stop"
    return {
        "id": f"chatcmpl-{number}",
        "object": "chat.completion",
        "created": 1,
        "model": "loopback",
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": 100,
            "completion_tokens": _tokens(said),
            "total_tokens": 100 + _tokens(said),
        },
    }


def _response(said, number):
    output = []
    if said.reasoning:
        summary = [{"type": "summary_text", "text": said.reasoning}]
        output.append({"type": "reasoning", "id": f"rs_{number}", "summary": summary})
    if said.text:
        part = {"type": "output_text", "text": said.text, "annotations": []}
        output.append(
            {
                "type": "message",
                "id": f"msg_{number}",
                "role": "assistant",
                "status": "completed",
                "content": [part],
            }
        )
    output += [
        {"type": "function_call", "id": f"fc_{number}_{i}", "call_id": f"call_{number}_{i}", "name": name}
        | {"arguments": _arguments(arguments), "status": "completed"}
        for i, (name, arguments) in enumerate(said.calls)
    ]
    return {
        "id": f"resp_{number}",
        "object": "response",
        "created_at": 1,
        "model": "loopback",
        "status": "incomplete" if said.cut_off else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if said.cut_off else None,
        "output": output,
        "usage": {"input_tokens": 100, "output_tokens": _tokens(said), "total_tokens": 100 + _tokens(said)},
    }


def _anthropic_message(said, number):
    blocks = (
        [{"type": "thinking", "thinking": said.reasoning, "signature": "signed"}] if said.reasoning else []
    )
    blocks += [{"type": "text", "text": said.text}] if said.text else []
    blocks += [
        {"type": "tool_use", "id": f"toolu_{number}_{i}", "name": name, "input": arguments}
        for i, (name, arguments) in enumerate(said.calls)
    ]
    return {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": "loopback",
        "content": blocks,
        "stop_reason": "max_tokens" if said.cut_off else "tool_use" if said.calls else "end_turn",
        "usage": {"input_tokens": 100, "output_tokens": _tokens(said)},
    }


_RENDERERS = {
    "/chat/completions": _chat_completion,
    "/responses": _response,
    "/v1/messages": _anthropic_message,
}
