import fcntl
import json

import pytest

from pytest_chp.agents.command.output import read_answer
from pytest_chp.agents.command.process import Exit
from tests.support.brains import faithful, refund_golden
from tests.support.model_server import Raw, Said

WITH_FALLBACK = """
    try:
        print(ask(question))
    except Exception:
        print("deny")
"""


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("print('deny'); sys.exit('no database')", "status 1; its stderr ends: no database"),
        ("", "printed no answer"),
        ("send(os.environ['OPENAI_BASE_URL'] + '/chat/completions', b'{')", "is not JSON"),
        ("post('/responses', input='Hi', conversation='c')", "cannot branch"),
    ],
)
def test_a_faulty_program_is_an_agent_error(gate, serve, source, message):
    outcome = gate(source, serve(faithful))
    assert outcome.codes() == ["agent_error"]
    assert message in outcome.task()["findings"][0]["message"]


def test_a_missing_program_stops_the_gate(gate, serve):
    outcome = gate("", serve(faithful), [refund_golden(1), refund_golden(2)], command="./absent")
    assert outcome.status == 4
    assert outcome.output.count("cannot start './absent'") == 1


@pytest.mark.parametrize(
    ("end", "code"), [("time.sleep(60)", "budget_exceeded"), ("print('deny')", "unverifiable")]
)
def test_no_child_outlives_its_run(gate, serve, project, end, code):
    source = f"""
        import fcntl, time
        fcntl.flock(held := open("lock", "w"), fcntl.LOCK_EX)
        if not os.fork():
            time.sleep(60)
        {end}
    """
    assert gate(source, serve(faithful), budgets={"timeout_s": 1.5}).codes() == [code]
    with (project.folder / "evals/lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_a_fallback_is_never_the_answer(gate, serve):
    server = serve(lambda prompt: Said("The age", cut_off=True))
    assert gate(WITH_FALLBACK, server).codes() == ["budget_exceeded"]
    server.intercept = lambda request: Raw(401, {"error": {"message": "bad key"}})
    outcome = gate(WITH_FALLBACK, server)
    assert (outcome.status, len(server.requests)) == (4, 2)


def test_stdin_holds_the_task_and_no_expected_answer(gate, serve):
    golden = refund_golden(45, expected="a secret", choices=None, evidence=[{"id": "d", "text": "Rules."}])
    task = json.loads(gate("print(json.dumps(task))", serve(faithful), [golden]).task()["answer"])
    assert task["evidence"] == [{"id": "d", "text": "Rules."}]
    assert "a secret" not in str(task)


@pytest.mark.parametrize(("config", "key"), [({}, "the-programs"), ({"api_key_env": "MINE"}, "the-configs")])
def test_calls_go_where_the_user_had_pointed_them(gate, serve, monkeypatch, config, key):
    server = serve(faithful)
    server.intercept = lambda request: Raw(200, {"data": [1]}) if "embed" in request.path else None
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "the-programs")
    monkeypatch.setenv("MINE", "the-configs")
    source = "assert post('/embeddings', input='a') == {'data': [1]}; print(ask(question))"
    assert gate(source, None, **config).verdict == "PASS"
    assert {request.path for request in server.requests} == {"/v1/embeddings", "/v1/chat/completions"}
    assert {request.headers["authorization"] for request in server.requests} == {f"Bearer {key}"}


@pytest.mark.parametrize(
    ("stdout", "reply", "answer"),
    [
        ("loading\n\x1b[1mdeny\x1b[0m\n", "", "deny"),
        ('[info] up\n{\n  "decision": "deny"\n}', "", '{\n  "decision": "deny"\n}'),
        ("log\nIt is old.\nAnswer: deny", "It is old.\nAnswer: deny", "deny"),
        ("It is old. I deny it.", "It is old. I deny it.", "It is old. I deny it."),
        ("Deny. It is old.", "Deny. It is old.", "Deny. It is old."),
        ("Answer: approve\ndeny", "Answer: approve", "deny"),
        ("Answer: approve\ndo not approve", "Answer: approve", "do not approve"),
        ("Answer: deny\ntook 3 s", "", "deny"),
    ],
)
def test_the_answer_is_found_after_logs(stdout, reply, answer):
    assert read_answer(Exit(0, stdout, ""), reply, ["approve", "deny"]) == answer
