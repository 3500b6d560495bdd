"""What the release was given when it wrote `files/`, and what the tests must give today's code again."""

import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

CHAT_AGENT = "def decide(task, run):\n    return run.chat(task.input)\n"
CHAT_REQUEST = {
    "model": "desk",
    "messages": [{"role": "user", "content": "Refund order A7"}],
    "temperature": 0,
    "seed": 7,
    "max_tokens": 8000,
}
CONVERSATION = [
    {"role": "user", "content": "The nightly export is slow. Find out why. You must not change the schema."},
    {"role": "assistant", "content": "I will read the job's statistics, and then its queries. " * 20},
    {"role": "user", "content": "The dashboard shows workers=16, batch_size=250."},
]
TEST_RUN = {
    "protocol_version": "opsle.context-firewall.test-run-input/v1",
    "operation_id": "fix-rounding",
    "source": {"id": "cart-tests", "run_id": "412", "raw_evidence_ref": "logs/412.tap"},
    "process": {"exit_code": 1, "duration_ms": 830},
    "streams": [{"name": "stdout", "data": "ok 1 - adds\nnot ok 2 - rounds\n  expected: 3\n"}],
}


def set_up_project(folder):
    shutil.copytree(Path(__file__).with_name("project"), folder / "evals")


def commit(folder):
    """Makes a repository whose `main` has the same hash every time."""
    identity = {"NAME": "Ann", "EMAIL": "ann@example.com", "DATE": "2025-03-03T12:00:00Z"}
    env = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in identity.items()}
    env |= {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    for arguments in (["init", "-q", "-b", "main"], ["commit", "-q", "--allow-empty", "-m", "Start"]):
        subprocess.run(["git", *arguments], cwd=folder, env=env, check=True)


def cache_key(base_url):
    """The release's key for the first `CHAT_REQUEST` of a run to this server."""
    parts = [f"{base_url}/chat/completions", CHAT_REQUEST, 0]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest() + "-0"
