"""Which sets of shards make a whole run."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from msgspec import structs

from pytest_chp.core.errors import SetupError
from pytest_chp.gate.decision import Attempt, Shard, decide
from pytest_chp.runner.shards import merge, share
from pytest_chp.store.bundles import write_bundle
from pytest_chp.store.records import RunInfo, RunRecord
from tests.verdicts.results import TODAY, baseline, judged, policy, task, waiver

INCOMPLETE = ["incomplete_run"]


def shard(
    index, *findings, count=2, selected="ab", digests=None, rules=None, info=(), stopped=None, **fields
):
    own = Shard(
        index, count, tuple(selected), {"goldens": "g", "agent": "a", "config": "c"} | (digests or {})
    )
    tasks = [judged(task(*findings, id="abc"[index - 1], **fields))]
    attempt, rules = Attempt("agent", 1, stopped=stopped, shard=own), rules or policy()
    origin = RunInfo("run", datetime(2030, 6, 15, tzinfo=UTC), *(info or ("pr", "c1", "main", False)))
    return RunRecord(origin, attempt, rules, decide(tasks, attempt, rules))


def merged(*records):
    with TemporaryDirectory() as folder:
        for number, record in enumerate(records):
            path = Path(folder, f"shard-{number}-of-9.zip")
            write_bundle(record, path) if record else path.write_text("torn")
        return merge([Path(folder)])


def outcome(*records):
    gate = merged(*records).gate
    return gate.verdict, [finding.code for finding in gate.findings]


def test_the_shares_cover_the_suite_once():
    ids = [f"task-{number}" for number in range(10)]
    assert sorted(id for index in (1, 2, 3) for id in share(ids, index, 3)) == ids


def test_the_verdict_is_the_worst_of_all_shards():
    assert outcome(shard(1), shard(2)) == ("PASS", [])
    assert outcome(shard(1), shard(2, "wrong_answer")) == ("BLOCK", [])
    assert outcome(shard(1, "wrong_answer"), shard(2)) == ("BLOCK", [])


@pytest.mark.parametrize(
    "changes",
    [
        {"count": 3},
        {"selected": "abc"},
        {"digests": {"goldens": "other"}},
        {"digests": {"agent": "other"}},
        {"digests": {"config": "other"}},
        {"info": ("nightly", "c1", "main", False)},
        {"info": ("pr", "c2", "main", False)},
        {"rules": policy(strict=True)},
        {"rules": policy(report_only=True)},
        {"rules": policy(min_pass_rate=0.5)},
        {"rules": policy(baseline([task(id="a")]))},
        {"rules": policy(waivers=[waiver("wrong_answer", 3, "b")])},
        {"stopped": ("The run was interrupted.", "Let it run.")},
    ],
)
def test_a_shard_that_differs_or_stopped_blocks(changes):
    assert outcome(shard(1), shard(2, **changes)) == ("BLOCK", INCOMPLETE)


def test_two_baselines_are_a_mismatch():
    first, second = (policy(baseline([task(id=id)])) for id in "ab")
    assert outcome(shard(1, rules=first), shard(2, rules=second)) == ("BLOCK", INCOMPLETE)


def test_a_shard_too_many_or_too_few_blocks():
    whole = shard(1)
    whole.attempt = replace(whole.attempt, shard=None)
    for extra in (shard(2), None, whole, shard(2, digests={"agent": "other"})):
        assert outcome(shard(1), shard(2), extra) == ("BLOCK", INCOMPLETE)
    assert outcome(shard(1)) == ("BLOCK", INCOMPLETE)


@pytest.mark.parametrize("absent", [1, 2, 3])
def test_a_missing_shard_blocks_even_if_it_had_no_task(absent):
    present = [index for index in (1, 2, 3) if index != absent]
    selected = ["abc"[index - 1] for index in present]
    records = [shard(index, count=3, selected=selected) for index in present]
    assert outcome(*records) == ("BLOCK", INCOMPLETE)
    stray = shard(absent, count=4)
    assert f"Shard {absent}/3 is missing" in merged(*records, stray).gate.findings[0].message


def test_a_run_in_which_nothing_ran_blocks():
    assert outcome(shard(1, clean=None), shard(2, clean=None)) == ("BLOCK", INCOMPLETE)
    assert outcome(shard(1, clean=None), shard(2)) == ("PASS", [])
    with pytest.raises(SetupError, match="there is no shard"):
        merged(None)


def test_a_waiver_that_lapsed_between_shards_has_lapsed():
    early = policy(waivers=[waiver("wrong_answer", 0, "a")])
    late = structs.replace(early, today=TODAY + timedelta(2))
    assert outcome(shard(1, "wrong_answer", rules=early), shard(2, rules=early))[0] == "WARN"
    assert outcome(shard(1, "wrong_answer", rules=early), shard(2, rules=late))[0] == "BLOCK"


def test_one_shard_of_a_changed_tree_marks_the_run():
    assert merged(shard(1), shard(2, info=("pr", "c1", "main", True))).info.dirty


def test_a_shard_may_be_named_by_its_file():
    with TemporaryDirectory() as folder:
        write_bundle(shard(1, "wrong_answer", count=1, selected="a"), path := Path(folder, "mine.zip"))
        assert [task.verdict for task in merge([path]).gate.tasks] == ["BLOCK"]
