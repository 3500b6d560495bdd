import os
import re
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
import yaml

from tests.support.brains import faithful, refund_golden
from tests.support.needs import missing

ROOT = Path(__file__).resolve().parents[2]
RECIPES = ROOT / "pytest_chp/scaffold/ci"
GITHUB = yaml.safe_load((RECIPES / "github.yml").read_text())
STEPS = {step.get("name"): step.get("run") for step in GITHUB["jobs"]["chp"]["steps"]}
(GITLAB,) = yaml.safe_load((RECIPES / "gitlab.yml").read_text())["chp"]["script"]


def shell(script, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    # Importing every other installed plugin takes longer than the gate does.
    plugins = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_PLUGINS": "pytest_chp.plugin"}
    env = os.environ | plugins | {"PATH": path, "no_proxy": "127.0.0.1"} | variables
    return subprocess.run(["bash", "-ec", script], env=env, capture_output=True, text=True, timeout=120)


def test_the_docs_link_the_very_recipes():
    links = re.findall(r"\]\((\S+\.yml)\)", (ROOT / "docs/ci.md").read_text())
    assert {(ROOT / "docs" / link).resolve() for link in links} == set(RECIPES.glob("*.yml"))


def test_actionlint_accepts_the_workflow():
    program = shutil.which("actionlint") or shutil.which(ROOT / ".cache/actionlint/bin/actionlint")
    if not program:
        missing("actionlint is not installed")
    done = subprocess.run([program, RECIPES / "github.yml"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_github_blocks_an_old_fault_only_until_there_is_a_baseline(desk):
    pull_request = partial(shell, STEPS["Run the gate"], GITHUB_EVENT_NAME="pull_request")
    shell("git init -q")
    desk.breaks("a")
    first = pull_request()
    assert first.returncode == 1
    assert "no baseline yet" in first.stdout
    push = shell(STEPS["Run the gate"] + STEPS["Make this run the baseline"], GITHUB_EVENT_NAME="push")
    assert (push.returncode, pull_request().returncode) == (0, 0)
    desk.breaks("ab")
    worse = pull_request(GITHUB_EVENT_NAME="merge_group")
    assert worse.returncode == 1
    assert "BLOCK regression" in worse.stdout


def test_gitlab_fetches_the_target_branchs_baseline(desk):
    if not shutil.which("curl"):
        missing("curl is not installed")
    desk.breaks("a")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=desk.folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        merge_request = partial(
            shell,
            GITLAB,
            CI_API_V4_URL=f"http://127.0.0.1:{server.server_port}",
            CI_MERGE_REQUEST_PROJECT_ID="7",
            CI_MERGE_REQUEST_SOURCE_PROJECT_ID="7",
            CI_MERGE_REQUEST_TARGET_BRANCH_NAME="v#1",
            CI_JOB_TOKEN="none",
        )
        try:
            first = merge_request()
            assert first.returncode == 1
            assert "HTTP 404" in first.stdout
            assert shell(GITLAB, CI_MERGE_REQUEST_TARGET_BRANCH_NAME="").returncode == 0
            shutil.copytree(
                desk.folder / "reports", desk.folder / "projects/7/jobs/artifacts/v#1/raw/reports"
            )
            assert merge_request().returncode == 0
        finally:
            server.shutdown()


@pytest.mark.parametrize("script", [STEPS["Run the gate"], GITLAB], ids=["github", "gitlab"])
def test_an_old_gate_json_does_not_pass_for_a_run(desk, script):
    desk.write("reports/gate.json", '{"verdict": "PASS"}')
    done = shell(script, PYTEST_ADDOPTS="--collect-only", CI_MERGE_REQUEST_TARGET_BRANCH_NAME="")
    assert done.returncode == 1
    assert "wrote no reports/gate.json" in done.stdout


@pytest.mark.parametrize("target", ["release/2", "refs/heads/release/2"], ids=["pull request", "merge queue"])
def test_github_looks_for_the_baseline_under_the_branchs_name(tmp_path, target):
    shell(STEPS["Find the target branch"], TARGET=target, GITHUB_OUTPUT=str(tmp_path / "out"))
    assert (tmp_path / "out").read_text() == "branch=release/2\n"


def test_a_fork_replays_the_recording(desk, serve):
    desk.goldens(refund_golden(10))
    desk.config(model="m", base_url=(server := serve(faithful)).url)
    assert desk.run("--chp-record").status == 0
    desk.config(model="m", base_url=server.url, api_key_env="A_KEY_THAT_IS_NOT_SET")
    fork = {"KEYLESS": "true", "CI_MERGE_REQUEST_SOURCE_PROJECT_ID": "8", "CI_MERGE_REQUEST_PROJECT_ID": "7"}
    for script in (STEPS["Run the gate"], GITLAB):
        replayed = shell(script, RECORDING="evals/recording.jsonl", **fork)
        assert (replayed.returncode, "recording.jsonl" in replayed.stdout) == (0, True)
    unrecorded = shell(STEPS["Run the gate"], RECORDING="absent.jsonl", **fork)
    assert (unrecorded.returncode, "commit absent.jsonl" in unrecorded.stdout) == (4, True)
