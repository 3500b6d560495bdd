from datetime import UTC, date, datetime, timedelta

import pytest

from pytest_chp.config.settings import Thresholds
from pytest_chp.core.baselines import Baseline
from pytest_chp.core.results import GateResult
from pytest_chp.gate.decision import Attempt
from pytest_chp.gate.policy import Policy
from pytest_chp.store.records import RunInfo, RunRecord
from tests.support.refunds import AGENT, golden


def keep(store, id, age=0, commit=None, branch=None, dirty=False, against=None, **gate):
    info = RunInfo(id, datetime.now(UTC) - timedelta(days=age), "pr", commit, branch, dirty)
    policy = Policy(Thresholds(), date.today(), Baseline("main", {}, against) if against else None)
    store.save(RunRecord(info, Attempt("desk", 0), policy, GateResult([], [], {}, "desk", **gate)))


def ids(store):
    return {run.info.id for run in store.runs()}


def test_runs_are_listed_shown_and_compared(desk, chp):
    assert "no run" in chp("runs").output
    assert chp("show").status == 4
    desk.goldens(golden("a"), golden("b", "decorative"), golden("gone"), golden("quiet"))
    desk.run()
    assert "only one run" in chp("diff").output
    desk.goldens(golden("a", "decorative"), golden("b"), golden("c"), golden("quiet", "silent"))
    desk.run()
    assert chp("runs").output.count("BLOCK") == 2
    assert "older runs" in chp("runs", "--limit", 1).output
    assert "BLOCK a (" in chp("show").output
    task = chp("show", "latest", "a").output
    assert "decorative_reasoning" in task
    assert "within the refund window" in task
    assert "Did you mean 'quiet'" in chp("show", "latest", "quite").output
    assert [" ".join(line.split()) for line in chp("diff").output.splitlines()[1:-1]] == [
        "newly failing a decorative_reasoning",
        "newly failing quiet unverifiable",
        "fixed b decorative_reasoning",
        "only in new c",
        "only in old gone",
    ]
    assert "No task differs" in chp("diff", "latest").output


def test_users_text_cannot_drive_the_terminal(desk, chp):
    desk.goldens(golden("a", input="Refund?\x1b[2J\n::error::x ##[error]y"))
    desk.run()
    output = chp("show", "latest", "a").output
    assert "Refund?" in output
    assert not any(mark in output for mark in ("\x1b", "\n::", "##["))


def test_a_run_is_named_by_id_prefix_or_ref(store, git, chp):
    first = git.commit()
    git("tag", "v1")
    git.commit()
    keep(store, "r-whole", 3, first)
    keep(store, "r-subset", 2, first, deselected=1)
    keep(store, "newest", 1)
    for name, id in {"r-subset": "r-subset", "r-s": "r-subset", "v1": "r-whole", "latest": "newest"}.items():
        assert chp("show", name).output.startswith(f"run {id}:")
    for name, problem in {"r-": "2 runs start", "main": "no stored run is of", "": "no run or git"}.items():
        refused = chp("show", name)
        assert refused.status == 4
        assert problem in refused.output


def test_prune_keeps_recent_runs_and_baselines_in_use(desk, store, git, chp):
    tagged, passed, head = git.commit(), git.commit(), git.commit()
    git("tag", "release", tagged)
    desk.agent(AGENT, baseline="release")
    keep(store, "recent", 29, against="compared")
    keep(store, "compared", 40, against="chain")
    keep(store, "chain", 50)
    keep(store, "config", 90, tagged)
    keep(store, "passed", 31, passed, "main")
    keep(store, "head-dirty", 40, head, dirty=True)
    keep(store, "head-cut-off", 41, head, complete=False)
    keep(store, "head", 42, head)
    keep(store, "head-older", 43, head)
    assert "Would delete 5 runs" in chp("prune", "--dry-run").output
    assert [chp("prune", f"--days={days}").status for days in ("-1", "nan", "soon")] == [4, 4, 4]
    assert len(ids(store)) == 9
    assert chp("prune").status == 0
    assert ids(store) == {"recent", "compared", "config", "head"}
    chp("prune", "--days", 0)
    assert ids(store) == {"config", "head"}


@pytest.mark.parametrize("shallow", [False, True])
def test_prune_keeps_a_baseline_that_git_cannot_find(desk, store, chp, request, shallow):
    if shallow:
        request.getfixturevalue("git").commit()
        desk.agent(AGENT, baseline="origin/trunk")
    keep(store, "newer", 40, "a" * 40, "trunk")
    keep(store, "older", 50, "b" * 40, "trunk")
    chp("prune")
    assert ids(store) == {"newer"}
