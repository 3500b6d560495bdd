import socket

import pytest

from pytest_chp.models import connection
from tests.support.brains import faithful
from tests.support.model_server import Raw, Said

KEY = "made-up-key-0123456789"


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(connection, "FIRST_WAIT_S", 0.001)


def failing(server, *answers):
    waiting = list(answers)
    server.intercept = lambda request: waiting.pop(0) if waiting else None
    return server


def error(status, message, **headers):
    return Raw(status, {"error": {"message": message}}, headers)


def test_passing_faults_are_retried_and_counted(chat, serve):
    limited = Raw(429, "slow down", {"Retry-After": "0.01"})
    outcome = chat(failing(serve(faithful), limited, Raw(529), Raw(503, "<html>")))
    assert (outcome.verdict, outcome.gate["metrics"]["usage"]["retries"]) == ("PASS", 3)


def test_retries_are_bounded(chat, serve):
    server = failing(serve(faithful), *[Raw(500)] * 99)
    assert chat(server).codes() == ["agent_error"]
    assert len(server.requests) == 5


@pytest.mark.parametrize(
    "header",
    [{"Retry-After": "3600"}, {"retry-after-ms": "900000"}, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}],
)
def test_a_wait_past_the_budget_ends_the_run_with_the_reason(chat, serve, header):
    outcome = chat(failing(serve(faithful), Raw(429, "", header)))
    assert outcome.codes() == ["budget_exceeded"]
    assert "answered 429" in outcome.output


@pytest.mark.parametrize(
    "answer",
    [
        error(401, f"Incorrect API key provided: {KEY}"),
        error(404, "The model `m` does not exist"),
        Raw(400, [{"error": {"message": "API key not valid. Please pass a valid API key."}}]),
        Raw(429, {"error": {"message": "You exceeded your quota", "code": "insufficient_quota"}}),
        Raw(307, "", {"Location": "/elsewhere"}),
    ],
)
def test_a_wrong_setup_stops_early_with_one_message(chat, serve, monkeypatch, answer):
    monkeypatch.setenv("MINE", KEY)
    server = failing(serve(faithful), *[answer] * 99)
    outcome = chat(server, ages=range(40), api_key_env="MINE", concurrency=2)
    assert outcome.status == 4
    assert outcome.output.count(f"answered {answer.status}") == 1
    assert len(server.requests) <= 2
    assert KEY not in outcome.output + outcome.html + str(outcome.gate)


def test_a_closed_port_is_a_setup_error(chat, serve):
    server = serve(faithful)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        server.url = f"http://127.0.0.1:{reserved.getsockname()[1]}/v1"
        outcome = chat(server)
    assert outcome.status == 4
    assert "cannot reach" in outcome.output


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (Said(""), "agent_error"),
        (Said("", reasoning="Answer: deny"), "agent_error"),
        (Said("Answer: deny", cut_off=True), "budget_exceeded"),
        (
            Raw(200, {"choices": [{"message": {"content": None, "refusal": "No. Answer: deny"}}]}),
            "agent_error",
        ),
        (
            Raw(200, {"choices": [{"message": {"content": "deny"}, "finish_reason": "content_filter"}]}),
            "agent_error",
        ),
        (Raw(200, "upstream reset"), "agent_error"),
        (Raw(200, {"choices": []}), "agent_error"),
    ],
)
def test_a_non_answer_is_an_error_and_is_not_cached(chat, serve, reply, code):
    server = failing(serve(faithful), reply) if isinstance(reply, Raw) else serve(lambda prompt: reply)
    assert chat(server).codes() == [code]
    server.brain = faithful
    assert chat(server).verdict == "PASS"


def test_refused_parameters_are_dropped_or_renamed_once(chat, serve):
    complaints = {
        "temperature": "Unsupported value: 'temperature' does not support 0 with this model.",
        "seed": 'Invalid JSON payload received. Unknown name "seed": Cannot find field.',
        "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
    }
    server = serve(faithful)
    server.intercept = lambda request: next(
        (error(400, m) for p, m in complaints.items() if p in request.body), None
    )
    outcome = chat(server)
    assert outcome.verdict == "PASS"
    assert outcome.gate["metrics"]["usage"]["dropped_params"] == ["seed", "temperature"]
    assert len(server.requests) == 3 + 4
    assert server.requests[-1].body["max_completion_tokens"] == 8000


@pytest.mark.parametrize(
    ("model", "variable", "header"),
    [
        ("openai/a/b", "OPENAI_API_KEY", "authorization"),
        ("groq/a/b", "GROQ_API_KEY", "authorization"),
        ("google/a/b", "GOOGLE_API_KEY", "authorization"),
        ("anthropic/a/b", "ANTHROPIC_API_KEY", "x-api-key"),
    ],
)
def test_a_provider_implies_its_key_variable(chat, serve, monkeypatch, model, variable, header):
    monkeypatch.setenv(variable, KEY)
    server = serve(faithful)
    assert chat(server, model=model).verdict == "PASS"
    assert (server.requests[0].body["model"], server.requests[0].headers[header][-len(KEY) :]) == ("a/b", KEY)


def test_a_missing_key_is_named_before_any_call(project, monkeypatch):
    monkeypatch.delenv("GROQ_API_KEY", raising=False)
    project.goldens({"input": "Yes?"})
    outcome = project.run("--chp-model=groq/m")
    assert outcome.status == 4
    assert "GROQ_API_KEY is not set" in outcome.output


@pytest.mark.parametrize("body", ["<!doctype html><p>Sign in", {"error": "Unexpected endpoint or method."}])
def test_a_url_that_answers_200_with_no_api_stops_the_gate(chat, serve, body):
    outcome = chat(failing(serve(faithful), Raw(200, body)))
    assert outcome.status == 4
    assert "most base URLs end in /v1" in outcome.output


def test_a_stray_page_from_a_working_url_costs_one_call(chat, serve):
    outcome = chat(failing(serve(faithful), None, *[Raw(200, "<html>")] * 99))
    assert outcome.status != 4
    assert set(outcome.codes()) == {"unverifiable"}
