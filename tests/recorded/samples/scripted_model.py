"""A model on loopback that plays one refund, in the OpenAI chat, Gemini and Bedrock Converse APIs.

It also keeps the runs that the LangSmith client posts to it.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SYSTEM = "Refund an order that is at most 30 days old."
QUESTION = "Please refund order A-17."
GUARD = "Say SAFE or UNSAFE about the text."
ARGS = {"order_id": "A-17"}
TURNS = [
    ("I will look it up.", "get_order"),
    ("It qualifies.", "refund_order"),
    ("The order is 12 days old, so I refunded it.", None),
]
POSTED_RUNS = {}


def get_order(order_id: str) -> dict:
    """Look up an order."""
    return {"order_id": order_id, "age_days": 12}


def refund_order(order_id: str) -> dict:
    """Refund an order."""
    return {"refunded": True}


TOOLS = {tool.__name__: tool for tool in (get_order, refund_order)}


def turn(body, messages):
    if GUARD in json.dumps(body):
        return "SAFE", None
    return TURNS[sum(message["role"] in ("assistant", "model") for message in messages)]


def openai(body):
    text, tool = turn(body, body["messages"])
    message = {"role": "assistant", "content": text}
    if tool:
        function = {"name": tool, "arguments": json.dumps(ARGS)}
        message["tool_calls"] = [{"id": f"call_{tool}", "type": "function", "function": function}]
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if tool else "stop"}
    return {"id": "r", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}


def gemini(body):
    text, tool = turn(body, body["contents"])
    parts = [{"text": text}, *([{"functionCall": {"name": tool, "args": ARGS}}] if tool else [])]
    return {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}


def bedrock(body):
    text, tool = turn(body, body["messages"])
    calls = [{"toolUse": {"toolUseId": f"call_{tool}", "name": tool, "input": ARGS}}] if tool else []
    return {"output": {"message": {"role": "assistant", "content": [{"text": text}, *calls]}}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.startswith("/runs"):
            POSTED_RUNS.setdefault(body["id"], {}).update({k: v for k, v in body.items() if v is not None})
            reply = {}
        else:
            reply = (gemini if "contents" in body else bedrock if "converse" in self.path else openai)(body)
        data = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_PATCH = do_POST

    def log_message(self, *_):
        pass


def start():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"
