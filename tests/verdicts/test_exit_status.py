"""From pytest's reports to the exit status. tests/plugin shows the same through real pytest runs."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from pytest_chp.config.settings import Settings
from pytest_chp.core.tasks import Golden, Task
from pytest_chp.plugin import verdict
from pytest_chp.plugin.collection import SELECTED, SELECTED_IDS
from pytest_chp.plugin.evaluation import RESULT, SETUP_ERROR
from pytest_chp.privacy.redactor import Redactor
from pytest_chp.runner import finishing
from pytest_chp.runner.builtin import GATE_JSON, REPORTERS
from pytest_chp.runner.context import RunContext
from pytest_chp.runner.extensions import Extensions
from pytest_chp.runner.shards import share
from pytest_chp.runner.transport import encode
from tests.verdicts.results import judged, policy, task


def report(id, outcome="passed", when="call", **extra):
    return pytest.TestReport(id, ("goldens.jsonl", 1, id), {}, outcome, "it went wrong", when, **extra)


def ran(id, *codes):
    return report(id, **{RESULT: encode(judged(task(*codes, id=id)), Redactor())})


def golden(id):
    return Golden(Task(id, "Approve?"), Path("goldens.jsonl"), 1)


def start(folder, reporter=None, shard=None, **options):
    ids = ("a", "b")
    goldens = {id: golden(id) for id in ids}
    suite = SimpleNamespace(
        by_node_id=goldens, ids=ids, files={}, sources=[], nightly_only=[], test_paths=[], rerun_command=str
    )
    suite.test_files = []
    extensions = Extensions()
    for built_in in REPORTERS:
        extensions.unregister(built_in)
    if reporter:
        extensions.adopt(SimpleNamespace(chp_reports=reporter))
    settings = Settings(folder, (), folder, shard=shard, recording=folder / "recording.jsonl")
    return verdict.Judgement(suite, RunContext(settings, policy(**options), extensions, Redactor()))


def finish(
    reports, planned="ab", selected=None, status=0, worker=None, setup_only=False, broken=None, **options
):
    """The exit status, and the result that was reported. Under xdist, `worker` is how the worker ended."""
    gates, selected = [], list(planned if selected is None else selected)

    def chp_reports(gate):
        gates.append(gate)
        if broken == "report":
            raise OSError("the disk is full")

    stash = {SELECTED: [SimpleNamespace(golden=golden(id)) for id in selected]}
    session = SimpleNamespace(
        items=[SimpleNamespace(nodeid=id) for id in planned],
        exitstatus=status,
        config=SimpleNamespace(getoption={"setuponly": setup_only}.get, stash=stash),
    )
    # The store and the job summary have no say in the verdict, and would take most of the time.
    stand_ins = dict.fromkeys(["run_info", "store_run", "recent_runs", "add_job_summary"], lambda *_: [])
    stand_ins["write_shard"] = lambda *_: ["the disk is full"] if broken == "shard" else []
    with TemporaryDirectory() as folder, patch.multiple(finishing, **stand_ins):
        judgement = start(Path(folder), chp_reports, **options)
        if worker:
            judgement.pytest_xdist_node_collection_finished(list(planned))
            # A worker that starts later must not shrink the plan.
            judgement.pytest_xdist_node_collection_finished([])
            node = SimpleNamespace(
                gateway=SimpleNamespace(id="gw0"), workeroutput={SELECTED_IDS: json.dumps(selected)}
            )
            judgement.pytest_testnodedown(node, worker == "died")
        else:
            judgement.pytest_collection_finish(session)
        for each in reports:
            judgement.pytest_runtest_logreport(each)
        judgement.pytest_sessionfinish(session)
    return session.exitstatus, gates[0]


A, B, BLOCKED, WARNED = ran("a"), ran("b"), ran("b", "wrong_answer"), ran("b", "unverifiable")
SKIP_A, SKIP_B = report("a", "skipped", "setup"), report("b", "skipped", "setup")
BAD_SETUP = report("b", "failed", **{SETUP_ERROR: "the key is missing\n  fix: Set it."})


@pytest.mark.parametrize(
    ("reports", "options", "status", "outcome"),
    [
        ([report("a", when="setup"), A, B], {}, 0, "PASS"),
        ([A, B], {"worker": "finished"}, 0, "PASS"),
        ([A], {"planned": "a"}, 0, "PASS"),
        ([A, BLOCKED], {}, 1, "BLOCK"),
        ([A, BLOCKED], {"report_only": True}, 0, "BLOCK"),
        ([A, WARNED], {}, 0, "WARN"),
        ([A, WARNED], {"strict": True}, 1, "WARN"),
        ([A, SKIP_B], {}, 0, "WARN"),
        ([A, report("b", "failed")], {}, 1, "BLOCK"),
        ([A, BLOCKED, SKIP_B], {}, 1, "BLOCK"),
        ([A, B, report("no golden", "failed")], {"status": 1}, 1, "PASS"),
        ([A, B], {"status": 5}, 5, "PASS"),
        ([A, B], {"status": 2}, 2, "PASS"),
        ([A, B], {"broken": "report"}, 1, "PASS"),
    ],
)
def test_the_status_of_a_whole_run(reports, options, status, outcome):
    seen, gate = finish(reports, **options)
    assert (seen, gate.verdict, gate.complete) == (status, outcome, True)
    assert gate.deselected == 2 - len(gate.tasks)


@pytest.mark.parametrize(
    ("reports", "options", "status", "why"),
    [
        ([A], {}, 1, "stopped early"),
        ([A], {"report_only": True}, 1, "stopped early"),
        ([A, report("b", when="setup")], {}, 1, "stopped early"),
        ([A, report("b", "failed", "teardown")], {}, 1, "stopped early"),
        ([A], {"worker": "finished"}, 1, "stopped early"),
        ([A, B], {"worker": "died"}, 1, "A worker died"),
        ([], {"planned": "", "status": 5}, 5, "was selected"),
        ([], {"planned": "", "shard": (1, 2), "status": 5}, 5, "was selected"),
        ([], {"shard": (1, 1)}, 5, "stopped early"),
        ([], {"planned": "", "selected": "ab", "shard": (1, 1), "status": 5}, 5, "was selected"),
        ([A], {"status": 2}, 2, "interrupted"),
        ([A, BAD_SETUP], {}, 4, "the key is missing"),
        ([SKIP_A, SKIP_B], {}, 5, "No task ran. Every task was skipped"),
        ([], {"planned": ""}, 5, "was selected"),
        ([], {"setup_only": True}, 5, "--setup-only"),
        ([], {}, 5, "stopped early"),
    ],
)
def test_a_run_that_is_not_whole_is_never_green(reports, options, status, why):
    seen, gate = finish(reports, **options)
    assert (seen, gate.verdict, gate.complete) == (status, "BLOCK", False)
    assert why in gate.findings[0].message


def test_a_session_that_never_began_leaves_no_green_status_or_report():
    with TemporaryDirectory() as folder:
        (old := Path(folder) / GATE_JSON).write_text('{"verdict": "PASS"}')
        judgement = start(Path(folder))
        judgement.pytest_runtest_logreport(A)
        assert (judgement.final_status(0), old.exists()) == (5, False)


EMPTY_SHARD = {"planned": "", "selected": "a", "shard": (1, 2) if share(["a"], 2, 2) else (2, 2), "status": 5}


@pytest.mark.parametrize(
    ("reports", "options", "status"),
    [
        ([], EMPTY_SHARD, 0),
        ([], EMPTY_SHARD | {"worker": "finished"}, 0),
        ([], EMPTY_SHARD | {"status": 2}, 2),
        ([A, BLOCKED], {"shard": (1, 1)}, 1),
        ([SKIP_A, SKIP_B], {"shard": (1, 1)}, 0),
        ([A, B], {"shard": (1, 1), "broken": "shard"}, 1),
        ([A, B], {"shard": (1, 1), "broken": "report"}, 1),
    ],
)
def test_the_status_of_a_shard(reports, options, status):
    assert finish(reports, **options)[0] == status
