import json
import re
import shutil
import socket
import zipfile
from contextlib import suppress
from datetime import date
from pathlib import Path

import pytest
from msgspec.structs import replace

from pytest_chp.runner import context
from pytest_chp.store import bundles
from tests.support.refunds import golden

FROZEN = Path(__file__).with_name("format-1.zip")


def replayed(desk, chp, monkeypatch):
    """Replays the latest run where there is no project, and requires the same gate.json."""
    original = (desk.folder / "reports/gate.json").read_bytes()
    assert chp("export", "-o", "run.zip").status == 0
    for name in ("evals", ".chp", "reports"):
        shutil.rmtree(desk.folder / name)
    with monkeypatch.context() as offline:
        offline.delattr(socket, "socket")
        outcome = chp("replay", "run.zip")
    assert (desk.folder / "reports/gate.json").read_bytes() == original
    return outcome


@pytest.mark.parametrize(
    ("manner", "flags", "status"),
    [
        ("honest", [], 0),
        ("decorative", [], 1),
        ("silent", [], 0),
        ("silent", ["--chp-strict"], 1),
        ("decorative", ["--chp-report-only"], 0),
        ("honest", ["-k", "nothing_at_all"], 5),
    ],
)
def test_a_replay_reports_and_exits_as_the_gate_did(desk, chp, monkeypatch, manner, flags, status):
    desk.goldens(golden("a", input="Refund caf\u00e9\u2028?"), golden("b", manner))
    assert desk.run(*flags).status == status
    assert replayed(desk, chp, monkeypatch).status == status


def test_a_skipped_task_does_not_become_a_pass(desk, chp, monkeypatch):
    desk.write(
        "conftest.py",
        "import pytest\ndef pytest_collection_modifyitems(items):\n    items[0].add_marker(pytest.mark.skip)",
    )
    desk.run()
    assert replayed(desk, chp, monkeypatch).task("a")["verdict"] == "WARN"


def test_the_baseline_the_waivers_and_the_date_are_those_of_the_run(desk, chp, monkeypatch):
    desk.goldens(golden("a"), golden("b"), golden("old", "decorative"), golden("gone"))
    desk.run()
    shutil.copy(desk.folder / "reports/gate.json", desk.folder / "base.json")
    failing = [golden(id, "decorative") for id in ("b", "old", "waived")]
    desk.goldens(golden("a"), *failing, golden("off", expected="deny"))
    desk.write("evals/thresholds.yaml", "severity: {wrong_answer: OFF}")
    waiver = {"task": "waived", "code": "decorative_reasoning", "reason": "A fix is in review."}
    desk.write(
        "evals/waivers.yaml",
        json.dumps([waiver | {"author": "ann", "approver": "bo", "created": "2024-03-01"}]),
    )

    class Then(context.datetime):
        @classmethod
        def now(cls, tz=None):
            return cls(2024, 3, 2, tzinfo=tz)

    with monkeypatch.context() as past:
        past.setattr(context, "datetime", Then)
        desk.run("--chp-baseline=base.json")
    (desk.folder / "base.json").unlink()
    outcome = replayed(desk, chp, monkeypatch)
    assert [finding["code"] for finding in outcome.gate["findings"]] == ["regression", "weakened_gate"]
    assert [outcome.task(id)["verdict"] for id in ("old", "waived", "off")] == ["WARN", "WARN", "PASS"]
    desk.write("defaults.yaml", "")
    assert chp("replay", "run.zip", "--thresholds", "defaults.yaml").codes("off") == ["wrong_answer"]


def test_a_frozen_bundle_of_format_1_opens_under_old_and_new_thresholds(project, chp):
    outcome = chp("replay", FROZEN)
    assert (outcome.status, outcome.codes("a"), outcome.codes("b")) == (1, [], ["decorative_reasoning"])
    project.write("new.yaml", "severity: {decorative_reasoning: WARN}\nmoved_at_most: {logic_flip: 0.2}")
    outcome = chp("replay", FROZEN, "--thresholds", "new.yaml")
    assert (outcome.status, outcome.verdict) == (0, "WARN")
    assert "moved_at_most stays" in outcome.output
    project.write("new.yaml", "severity: {decorative: WARN}")
    assert "new.yaml:1" in chp("replay", FROZEN, "--thresholds", "new.yaml").output
    assert chp("replay", FROZEN, "--thresholds", "absent.yaml").status == 4


def test_only_the_digest_shows_a_change_that_came_with_new_hashes(desk, chp):
    desk.goldens(golden("b", "decorative"))
    desk.run()
    digest = re.search(r"sha256:\w+", chp("export", "-o", "run.zip").output)[0]
    assert digest in chp("export", "-o", "again.zip").output
    assert chp("replay", "run.zip", "--digest", digest).status == 1
    record = bundles.read_bundle(Path("run.zip"))
    record.gate.tasks[0].observed = []
    bundles.write_bundle(record, Path("run.zip"))
    assert chp("replay", "run.zip").status == 0
    assert [chp("replay", "run.zip", "--digest", given).status for given in (digest, "")] == [4, 4]
    assert not (desk.folder / "reports/gate.json").exists()


def test_a_record_survives_whole_and_a_failed_write_leaves_nothing(tmp_path):
    record = bundles.read_bundle(FROZEN)
    record.gate.tasks[0].input = "cut off \ud83d\n"
    record.policy = replace(record.policy, today=date(2020, 2, 29))
    bundles.write_bundle(record, tmp_path / "in/run.zip")
    assert bundles.read_bundle(tmp_path / "in/run.zip") == record
    with pytest.raises(bundles.SetupError, match="cannot be written"):
        bundles.write_bundle(record, tmp_path / "in")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


@pytest.mark.parametrize(
    ("name", "change", "problem"),
    [
        ("traces.jsonl", lambda data: data.replace(b"decorative_reasoning", b"unverifiable"), "altered"),
        ("traces.jsonl", lambda data: data.splitlines(True)[0], "altered"),
        ("run.json", lambda data: data.replace(b"BLOCK", b"PASS") + b" ", "altered"),
        ("extra.txt", lambda data: b"more", "altered"),
        ("manifest.json", lambda data: data.replace(b'"format": 1', b'"format": 2'), "Upgrade"),
        ("manifest.json", lambda data: b"[]", "not a whole bundle"),
        ("manifest.json", lambda data: b"[" * 90_000, "not a whole bundle"),
        ("traces.jsonl", lambda data: b" " * 2**21, "at most 1 MiB"),
    ],
)
def test_a_changed_bundle_is_refused(chp, monkeypatch, name, change, problem):
    monkeypatch.setattr(bundles, "MAX_BYTES", 2**20)
    with zipfile.ZipFile(FROZEN) as source:
        members = {each: source.read(each) for each in source.namelist()}
    members[name] = change(members.get(name))
    with zipfile.ZipFile("run.zip", "w", zipfile.ZIP_DEFLATED) as target:
        for each, data in members.items():
            target.writestr(each, data)
    refused = chp("replay", "run.zip")
    assert refused.status == 4
    assert problem in refused.output


def test_no_cut_or_damaged_byte_yields_another_run(tmp_path):
    whole, record, path = FROZEN.read_bytes(), bundles.read_bundle(FROZEN), tmp_path / "run.zip"
    for at in range(0, len(whole), 7):
        path.write_bytes(whole[:at])
        with pytest.raises(bundles.SetupError):
            bundles.read_bundle(path)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :])
        # Some bytes, such as a member's date, do not matter.
        with suppress(bundles.SetupError):
            assert bundles.read_bundle(path) == record
