import json
import sys

import pytest

from tests.agents.command.conftest import PRELUDE
from tests.support.brains import faithful, refund_golden
from tests.support.model_server import Raw, Said

AGES = (10, 45)
PROGRAM = f"{PRELUDE}\nprint(ask(question))"


@pytest.fixture
def recording(project):
    return project.folder / "evals/recording.jsonl"


def judged(outcome):
    return [
        (task["id"], task["verdict"], task["cleared"], [(b["id"], b["outcome"]) for b in task["branches"]])
        for task in outcome.gate["tasks"]
    ]


@pytest.mark.parametrize("prefill", ["honour", "echo", "refuse", "ignore", "vllm"])
def test_a_replay_gives_the_recorded_run_with_no_server_and_no_key(chat, serve, project, prefill):
    server = serve(faithful, prefill)
    live = judged(chat(server, "--chp-record", ages=AGES, skip=[]))
    calls = len(server.requests)
    project.config(model="m", api_key_env="A_KEY_THAT_IS_NOT_SET")
    replay = project.run("--chp-offline")
    assert (replay.verdict, judged(replay), len(server.requests)) == ("PASS", live, calls)
    assert "recording.jsonl" in replay.output


def test_a_program_is_replayed(serve, project, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    project.write("evals/desk.py", PROGRAM)
    project.goldens(*map(refund_golden, AGES))
    project.config(command=[sys.executable, "-IS", "desk.py"])
    live = judged(project.run("--chp-record", f"--chp-base-url={serve(faithful).url}"))
    replay = project.run("--chp-offline")
    assert (replay.verdict, judged(replay)) == ("PASS", live)


def test_workers_and_a_warm_cache_record_the_same_file(chat, serve, project, recording, monkeypatch):
    chat(serve(faithful), "--chp-record", ages=AGES, model="llama.cpp/m", skip=[])
    first = recording.read_bytes()
    recording.unlink()
    project.load_only_our_plugins(monkeypatch)
    project.run("--chp-record", "-n2", subprocess=True)
    assert recording.read_bytes() == first
    assert json.loads(first.splitlines()[0]) == {"format": "chp-recording", "version": 1}
    assert b"127.0.0.1" not in first


def test_a_part_adds_to_the_recording_and_a_whole_run_replaces_it(chat, serve, project, recording):
    server = serve(faithful)
    chat(server, "--chp-record", ages=AGES)
    chat(server, "--chp-record", "-k", "age-10", ages=AGES)
    assert project.run("--chp-offline").verdict == "PASS"
    chat(server, "--chp-record", ages=(20,))
    assert b"45 days" not in recording.read_bytes()


def test_a_changed_prompt_is_named_even_with_its_reply_in_the_cache(chat, serve):
    server = serve(faithful)
    chat(server, "--chp-record", ages=AGES)
    assert chat(server, ages=AGES, system="Be brief.").verdict == "PASS"
    outcome = chat(server, "--chp-offline", ages=AGES, system="Be brief.")
    assert (outcome.verdict, outcome.codes("age-45")) == ("BLOCK", ["unrecorded_reply"])
    assert "--chp-record" in outcome.output


def test_any_missing_reply_clears_nothing_and_accuses_nobody(chat, serve, project, recording):
    chat(serve(faithful), "--chp-record", model="llama.cpp/m", skip=[])
    header, *lines = recording.read_text().splitlines(keepends=True)
    assert len(lines) > 2
    for lost in lines:
        recording.write_text(header + "".join(line for line in lines if line != lost))
        outcome = project.run("--chp-offline")
        assert (outcome.codes(), outcome.task()["cleared"]) == (["unrecorded_reply"], False)


@pytest.mark.parametrize("fault", [Raw(400, {"error": "too long"}), Said("The age", cut_off=True)])
def test_a_reply_that_failed_is_replayed_as_it_failed(chat, serve, project, fault):
    server = serve(lambda prompt: fault)
    server.intercept = lambda request: isinstance(fault, Raw) and fault
    live = chat(server, "--chp-record").task()["findings"]
    assert project.run("--chp-offline").task()["findings"] == live != []


def test_the_judges_replies_are_recorded(serve, project, recording):
    project.goldens({"id": "t", "input": "Refund?", "choices": ["ja", "nein"], "expected": "ja"})
    project.agent("def decide(task, run):\n    return 'Das geht leider gar nicht.'", model="m")
    project.run("--chp-record", f"--chp-base-url={serve(lambda prompt: 'Hm.').url}")
    assert b"Hm." in recording.read_bytes()
    assert "unrecorded_reply" not in project.run("--chp-offline").codes()
    recording.write_text(recording.read_text().splitlines()[0])
    assert project.run("--chp-offline").codes() == ["unrecorded_reply"]


@pytest.mark.parametrize(("private", "name"), [("123-45-6789", "ssn"), ("sk-0a1b2c3d4e5f6g7h", "a key")])
def test_a_key_or_personal_data_is_refused_by_name(chat, serve, recording, monkeypatch, private, name):
    monkeypatch.setenv("DESK_API_KEY", "sk-0a1b2c3d4e5f6g7h")
    outcome = chat(serve(lambda prompt: f"See {private}.\n{faithful(prompt)}"), "--chp-record")
    (finding,) = (f for f in outcome.task()["findings"] if f["code"] == "unrecorded_reply")
    assert outcome.verdict == "BLOCK"
    assert name in finding["message"]
    assert private not in recording.read_text()


@pytest.mark.parametrize("flag", ["--chp-offline", "--chp-record"])
@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{"format": "chp-recording", "version": 1}\n<<<<<<< HEAD\n', "recording.jsonl:2: "),
        ('{"format": "chp-recording", "version": 2}\n', "Upgrade pytest-chp"),
        ('{"id": "a golden"}\n', "recording.jsonl:1: "),
    ],
)
def test_a_damaged_recording_stops_the_run_and_is_kept(chat, serve, project, recording, flag, text, said):
    project.write("evals/recording.jsonl", text)
    server = serve(faithful)
    outcome = chat(server, flag)
    assert (outcome.status, server.requests, recording.read_text()) == (4, [], text)
    assert said in outcome.output


def test_no_recording_says_how_to_make_one(chat, serve):
    outcome = chat(serve(faithful), "--chp-offline")
    assert outcome.status == 4
    assert "--chp-record" in outcome.output


def test_a_run_that_calls_no_model_keeps_the_recording(chat, serve, project, recording):
    chat(serve(faithful), "--chp-record")
    before = recording.read_bytes()
    project.agent("def decide(task, run):\n    return 'deny'")
    outcome = project.run("--chp-record")
    assert (outcome.status, recording.read_bytes()) == (1, before)
    assert "left as it was" in outcome.output
