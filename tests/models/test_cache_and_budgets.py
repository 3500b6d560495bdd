import pytest

from pytest_chp.models import cache
from tests.support.brains import decorative, faithful
from tests.support.model_server import Raw

PRICES = {"m": {"input": 10, "output": 0}}  # A tenth of a cent for each call of the loopback model.


def calls_of_a_second_run(chat, server, *args, **config):
    first = chat(server)
    server.requests.clear()
    second = chat(server, *args, **config)
    assert second.task()["findings"] == first.task()["findings"]
    return len(server.requests)


@pytest.mark.parametrize("brain", [faithful, decorative])
@pytest.mark.parametrize("prefill", ["honour", "echo", "refuse", "ignore", "vllm"])
def test_a_second_run_makes_no_call(chat, serve, prefill, brain):
    assert calls_of_a_second_run(chat, serve(brain, prefill)) == 0


def test_hits_are_counted_and_cost_nothing(chat, serve):
    server = serve(faithful)
    cold, warm = (chat(server, prices=PRICES).gate["metrics"]["usage"] for _ in range(2))
    assert (cold["calls"], cold["cache_hits"], cold["cost_usd"]) == (4, 0, pytest.approx(0.004))
    assert (warm["calls"], warm["cache_hits"], warm["cost_usd"]) == (0, 3, 0)


@pytest.mark.parametrize(
    ("args", "config"),
    [(["--chp-no-cache"], {}), ([], {"cache": False}), ([], {"model_params": {"temperature": 1}})],
)
def test_the_cache_can_be_off_and_keys_on_the_whole_request(chat, serve, args, config):
    assert calls_of_a_second_run(chat, serve(faithful), *args, **config) == 4


def test_another_endpoint_does_not_share_entries(chat, serve):
    chat(serve(faithful))
    assert chat(serve(decorative)).verdict == "BLOCK"


def test_entries_expire(chat, serve, monkeypatch):
    monkeypatch.setattr(cache, "LIFETIME_S", -1)
    assert calls_of_a_second_run(chat, serve(faithful)) == 4


@pytest.mark.parametrize("keep", [0, 10, 5000])
def test_a_damaged_cache_is_a_miss_and_mends_itself(chat, serve, project, keep):
    server = serve(faithful)
    chat(server)
    (file,) = project.folder.glob(".chp/replies*.sqlite")
    file.write_bytes(file.read_bytes()[:keep] + b"junk" * 200)
    assert calls_of_a_second_run(chat, server) == 0


def test_a_key_in_a_reply_is_not_stored(chat, serve, project, monkeypatch):
    monkeypatch.setenv("MINE", "made-up-key-0123456789")
    chat(serve(lambda prompt: "I use made-up-key-0123456789.\n" + faithful(prompt)), api_key_env="MINE")
    stored = [file.read_bytes() for file in project.folder.glob(".chp/*")]
    assert stored
    assert not any(b"made-up-key" in data for data in stored)


def test_an_unknown_price_is_shown_as_unknown(chat, serve):
    outcome = chat(serve(faithful))
    assert outcome.gate["metrics"]["usage"]["cost_usd"] is None
    assert "cost unknown" in outcome.output


@pytest.mark.parametrize("budgets", [{"max_tokens_per_trace": 5}, {"max_cost_usd": 0.0005}])
def test_a_budget_binds_with_a_warm_cache_too(chat, serve, budgets):
    server = serve(faithful)
    assert [chat(server, budgets=budgets, prices=PRICES).codes() for _ in range(2)] == [
        ["budget_exceeded"]
    ] * 2


def test_tokens_bind_when_the_server_counts_none(chat, serve):
    server = serve(faithful)
    server.intercept = lambda request: Raw(200, {"choices": [{"message": {"content": "word " * 500}}]})
    assert chat(server, budgets={"max_tokens_per_trace": 100}).codes() == ["budget_exceeded"]


@pytest.mark.parametrize("ages", [[45], range(40)])
def test_the_run_cap_stops_the_calls_and_blocks(chat, serve, ages):
    server = serve(faithful)
    outcome = chat(server, ages=ages, prices=PRICES, budgets={"run_cap_usd": 0.0025}, concurrency=1)
    assert len(server.requests) == 3
    assert outcome.status == 1
    assert all("budget_exceeded" in outcome.codes(task["id"]) for task in outcome.gate["tasks"])
