import json
from contextlib import closing
from datetime import date

import msgspec
import pytest

from pytest_chp.config.settings import Settings, Thresholds
from pytest_chp.core.traces import Patched
from pytest_chp.core.waivers import Waiver
from pytest_chp.gate.decision import Attempt, decide
from pytest_chp.gate.policy import Policy, judge_task
from pytest_chp.privacy.redactor import Redactor
from pytest_chp.report.gate_json import render_gate_json
from pytest_chp.runner.replay import replay
from pytest_chp.runner.storing import run_info, store_run
from pytest_chp.runner.transport import decode, encode
from pytest_chp.store.opening import open_store
from pytest_chp.store.records import RunRecord
from tests.store.samples import a_run, a_task

NAME = {"customer_name": "Mina Okafor"}


@pytest.mark.parametrize(
    ("hidden", "text", "result"),
    [
        ("mina@example.org", "Mail mina@example.org now.", None),
        ("mina@example.org", "", {"mina@example.org": 1}),
        ("219-09-9999", "Line one\n219-09-9999", None),
        ("4111111111111111", "", {"paid_with": 4111111111111111}),
        ("4111111111111111", "", 4111111111111111),
        ("Okafor", "Ms Okafor is owed a refund.", NAME),
        ("Okafor", "Ms Okafor is owed a refund.", json.dumps(NAME)),
        ("Okafor", "", json.dumps(json.dumps(NAME))),
        ("Okafor", "", repr(NAME)),
        ("Leeds", "Ship to Leeds.", {"address": {"city": "Leeds"}}),
        ("1984-02-11", "She gave 1984-02-11.", {"dob": "1984-02-11"}),
        ("2025550144", "phone 2025550143 2025550144", None),
        ("hunter-2-hunter-2", "It used hunter-2-hunter-2.", None),
        ("sk-0123456789abcdefgh", "", ["sk-0123456789abcdefgh"]),
    ],
)
def test_nothing_personal_or_secret_reaches_the_disk(sqlite_settings, monkeypatch, hidden, text, result):
    monkeypatch.setenv("SHOP_TOKEN", "hunter-2-hunter-2")
    record = a_run(tasks=[a_task(text=text, result=result)])
    with closing(open_store(sqlite_settings)) as store:
        store.save(record)
        written = b"".join(path.read_bytes() for path in sqlite_settings.state_dir.iterdir())
        loaded = store.load("run-1")
        store.delete(["run-1"])
        store.save(loaded)
        assert store.load("run-1") == loaded
    assert b"get_order" in written
    assert hidden.encode() not in written
    assert record == a_run(tasks=[a_task(text=text, result=result)])


def scrubbed(task):
    return msgspec.convert(Redactor().for_records().plain(task), type(task))


def test_ids_codes_and_dates_stay_usable():
    task = a_task("219-09-9999", "Order 4111111111111111 of 2026-02-11 was sent.", {"id": 7, "total": 1.5})
    assert scrubbed(task) == task


def test_a_name_that_is_one_of_our_words_breaks_nothing():
    task = scrubbed(a_task("BLOCK", result={"first_name": "BLOCK", "last_name": "step"}))
    assert (task.id, task.verdict, task.clean.steps[0].id) == ("BLOCK", "BLOCK", "step-1")


def test_offsets_hold_and_hidden_keys_stay_apart():
    task = scrubbed(a_task(text="Mail a@example.org now.", result={"a@example.org": 1, "b@example.org": 2}))
    assert task.clean.steps[0].text == task.claims[0].text == "Mail ************* now."
    assert list(task.clean.tool_calls[0].result.values()) == [1, 2]


def test_a_counterfactual_is_scrubbed_by_its_path():
    assert scrubbed(Patched("tools.get_user.last_name", "Okafor", "Li")).before == "******"


@pytest.mark.parametrize("day", [2, 20], ids=["waived", "waiver expired"])
def test_a_replay_repeats_findings_that_quoted_personal_data(sqlite_settings, day):
    task = a_task(text="Mina Okafor is at mina@example.org.", result=NAME)
    people, dates = ("ana@example.org", "ben@example.org"), (date(2026, 3, 1), date(2026, 3, 8))
    waiver = Waiver(task.id, "decorative_reasoning", "Ask cy@example.org.", *people, *dates)
    policy, attempt = Policy(Thresholds(), date(2026, 3, day), waivers=(waiver,)), Attempt("agent", 1)
    gate = Redactor().scrub_run(
        decide([decode(encode(judge_task(task, policy), Redactor()))], attempt, policy)
    )
    record = RunRecord(run_info(attempt, sqlite_settings), attempt, policy, gate)
    assert store_run(record, sqlite_settings, Redactor()) == []
    with closing(open_store(sqlite_settings)) as store:
        replayed = replay(store.load(store.runs()[0].info.id))
    first, again = (json.loads(render_gate_json(each))["tasks"][0]["findings"] for each in (gate, replayed))
    assert first == again
    assert "Ignored: *********** is at ****************." in [finding["message"] for finding in first]


def test_the_gate_saves_what_gate_json_says(project):
    project.agent("def decide(task, run):\n    return 'mina@example.org'\n")
    project.goldens({"id": "who", "input": "Who gets the receipt?", "expected": "nobody"})
    outcome = project.run()
    with closing(open_store(Settings(project.folder, (), project.folder))) as store:
        kept = json.loads(render_gate_json(store.load(store.runs()[0].info.id).gate))
    assert (outcome.status, kept["verdict"]) == (1, "BLOCK")
    assert kept["tasks"][0]["findings"] == outcome.task()["findings"]
    assert "*" * 16 in outcome.task()["findings"][0]["message"]
