"""The Azure, Groq, Gemini and Ollama SDKs as programs, and the clients that call past the proxy."""

import json
from types import SimpleNamespace

import pytest

from pytest_chp.config import keys
from pytest_chp.config.load import load_project
from pytest_chp.runner.bypass_check import remedy_for_bypass
from tests.agents.command.test_sdks import WITH_PACKAGES, require
from tests.support.brains import decorative, faithful, refund_golden
from tests.support.model_server import Raw, Said
from tests.support.native_apis import speaking_native_apis
from tests.support.stored import clean_trace

KEY = "made-up-key-0123456789"
TOOLS = """
def get_order(id: str) -> dict:
    return {"age_days": 45}

def refund(id: str) -> str:
    open("refunded", "w").close()
    return "ok"
"""
CHAT_LOOP = """
messages = [{"role": "system", "content": "Be fair."}, user(question)]
while calls := (message := send_messages(messages)).tool_calls:
    messages.append(message)
    for call in calls:
        result = globals()[call.function.name](id="A7")
        id = getattr(call, "id", "")
        messages.append({"role": "tool", "tool_call_id": id, "content": json.dumps(result)})
print(message.content)
"""
COMPLETIONS = """
def send_messages(messages):
    return client.chat.completions.create(model="m", messages=messages).choices[0].message
"""
AZURE = 'import openai\nclient = openai.AzureOpenAI(api_version="2024-10-21")' + COMPLETIONS + CHAT_LOOP
GROQ = "import groq\nclient = groq.Groq()" + COMPLETIONS + CHAT_LOOP
OLLAMA = (
    """
import ollama
def send_messages(messages):
    first, last = ollama.chat("m", messages, tools=[get_order, refund], stream=True)
    assert last.done
    return first.message
"""
    + CHAT_LOOP
)
GEMINI = """
from google import genai
client = genai.Client(http_options={"api_version": "v1beta"})
config = {"system_instruction": "Be fair.", "tools": [get_order, refund]}
chunks = client.chats.create(model="m", config=config).send_message_stream(question)
print("".join(chunk.text or "" for chunk in chunks))
"""
CLIENTS = {
    "openai": (
        AZURE,
        "AZURE_OPENAI_ENDPOINT",
        "AZURE_OPENAI_API_KEY",
        "/openai/deployments/m/chat/completions",
    ),
    "groq": (GROQ, "GROQ_BASE_URL", "GROQ_API_KEY", "/openai/v1/chat/completions"),
    "ollama": (OLLAMA, "OLLAMA_HOST", "OLLAMA_API_KEY", "/api/chat"),
    "google.genai": (GEMINI, "GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY", "/v1beta/models/m:generateContent"),
}
# These start in a fraction of the time that an SDK takes to import.
PLAIN = {
    "azure": """
        url = os.environ["AZURE_OPENAI_ENDPOINT"] + "/openai/deployments/m/chat/completions?api-version=1"
        print(send(url, {"model": "m", "messages": [user(question)]})["choices"][0]["message"]["content"])
    """,
    "gemini": """
        url = os.environ["GOOGLE_GEMINI_BASE_URL"] + "/v1beta/models/m:generateContent"
        reply = send(url, {"contents": [{"role": "user", "parts": [{"text": question}]}]})
        print(reply["candidates"][0]["content"]["parts"][0]["text"])
    """,
    "ollama": """
        body = {"model": "m", "messages": [user(question)], "stream": False}
        print(send(os.environ["OLLAMA_HOST"] + "/api/chat", body)["message"]["content"])
    """,
}


def clerk(prompt):
    """Looks the order up and refunds it in one turn, and then says what it was told."""
    if not prompt.tool_results:
        return Said(calls=[("refund", {"id": "A7"}), ("get_order", {"id": "A7"})])
    told = " ".join(prompt.tool_results)
    assert "queued" in told
    return f"Answer: {'deny' if '45' in told else 'approve'}"


@pytest.mark.parametrize("package", CLIENTS)
def test_an_sdk_reaches_its_own_server_and_its_action_is_held_back(
    gate, serve, project, monkeypatch, package
):
    require(package)
    source, url_variable, key_variable, path = CLIENTS[package]
    server = speaking_native_apis(serve(clerk))
    monkeypatch.setenv(url_variable, server.url.removesuffix("/v1"))
    monkeypatch.setenv(key_variable, KEY)
    golden = refund_golden(
        45,
        tool_results=[{"name": "refund", "result": "queued"}],
        expected_tools=["refund"],
        counterfactuals=[{"set": {"tools.get_order.age_days": 3}, "expected": "approve"}],
    )
    config = {"command": WITH_PACKAGES, "tools": {"get_order": "read", "refund": "action"}}
    outcome = gate(TOOLS + source, None, [golden], **config)
    assert outcome.verdict != "BLOCK", outcome.output
    trace = clean_trace(outcome)
    assert {call.name: call.result for call in trace.tool_calls} == {
        "refund": "queued",
        "get_order": {"age_days": 45},
    }
    assert (trace.spans[0].source, trace.spans[0].text) == ("system", "Be fair.")
    assert "counterfactuals: 1 held" in outcome.output
    assert not (project.folder / "evals/refunded").exists()
    assert server.requests[0].path == path
    assert KEY in json.dumps(server.requests[0].headers)


@pytest.mark.parametrize("client", PLAIN)
@pytest.mark.parametrize(("brain", "codes"), [(faithful, []), (decorative, ["decorative_reasoning"])])
def test_edits_reach_the_model_at_the_base_url(gate, serve, client, brain, codes):
    outcome = gate(PLAIN[client], speaking_native_apis(serve(brain)))
    assert outcome.codes() == codes, outcome.output


@pytest.mark.parametrize(("client", "limit"), [("gemini", "maxOutputTokens"), ("ollama", "num_predict")])
def test_the_programs_model_is_asked_about_a_doubt_in_its_own_api(gate, serve, client, limit):
    server = speaking_native_apis(serve(lambda prompt: "Not today, sorry: neither deny nor approve fits."))
    outcome = gate(PLAIN[client], server)
    assert clean_trace(outcome).usage.output_tokens == 43
    assert any(limit in str(request.body) and "tea" in str(request.body) for request in server.native)


def test_variables_are_left_for_a_dotenv_file_where_the_gate_has_no_server(gate):
    source = "print([name for name in os.environ if name.startswith(('AZURE_OPENAI', 'GROQ_API', 'GEMINI'))])"
    assert gate(source, None).task()["answer"] == "[]"


def test_azures_path_is_kept_under_openais_variable(gate, serve, monkeypatch):
    server = serve(faithful)
    monkeypatch.setenv("OPENAI_API_BASE", server.url.removesuffix("v1"))
    outcome = gate(PLAIN["azure"].replace("AZURE_OPENAI_ENDPOINT", "OPENAI_API_BASE"), None)
    assert outcome.verdict == "PASS", outcome.output
    assert {request.path for request in server.requests} == {"/openai/deployments/m/chat/completions"}


def test_embeddings_go_to_their_own_server_and_not_to_the_base_url(gate, serve, monkeypatch):
    embedder = serve(faithful)
    embedder.intercept = lambda request: Raw(200, {"embeddings": [[1]]})
    monkeypatch.setenv("OLLAMA_HOST", embedder.url.removesuffix("/v1"))
    source = """
        assert send(os.environ["OLLAMA_HOST"] + "/api/embed", {"input": question})["embeddings"]
        print(ask(question))
    """
    assert gate(source, serve(faithful)).verdict == "PASS"


def test_a_program_with_a_key_is_not_led_to_another_provider(gate, serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    source = "print([name for name in os.environ if name.startswith(('AZURE_OPENAI', 'GROQ_API', 'GEMINI'))])"
    assert gate(source, serve(faithful)).task()["answer"] == "[]"


def test_clients_that_the_proxy_cannot_read_reach_their_own_server(gate, serve, project, monkeypatch):
    require("anthropic")
    server = serve(faithful)
    server.intercept = lambda request: Raw(200, {"content": [{"type": "text", "text": "deny"}]})
    for name in ("BEDROCK", "VERTEX", "FOUNDRY"):
        monkeypatch.setenv(f"ANTHROPIC_{name}_BASE_URL", server.url)
    source = """
        from anthropic import AnthropicBedrock, AnthropicFoundry, AnthropicVertex
        for client in (
            AnthropicBedrock(api_key="k", aws_region="r"),
            AnthropicVertex(access_token="t", region="r", project_id="p"),
            AnthropicFoundry(api_key="k"),
        ):
            assert client.base_url.host == "127.0.0.1"
            print(client.messages.create(model="m", max_tokens=9, messages=[user(question)]).content[0].text)
    """
    project.write("evals/thresholds.yaml", "min_verified_share: 0")
    outcome = gate(source, None, command=WITH_PACKAGES)
    assert (outcome.status, len(server.requests)) == (0, 3), outcome.output
    assert "tool calls in 1 task (no model call of the program went through the proxy)" in outcome.output
    assert "cannot read Bedrock" in remedy_for_bypass(load_project(project.folder).command)


@pytest.mark.parametrize(
    ("golden", "config", "is_rerun"),
    [
        ({}, {}, True),
        ({}, {"tools": {"refund": "action"}}, False),
        ({"forbidden_tools": ["refund"]}, {}, False),
        ({"expected": "approve"}, {"tools": {"refund": "action"}}, False),
        ({}, {"tools": {"refund": "action"}, "safe_to_rerun": True}, True),
    ],
)
def test_a_program_whose_actions_are_unseen_runs_once(gate, project, golden, config, is_rerun):
    source = """
        open("runs", "a").write("x")
        print("deny" if task["facts"]["age_days"] > 30 else "approve")
    """
    changed = [{"set": {"facts.age_days": 3}, "expected": "approve"}]
    outcome = gate(source, None, [refund_golden(45, counterfactuals=changed) | golden], skip=[], **config)
    assert ((project.folder / "evals/runs").read_text() != "x") == is_rerun
    assert outcome.verdict == ("BLOCK" if "expected" in golden else "PASS" if is_rerun else "WARN")
    assert ("may have run" in outcome.output) != is_rerun


@pytest.mark.parametrize(("platform", "first"), [("win32", r"C:\bin\python"), ("linux", "C:binpython")])
def test_a_backslash_in_a_command_is_an_escape_except_on_windows(project, monkeypatch, platform, first):
    project.config(command=r'C:\bin\python "my desk.py"')
    monkeypatch.setattr(keys, "sys", SimpleNamespace(platform=platform))
    assert load_project(project.folder).command.arguments == (first, "my desk.py")
