"""The providers' own SDKs as programs, and programs in other languages."""

import importlib.util
import shutil
import sys

import pytest

from tests.support.brains import decorative, faithful
from tests.support.docs import write_examples
from tests.support.model_server import Said
from tests.support.needs import missing

# An SDK takes a second to import, so one run goes through each of its ways to call.
OPENAI = """
import openai
client = openai.OpenAI()
tools = [{"type": "function", "function": {"name": "look", "parameters": {}, "strict": True}}]
asked = {"model": "m", "messages": [user(question)]}

plain = client.chat.completions.create(**asked, tools=tools)
with client.chat.completions.stream(**asked, tools=tools, stream_options={"include_usage": True}) as stream:
    streamed = stream.get_final_completion()
for whole in plain, streamed:
    message = whole.choices[0].message
    (call,) = message.tool_calls
    assert (message.content, message.reasoning_content) == ("Looking.", "Hm."), message
    assert (call.function.name, json.loads(call.function.arguments)) == ("look", {"id": 7})
    assert (whole.choices[0].finish_reason, whole.usage.prompt_tokens) == ("tool_calls", 100)

tools = [{"type": "function", "name": "look", "parameters": {}, "strict": True}]
plain = client.responses.create(model="m", input=question, tools=tools)
with client.responses.stream(model="m", input=question, tools=tools) as stream:
    deltas = [event.delta for event in stream if event.type.endswith(".delta")]
    streamed = stream.get_final_response()
assert deltas == ["Hm.", "Looking.", '{"id": 7}'], deltas
for whole in plain, streamed:
    assert (whole.output_text, whole.output[2].name, whole.usage.input_tokens) == ("Looking.", "look", 100)
print("deny")
"""
ANTHROPIC = """
import anthropic
client = anthropic.Anthropic()
tools = [{"name": "look", "input_schema": {}}]
asked = dict(model="m", max_tokens=99, messages=[user(question)], tools=tools)
plain = client.messages.create(**asked)
with client.messages.stream(**asked) as stream:
    assert "".join(stream.text_stream) == "Looking."
    streamed = stream.get_final_message()
for whole in plain, streamed:
    thinking, text, call = whole.content
    assert (thinking.thinking, thinking.signature, text.text) == ("Hm.", "signed", "Looking.")
    assert (call.name, call.input, whole.stop_reason) == ("look", {"id": 7}, "tool_use")
    assert (whole.usage.input_tokens, whole.usage.output_tokens) == (100, 3)
print("deny")
"""
STREAMING = {
    "openai": """
        import openai
        with openai.OpenAI().responses.stream(model="m", input=question) as stream:
            print(stream.get_final_response().output_text)
    """,
    "anthropic": """
        import anthropic
        with anthropic.Anthropic().messages.stream(model="m", max_tokens=99, messages=[user(question)]) as s:
            print("".join(s.text_stream))
    """,
}
WITH_PACKAGES = [sys.executable, "program.py"]


def require(package):
    if not importlib.util.find_spec(package):
        missing(f"{package} is not installed")


@pytest.mark.parametrize(
    ("package", "source"), [("openai", OPENAI), ("anthropic", ANTHROPIC)], ids=["o", "a"]
)
def test_an_sdk_reads_the_same_from_a_stream_as_from_a_whole_reply(gate, serve, package, source):
    require(package)
    server = serve(lambda prompt: Said("Looking.", [("look", {"id": 7})], "Hm."))
    outcome = gate(source, server, command=WITH_PACKAGES)
    assert outcome.task()["answer"] == "deny", outcome.output
    assert not any("stream" in name for request in server.requests for name in request.body)


@pytest.mark.parametrize("package", STREAMING)
def test_an_sdk_streams_an_edited_reply(gate, serve, package):
    require(package)
    outcome = gate(STREAMING[package], serve(faithful), command=WITH_PACKAGES)
    assert outcome.verdict == "PASS", outcome.output


@pytest.mark.parametrize(("brain", "codes"), [(faithful, []), (decorative, ["decorative_reasoning"])])
def test_the_documented_program(project, serve, brain, codes):
    if not shutil.which("node"):
        missing("node is not installed")
    write_examples("docs/models-and-programs.md#programs", project.folder)
    assert project.run("--chp-command=node agent.mjs", f"--chp-base-url={serve(brain).url}").codes() == codes
