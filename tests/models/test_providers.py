"""Where each provider differs from the rest."""

import pytest

from pytest_chp.config.load import load_project
from pytest_chp.core.errors import SetupError
from pytest_chp.models import connection
from pytest_chp.models.providers import key_routes, model_endpoint
from tests.support.brains import faithful, refund_golden
from tests.support.model_server import Raw, Said

KEY = "made-up-key-0123456789"
LOOK = {"type": "function", "function": {"name": "look", "parameters": {"type": "object"}}}
NO_TOOLS_HERE = (
    "Function tools with reasoning_effort are not supported for m in /v1/chat/completions. "
    "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
)


def first(server, *answers):
    waiting = list(answers)
    server.intercept = lambda request: waiting.pop(0) if waiting else None
    return server


def looks_first(prompt):
    return faithful(prompt) if prompt.tool_results else Said(calls=[("look", {})])


@pytest.mark.parametrize(
    ("prefix", "variable", "header"),
    [
        ("openrouter", "OPENROUTER_API_KEY", "authorization"),
        ("vllm", "VLLM_API_KEY", "authorization"),
        ("deepseek", "DEEPSEEK_API_KEY", "authorization"),
        ("azure", "AZURE_OPENAI_API_KEY", "api-key"),
    ],
)
def test_the_rest_of_a_name_goes_whole_with_the_providers_key(
    chat, serve, monkeypatch, prefix, variable, header
):
    monkeypatch.setenv(variable, KEY)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "another-key-0123456789")
    server = serve(faithful)
    outcome = chat(server, model=f"{prefix}/anthropic/claude-x")
    request = server.requests[0]
    assert (outcome.verdict, request.body["model"]) == ("PASS", "anthropic/claude-x")
    assert request.headers[header].endswith(KEY)
    assert "another-key" not in str(server.requests)
    assert f"{variable} goes to {server.url.split('/')[2]}" in outcome.output


@pytest.mark.parametrize("model", ["azure/m", "deepseek/m", "openrouter/a/m"])
@pytest.mark.parametrize("api_key_env", [None, "GATEWAY_KEY"])
def test_a_gateways_own_name_for_a_model_is_sent_whole(project, monkeypatch, model, api_key_env):
    for variable in ("AZURE_OPENAI_API_KEY", "DEEPSEEK_API_KEY", "OPENROUTER_API_KEY", "GATEWAY_KEY"):
        monkeypatch.setenv(variable, KEY if api_key_env else "")
    keys = {"api_key_env": api_key_env} if api_key_env else {}
    project.config(model="m", judge=model, base_url="http://127.0.0.1:1/v1", **keys)
    settings = load_project(project.folder)
    assert model_endpoint(settings, model).model == model
    assert key_routes(settings) == [f"{api_key_env or 'no key'} goes to 127.0.0.1:1"]


@pytest.mark.parametrize(("key", "name"), [(KEY, "m"), ("", "deepseek/m")])
def test_a_recording_is_replayed_with_or_without_the_providers_key(chat, serve, monkeypatch, key, name):
    server = serve(faithful)
    monkeypatch.setenv("DEEPSEEK_API_KEY", key)
    chat(server, "--chp-record", model="deepseek/m")
    assert server.requests[0].body["model"] == name
    monkeypatch.setenv("DEEPSEEK_API_KEY", "" if key else KEY)
    assert chat(server, "--chp-offline", model="deepseek/m").verdict == "PASS"


def test_a_vendors_key_does_not_go_to_openrouter(project, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    project.config(model="anthropic/claude-x", base_url="https://openrouter.ai/api/v1")
    settings = load_project(project.folder)
    assert key_routes(settings) == ["OPENROUTER_API_KEY goes to openrouter.ai"]
    assert model_endpoint(settings, settings.model).model == "anthropic/claude-x"


def test_azure_is_found_by_its_own_variable(project, serve, monkeypatch):
    server = serve(faithful)
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url.removesuffix("v1"))
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    project.goldens(refund_golden(45))
    assert project.run("--chp-model=azure/m").verdict == "PASS"
    assert server.requests[0].path == "/openai/v1/chat/completions"


@pytest.mark.parametrize(
    ("model", "path", "refusals"),
    [("openai-responses/m", "", 0), ("m", "/responses", 0), ("openai/m", "", 1)],
)
def test_a_model_is_the_agent_on_responses(project, serve, model, path, refusals):
    server = serve(looks_first)
    server.intercept = lambda request: "messages" in request.body and Raw(400, {"error": NO_TOOLS_HERE})
    project.goldens(refund_golden(45, tools=[LOOK], tool_results=[{"name": "look", "result": "fine"}]))
    params = {"reasoning_effort": "low", "max_tokens": 99}
    project.config(model=model, base_url=server.url + path, model_params=params)
    outcome = project.run()
    assert outcome.verdict == "PASS", outcome.output
    assert sum(request.path != "/v1/responses" for request in server.requests) == refusals
    body = server.requests[refusals].body
    assert (body["reasoning"], body["max_output_tokens"]) == ({"effort": "low"}, 99)
    assert body["tools"] == [{"type": "function", "strict": False, **LOOK["function"]}]


@pytest.mark.parametrize(
    ("model", "given", "reasoning", "signature"),
    [
        ("google/m", True, None, "abc"),
        ("google/m", False, None, "skip_thought_signature_validator"),
        ("deepseek/m", True, "Hm.", None),
        ("deepseek/m", False, "", None),
        ("groq/m", True, None, None),
    ],
)
def test_a_frozen_call_carries_what_its_provider_wants(
    project, serve, monkeypatch, model, given, reasoning, signature
):
    monkeypatch.setenv("DEEPSEEK_API_KEY", KEY)
    call = {"id": "c", "function": {"name": "look", "arguments": "{}"}}
    turn = {"role": "assistant", "tool_calls": [call]}
    if given:
        turn["reasoning_content"], call["extra_content"] = "Hm.", {"google": {"thought_signature": "abc"}}
    golden, server = refund_golden(45), serve(faithful)
    messages = [{"role": "user", "content": golden["input"]}, turn, {"role": "tool", "content": "fine"}]
    project.goldens(golden | {"messages": messages})
    project.config(model=model, base_url=server.url)
    project.run()
    sent = server.requests[0].body["messages"][2]
    assert sent.get("reasoning_content") == reasoning
    assert sent["tool_calls"][0].get("extra_content") == (
        signature and {"google": {"thought_signature": signature}}
    )


def refusal(category):
    details = {"category": category, "explanation": "Not this."}
    return Raw(200, {"content": [], "stop_reason": "refusal", "stop_details": details})


def test_a_refusal_is_named(chat, serve):
    outcome = chat(first(serve(faithful), refusal("cyber")), model="anthropic/m")
    assert (outcome.codes(), "cyber: Not this." in outcome.output) == (["agent_error"], True)


def test_a_model_that_will_not_show_its_reasoning_is_asked_only_to_answer(chat, serve):
    server = serve(lambda prompt: faithful(prompt).splitlines()[-1])
    server.intercept = lambda request: "step by step" in str(request.body) and refusal("reasoning_extraction")
    outcome = chat(server, model="anthropic/m", ages=(10, 45), skip=[])
    assert outcome.verdict == "PASS", outcome.output


def test_a_summary_that_a_gateway_passes_on_is_not_edited(chat, serve):
    message = {"content": "Answer: deny", "reasoning_details": [{"type": "reasoning.text", "signature": "s"}]}
    server = serve(faithful)
    server.intercept = lambda request: Raw(
        200, {"choices": [{"message": {**message, "reasoning": "The age of 45 days is over the limit."}}]}
    )
    outcome = chat(server)
    assert (outcome.codes(), outcome.task()["branches"]) == (["unverifiable"], [])


def test_a_paused_model_is_asked_to_go_on(chat, serve):
    search = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}}
    server = first(serve(faithful), Raw(200, {"content": [search], "stop_reason": "pause_turn"}))
    assert chat(server, model="anthropic/m").task()["answer"] == "deny"
    assert server.requests[1].body["messages"][-1]["content"] == [search]


def test_a_limit_that_the_plan_cannot_afford_is_dropped(chat, serve):
    server = serve(faithful)
    too_large = Raw(413, {"error": {"message": "Request too large on tokens per minute (TPM): Limit 8000"}})
    server.intercept = lambda request: "max_completion_tokens" in request.body and too_large
    outcome = chat(server, model="groq/m")
    assert outcome.verdict == "PASS"
    assert outcome.gate["metrics"]["usage"]["dropped_params"] == ["max_completion_tokens"]


def test_a_wait_is_read_from_the_body(chat, serve):
    outcome = chat(first(serve(faithful), Raw(429, [{"error": {"details": [{"retryDelay": "3300s"}]}}])))
    assert (outcome.codes(), "a wait of 3.3e+03 s" in outcome.output) == (["budget_exceeded"], True)


def test_a_fault_behind_a_200_is_retried(chat, serve):
    fault = {"error": {"code": 502, "message": "Provider returned error"}}
    outcome = chat(first(serve(faithful), Raw(200, fault), Raw(200, {"choices": [fault]})))
    assert (outcome.verdict, outcome.gate["metrics"]["usage"]["retries"]) == ("PASS", 2)


def test_a_flagged_input_fails_only_its_task(chat, serve):
    server = serve(faithful)
    flagged = Raw(403, {"error": {"code": 403, "message": "Your input was flagged for violence"}})
    server.intercept = lambda request: '": 45' in request.body["messages"][0]["content"] and flagged
    outcome = chat(server, ages=(10, 45))
    assert (outcome.codes("age-10"), outcome.codes("age-45")) == ([], ["agent_error"])


def test_thinking_that_is_only_in_the_total_counts(chat, serve):
    usage = {"prompt_tokens": 9, "completion_tokens": 3, "total_tokens": 105}
    reply = Raw(200, {"choices": [{"message": {"content": "Answer: deny"}}], "usage": usage})
    outcome = chat(first(serve(faithful), reply), budgets={"max_tokens_per_trace": 50})
    assert (outcome.codes(), "generated 96 tokens" in outcome.output) == (["budget_exceeded"], True)


def test_all_proxy_is_heeded(monkeypatch):
    for name in ("https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ALL_PROXY", "127.0.0.1:3128")
    assert connection.proxy_for("https://one.invalid/v1") == "http://127.0.0.1:3128"
    monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1:1080")
    assert connection.proxy_for("https://two.invalid/v1") is None
    monkeypatch.setenv("HTTPS_PROXY", "socks5://127.0.0.1:1080")
    with pytest.raises(SetupError, match="SOCKS"):
        connection.proxy_for("https://three.invalid/v1")


def test_a_failed_handshake_is_not_taken_for_a_stopped_server(chat, serve):
    server = serve(faithful)
    server.url = server.url.replace("http:", "https:")
    outcome = chat(server)
    assert (outcome.status, "SSL_CERT_FILE" in outcome.output) == (4, True)
