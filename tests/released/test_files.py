"""Files that the release stored open whole. `write_files.py` says how they were made."""

import json
import shutil
import sqlite3
import time
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from pytest_chp import ContextSelector, Decisions, check_packet, expand_context, open_ledger
from tests.released.inputs import CHAT_AGENT, CONVERSATION, TEST_RUN, cache_key, commit, set_up_project

FILES = Path(__file__).with_name("files")
EARLIER, LATEST = "20250303-120003-737fbe", "20250303-120014-9ae343"
DIGEST = "sha256:6cc97ee1c8bdb9e2859b4dea79cbff5c256b12b408c9bf40f31aadc7ce118bf3"


def read(name):
    return (FILES / name).read_text(encoding="utf-8")


def restore(dump, path):
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as db:
        db.executescript(read(dump))
    return path


def changes(old, new, path="$"):
    """Where `new` lacks or alters a value of `old`. It may have more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        parts = [(value, new.get(key, "(gone)"), f"{path}.{key}") for key, value in old.items()]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        parts = [(value, new[index], f"{path}[{index}]") for index, value in enumerate(old)]
    else:
        return [] if old == new else [f"{path} was {old!r}, and is {new!r}"]
    return [change for part in parts for change in changes(*part)]


def released_gate():
    """Less the sentences that are written when a run is judged, which may be reworded."""
    gate = json.loads(read("gate.json"))
    del gate["differences"]["summary"]
    for finding in gate["findings"]:
        del finding["message"], finding["fix"]
    for task in gate["tasks"]:
        for finding in task["findings"]:
            finding.pop("tolerated", None)
    return gate


def contents(bundle):
    with zipfile.ZipFile(bundle) as members:
        tasks = list(map(json.loads, members.read("traces.jsonl").splitlines()))
        return {"run": json.loads(members.read("run.json")), "tasks": tasks}


@pytest.fixture
def desk(project):
    set_up_project(project.folder)
    return project


@pytest.fixture
def store(desk):
    restore("store.sql", desk.folder / ".chp/store.sqlite")


def test_a_bundle_replays_to_the_gate_json_of_the_release(chp):
    outcome = chp("replay", FILES / "bundle.zip", "--digest", DIGEST)
    assert outcome.status == 1, outcome.output
    assert changes(released_gate(), outcome.gate) == []


def test_a_bundle_keeps_the_findings_that_were_switched_off(project, chp):
    project.write("defaults.yaml", "")
    outcome = chp("replay", FILES / "bundle.zip", "--thresholds", "defaults.yaml")
    assert outcome.codes("packet") == ["invalid_packet", "unverifiable"]


def test_shards_merge_to_the_gate_json_of_the_whole_run(desk, chp):
    outcome = chp("merge", FILES)
    assert outcome.status == 1, outcome.output
    whole = released_gate()
    del whole["metrics"]["seconds"]
    assert changes(whole, outcome.gate) == []


def test_a_stored_run_exports_with_every_value_that_the_release_exported(store, chp):
    assert chp("export", LATEST, "-o", "run.zip").status == 0
    assert changes(contents(FILES / "bundle.zip"), contents("run.zip")) == []


@pytest.mark.parametrize(
    ("command", "texts"),
    [
        (["runs"], [EARLIER, LATEST, "main", "agent.py:decide"]),
        (["show"], [LATEST, "regression", "80 + 5 is 85", "MF-EXCLUDED", "2025-03-10"]),
        (["show", EARLIER], ["mended", "wrong_answer"]),
        (["show", LATEST, "honest"], ["Zoë", "age_days", "within 30 days", "counterfactual-1"]),
        (["show", LATEST, "action"], ["refund", '"amount": 80']),
        (["diff"], [EARLIER, LATEST, "decorative_reasoning", "mended", "dropped"]),
        (["calibrate", "--dry-run"], ["logic_flip", "paraphrase"]),
        (["prune", "--dry-run"], [EARLIER]),
    ],
)
def test_the_commands_read_the_store(store, chp, command, texts):
    outcome = chp(*command)
    assert outcome.status == 0, outcome.output
    assert [text for text in texts if text not in outcome.output] == []


def test_a_stored_run_is_drawn_again(store, chp):
    outcome = chp("report", LATEST, "-o", "reports/report.html")
    texts = ["Zoë", "within 30 days", "80 + 5 is 85", "MF-EXCLUDED", "A fix is in review", "ineligible"]
    assert [text for text in texts if text not in outcome.html] == []


@pytest.mark.parametrize("baseline", ["gate.json", "main"], ids=["gate.json", "stored run"])
def test_a_released_run_is_a_baseline_and_the_store_takes_a_new_run(desk, store, chp, baseline):
    shutil.copy(FILES / "gate.json", desk.folder)
    commit(desk.folder)
    wrong = {"input": "Refund?", "choices": ["approve", "deny"], "facts": {"fault": "guess"}}
    tasks = [wrong | {"id": id, "expected": "approve"} for id in ("wrong", "mended")]
    desk.write("now.json", json.dumps([*tasks, wrong | {"id": "waived", "expected": "deny"}]))
    differences = desk.run("--chp-goldens=now.json", f"--chp-baseline={baseline}").gate["differences"]
    assert [task["id"] for task in differences["newly_failing"]] == ["mended"]
    assert differences["expected_changed"] == ["waived"]
    assert set(differences["removed"]) == {
        "honest",
        "decorative",
        "contradicted",
        "silent",
        "action",
        "packet",
    }
    runs = chp("runs").output
    assert (runs.count("agent.py:decide"), EARLIER in runs, LATEST in runs) == (3, True, True)


def test_a_playbook_counts_the_run_that_it_has_not_read(desk, store, chp):
    path = shutil.copy(FILES / "playbook.yaml", desk.folder / "evals")
    released = yaml.safe_load(read("playbook.yaml"))
    prompt = chp("playbook", "--prompt").output
    assert [rule["content"] in prompt for rule in released["rules"]] == [True, True]
    assert chp("playbook").status == 0
    updated = yaml.safe_load(Path(path).read_text())
    rules = {rule["id"]: rule for rule in updated["rules"]}
    for rule in released["rules"]:
        now = rules[rule["id"]]
        # Of its two tasks, one was mended and one is still wrong.
        assert (now["helpful"], now["harmful"]) == (1, 1)
        assert [now[key] for key in ("section", "content", "since")] == [
            rule[key] for key in ("section", "content", "since")
        ]
        assert all(set(tasks) <= set(now["faults"][fault]) for fault, tasks in rule["faults"].items())
    assert set(released["learnt"]) <= set(updated["learnt"])
    assert updated["runs"] == [EARLIER, LATEST]


def test_a_waiver_is_read_and_has_expired(desk):
    desk.write("evals/waivers.yaml", read("waivers.yaml"))
    outcome = desk.run("-k", "waived")
    assert {"wrong_answer", "expired_waiver"} <= set(outcome.codes())
    assert changes([released_gate()["waivers"][0] | {"state": "expired"}], outcome.gate["waivers"]) == []


def test_chp_waive_adds_to_the_waivers(desk, chp):
    path = desk.write("evals/waivers.yaml", read("waivers.yaml"))
    assert (
        chp("waive", "waived", "wrong_answer", "--reason=Again", "--author=Ann", "--approver=Bo").status == 0
    )
    assert path.read_text().startswith(read("waivers.yaml"))
    assert desk.run("-k", "waived").task()["verdict"] == "WARN"


def test_a_cached_reply_is_used(project, serve):
    """Its key holds the server's port and it lasts 7 days, so those two are renewed."""
    server = serve(lambda prompt: "deny")
    with (
        closing(sqlite3.connect(restore("replies.sql", project.folder / ".chp/replies-v1.sqlite"))) as db,
        db,
    ):
        db.execute("UPDATE replies SET key = ?, stored_at = ?", [cache_key(server.url), time.time()])
    project.agent(CHAT_AGENT, model="desk", base_url=server.url, judge="builtin")
    project.goldens({"input": "Refund order A7"})
    assert project.run().task()["answer"] == "approve, as cached"


def test_a_ledger_gives_back_its_rows_and_takes_the_next_hop(tmp_path):
    path = restore("ledger.sql", tmp_path / "ledger.db")
    with closing(sqlite3.connect(path)) as db:
        written = [json.loads(body) for (body,) in db.execute("SELECT body FROM ledger ORDER BY id")]
    ledger = open_ledger(path)
    assert [{key: getattr(row, key) for key in written[0]} for row in ledger.rows("run-1")] == written
    manifest = {"agent_id": "bank", "task": "Pay.", "token_budget": 50, "on_missing": "ledger_fallback"}
    selector = ContextSelector(manifest | {"requires": {"must_carry": ["order_id"]}}, ledger=ledger)
    assert [chunk["content"] for chunk in selector.select([], session_id="run-1").delivered] == [
        "order_id: A7"
    ]
    assert [row.hop_number for row in ledger.rows("run-1")] == [0, 0, 1, 1, 2]


def test_a_registry_shows_its_cases_and_takes_the_next_step(project, chp):
    path = shutil.copy(FILES / "registry.json", project.folder / ".chp_registry.json")
    released = json.loads(read("registry.json"))
    assert [(each.id, each.status, each.packet, each.reason) for each in Decisions(path)] == [
        (id, case["status"], case["chp"]["waiting_packet"], case["chp"]["reason"])
        for id, case in released.items()
    ]
    shown = chp("decision", "show", "move-search").output.replace(
        released["move-search"]["chp"]["waiting_packet"], ""
    )
    texts = [
        "LOCKED",
        "90",
        "Reindexing is slow",
        "No way back",
        "Egress is not priced",
        "A clean replay",
        "sam",
    ]
    assert [text for text in texts if text not in shown] == []
    assert chp("decision", "receive", "move-search", "--answer=We reindex at night").status == 0
    after = json.loads(path.read_text(encoding="utf-8"))
    for registry in (released, after):
        case = registry["move-search"]
        del case["chp"]["waiting_packet"], case["dossier"]["prior_round_summary"]
    assert changes(released, after) == []
    assert "We reindex at night" in Decisions(path).show("move-search").packet


@pytest.mark.parametrize(("format", "source"), [("cmchp", CONVERSATION), ("decision-evidence", TEST_RUN)])
def test_a_packet_is_still_valid_against_its_source(format, source):
    check = check_packet(FILES / f"{format}.json", source=source)
    assert (check.format, check.violations) == (format, [])


def test_a_cmchp_packet_still_expands():
    prompt = expand_context(FILES / "cmchp.json")
    assert [text for text in ("nightly export", "schema", "batch_size=250") if text not in prompt] == []
