import os
import sys
import textwrap

import pytest

from tests.support.brains import refund_golden

PRELUDE = """
import json, os, socket, sys

task = json.load(sys.stdin)
question = f"{task['input']} {json.dumps(task['facts'])}"

def send(url, body):
    # Starts several times sooner than urllib.
    _, _, address, path = url.split("/", 3)
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    head = f"POST /{path} HTTP/1.0\\r\\nContent-Length: {len(data)}\\r\\n"
    head += f"Authorization: Bearer {os.environ['OPENAI_API_KEY']}\\r\\n\\r\\n"
    with socket.create_connection(tuple(address.split(":"))) as connection:
        connection.sendall(head.encode() + data)
        return json.loads(connection.makefile("rb").read().partition(b"\\r\\n\\r\\n")[2])

def post(route, **body):
    base = os.environ["ANTHROPIC_BASE_URL" if route == "/v1/messages" else "OPENAI_BASE_URL"]
    return send(base + route, {"model": "m", **body})

def user(text):
    return {"role": "user", "content": text}

def chat(*messages, **body):
    return post("/chat/completions", messages=messages, **body)["choices"][0]["message"]

def ask(text, **body):
    return chat(user(text), **body)["content"]
"""


@pytest.fixture(autouse=True)
def _no_real_provider(monkeypatch):
    for name in list(os.environ):
        if name.startswith(
            ("OPENAI_", "ANTHROPIC_", "AZURE_OPENAI_", "GROQ_", "GEMINI_", "GOOGLE_", "OLLAMA_")
        ):
            monkeypatch.delenv(name)


@pytest.fixture
def gate(project):
    """Runs the gate on a Python program that may use the functions of `PRELUDE`."""

    def run(source, server, goldens=(), **config):
        project.write("evals/program.py", PRELUDE + textwrap.dedent(source))
        project.goldens(*goldens or [refund_golden(45)])
        upstream = {"base_url": server.url} if server else {}
        # Swaps on programs are tested with the other swaps. Here they would only add requests to sift.
        usual = {"command": [sys.executable, "-IS", "program.py"], "skip": ["swaps"]}
        project.config(**usual | upstream | config)
        return project.run()

    return run
