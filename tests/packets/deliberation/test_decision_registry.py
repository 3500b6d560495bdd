import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from pytest_chp import Decisions, check_packet
from pytest_chp.core.errors import SetupError
from tests.packets.deliberation.parts import ID, PROPOSAL, REVIEW, play, reply_to

WRITER = """
import json, pathlib, sys
from pytest_chp import Decisions

def stall_half_way(path, data):
    with path.open("wb") as file:
        file.write(data[: len(data) // 2])
    print("writing", flush=True)
    sys.stdin.readline()

path, name, proposal = sys.argv[1:]
if name == "doomed":
    pathlib.Path.write_bytes = stall_half_way
else:
    print("ready", flush=True)
    sys.stdin.readline()
for number in range(15):
    Decisions(path).start(json.loads(proposal) | {"title": f"{name} {number}"})
"""


def writer(path, name):
    command = [sys.executable, "-c", WRITER, str(path), name, json.dumps(PROPOSAL)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def test_two_writers_lose_no_case(tmp_path):
    path = tmp_path / "r.json"
    with writer(path, "one") as one, writer(path, "two") as two:
        assert one.stdout.readline() == two.stdout.readline() == "ready\n"
        one.stdin.close()
        two.stdin.close()
    assert (one.returncode, two.returncode, len(list(Decisions(path)))) == (0, 0, 30)


def test_a_lock_file_that_is_a_sqlite_database_holds_nobody_up(tmp_path):
    with closing(sqlite3.connect(tmp_path / "r.json.lock")) as old:
        old.execute("PRAGMA user_version = 1")
    assert Decisions(tmp_path / "r.json").start(PROPOSAL).status == "EXPLORING"


def test_a_kill_in_mid_write_leaves_the_old_file_and_no_lock(tmp_path):
    path = tmp_path / "r.json"
    Decisions(path).start(PROPOSAL)
    before = path.read_bytes()
    with writer(path, "doomed") as doomed:
        assert doomed.stdout.readline() == "writing\n"
        doomed.kill()
    assert path.read_bytes() == before
    assert play(Decisions(path), 1).status == "PROVISIONAL_LOCK"


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda text: text.replace('"format": 1', '"format": 2'), "format 2"),
        (lambda text: text[:200], "cannot be read"),
        (lambda text: '{"name": "a package"}', "not a JSON object of decision cases"),
        (lambda text: "[]", "not a JSON object of decision cases"),
    ],
)
def test_a_newer_or_foreign_file_is_refused_untouched(tmp_path, spoil, fault):
    path = tmp_path / "r.json"
    Decisions(path).start(PROPOSAL)
    path.write_text(text := spoil(path.read_text()))
    with pytest.raises(SetupError, match=fault):
        Decisions(path).start(PROPOSAL | {"title": "Other"})
    assert path.read_text() == text


def test_keys_of_other_tools_survive(tmp_path):
    path = tmp_path / "r.json"
    Decisions(path).start(PROPOSAL)
    cases = json.loads(path.read_text())
    cases[ID]["ticket"] = cases[ID]["vcl_diagnoses"][0]["ticket"] = 7
    path.write_text(json.dumps(cases))
    play(Decisions(path), 1)
    case = json.loads(path.read_text())[ID]
    assert case["ticket"] == case["vcl_diagnoses"][0]["ticket"] == 7


def test_the_sample_registries_open_and_keep_their_cases(shared, tmp_path):
    opened = 0
    for sample in (shared / "samples/consensus/original").glob("*.json"):
        cases = json.loads(sample.read_text())
        if all(isinstance(case, dict) and "decision_id" in case for case in cases.values()):
            path = shutil.copyfile(sample, tmp_path / sample.name)
            assert [decision.id for decision in Decisions(path)] == list(cases)
            Decisions(path).start(PROPOSAL)
            assert json.loads(path.read_text()).items() > cases.items()
            opened += 1
    assert opened >= 2


def test_a_sample_case_can_be_carried_on(shared, tmp_path):
    path = shutil.copyfile(
        shared / "samples/consensus/original/demo-registry-opened.json", tmp_path / "r.json"
    )
    decisions = Decisions(path)
    (decision,) = decisions
    packet = decisions.triangulate(decision.id, "It pays back", REVIEW).packet
    packet = packet or decisions.answer(decision.id, "Here it is again").packet
    assert decisions.receive(decision.id, reply_to(packet, number=1)).status == "PROVISIONAL_LOCK"
    assert check_packet(path.read_bytes()).valid
