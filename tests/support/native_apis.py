"""Gemini's and Ollama's own APIs on a loopback model, by way of its chat completions."""

import json

from tests.support.model_server import Raw, Request


def speaking_native_apis(server):
    """`server.native` then lists the requests that came in those APIs."""
    server.native = []

    def intercept(request):
        if request.path.endswith(":generateContent"):
            translate, render = _from_gemini, _to_gemini
        elif request.path == "/api/chat" and request.body["stream"] is False:
            translate, render = dict, _to_ollama
        else:
            return None
        server.native.append(request)
        answer = server.answer(Request("/chat/completions", {}, translate(request.body)))
        return Raw(200, render(answer.body["choices"][0]["message"])) if answer.status == 200 else answer

    server.intercept = intercept
    return server


def _from_gemini(body):
    assert not body.keys() & {"model", "stream", "temperature", "max_tokens"}
    messages = []
    for content in [{**body.get("systemInstruction", {"parts": []}), "role": "system"}, *body["contents"]]:
        role = content["role"].replace("model", "assistant")
        for part in content["parts"]:
            if "functionCall" in part:
                assert part["thoughtSignature"] == "c2lnbmVk"
            elif "functionResponse" in part:
                messages.append({"role": "tool", "content": json.dumps(part["functionResponse"]["response"])})
            elif not part.get("thought"):
                messages.append({"role": role, "content": part["text"]})
    return {"messages": messages}


def _calls(message):
    functions = (call["function"] for call in message.get("tool_calls", ()))
    return [(function["name"], json.loads(function["arguments"])) for function in functions]


def _to_gemini(message):
    parts = [{"text": text} for text in [message["content"]] if text]
    parts += [
        {"functionCall": {"name": name, "args": args}, "thoughtSignature": "c2lnbmVk"}
        for name, args in _calls(message)
    ]
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 3, "thoughtsTokenCount": 40},
    }


def _to_ollama(message):
    calls = [{"function": {"name": name, "arguments": args}} for name, args in _calls(message)]
    said = {"role": "assistant", "content": message["content"] or "", "tool_calls": calls}
    return {"model": "m", "message": said, "done": True, "done_reason": "stop", "eval_count": 43}
