"""How `files/` was written. Never write it again: it stands for what users have on disk.

PYTHONPATH=$RELEASE faketime '2025-03-03 12:00' python tests/released/write_files.py NEW_FOLDER

RELEASE is a checkout of 84febdc. The date is in the past so that the waiver has expired on every clock.
"""

import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import chdir, closing
from pathlib import Path

from tests.packets.decisions.parts import CONFIRM, ID, PROPOSAL, REVIEW, play

from pytest_chp import ContextSelector, Decisions, compress_context, open_ledger, reduce_test_run
from tests.released.inputs import CHAT_AGENT, CONVERSATION, TEST_RUN, cache_key, commit, set_up_project
from tests.support.model_server import ModelServer

EARLIER_GOLDENS = [
    {"id": id, "input": "Refund order A7?", "choices": ["approve", "deny"], "expected": "approve"}
    | {"expected_tools": ["get_order"], "facts": {"fault": fault}}
    for id, fault in [("mended", "guess"), ("wrong", "guess"), ("decorative", None), ("dropped", None)]
]


def chp(*arguments):
    subprocess.run(["chp", *map(str, arguments)], check=True)


def gate(*arguments):
    status = subprocess.run(["pytest", "--chp-eval", "-q", "--tb=no", *arguments]).returncode
    assert status in (0, 1)


def dump(database, path):
    with closing(sqlite3.connect(database)) as db:
        (version,) = db.execute("PRAGMA user_version").fetchone()
        path.write_text("\n".join([f"PRAGMA user_version = {version};", *db.iterdump(), ""]), "utf-8")


def write_runs(out):
    set_up_project(Path.cwd())
    Path("earlier.json").write_text(json.dumps(EARLIER_GOLDENS))
    gate("--chp-goldens=earlier.json")
    shutil.copy("reports/gate.json", "base.json")
    chp("playbook")
    shutil.copy("evals/playbook.yaml", out)
    chp("waive", "waived", "wrong_answer", "--reason=A fix is in review", "--author=Ann", "--approver=Bo")
    shutil.copy("evals/waivers.yaml", out)
    for index in (1, 2):
        gate("--chp-baseline=base.json", f"--chp-shard={index}/2")
        shutil.copy(f"reports/shard-{index}-of-2.zip", out)
    commit(Path.cwd())
    gate("--chp-baseline=base.json")
    shutil.copy("reports/gate.json", out)
    chp("export", "-o", out / "bundle.zip")
    dump(".chp/store.sqlite", out / "store.sql")


def write_cache(out):
    Path("agent.py").write_text(CHAT_AGENT)
    Path("goldens.yaml").write_text("- {input: Refund order A7}")
    with closing(ModelServer(lambda prompt: "approve, as cached")) as server:
        gate(
            "--chp-agent=agent.py:decide",
            "--chp-goldens=goldens.yaml",
            "--chp-model=desk",
            f"--chp-base-url={server.url}",
        )
    dump(".chp/replies-v1.sqlite", out / "replies.sql")
    assert cache_key(server.url) in (out / "replies.sql").read_text()


def write_ledger(out):
    ledger = open_ledger("ledger.db")
    manifest = {"task": "Decide.", "requires": {"must_carry": ["order_id"]}, "token_budget": 200}
    for sender, receiver in [("desk", "billing"), ("billing", "audit")]:
        selector = ContextSelector(manifest | {"agent_id": receiver}, ledger=ledger)
        selector.select(["order_id: A7", f"Zoë wrote to {sender}."], session_id="run-1", sender=sender)
    dump("ledger.db", out / "ledger.sql")


def write_registry(out):
    decisions = Decisions("registry.json")
    decisions.start(PROPOSAL)
    play(decisions, 1)
    decisions.triangulate(ID, "The cluster is cheaper", REVIEW)
    decisions.validate(ID, CONFIRM)
    shutil.copy("registry.json", out)


def write_packets(out):
    (out / "cmchp.json").write_text(json.dumps(compress_context(CONVERSATION), indent=1) + "\n")
    (out / "decision-evidence.json").write_bytes(reduce_test_run(TEST_RUN))


if __name__ == "__main__":
    out = Path(sys.argv[1]).resolve()
    out.mkdir()
    for write in (write_runs, write_cache, write_ledger, write_registry, write_packets):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            write(out)
