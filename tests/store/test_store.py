"""What both engines must do."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pytest_chp.core.errors import SetupError
from pytest_chp.core.results import TaskResult
from pytest_chp.store.opening import open_store
from pytest_chp.store.records import Pair
from tests.store.samples import a_run, a_task


def sql(store, statement):
    with store.database.transaction():
        return store.database.execute(statement)


def test_a_run_comes_back_as_it_was_saved(store):
    odd = "cut \ud83d, nul \x00, 100% of ? and '"
    tasks = [
        a_task(),
        a_task(odd, odd, {odd: [2**70, 0.1, None]}, odd),
        TaskResult("never-ran", "t.jsonl", 3),
    ]
    for record in a_run(tasks=tasks), a_run("empty", []):
        store.save(record)
        assert store.load(record.info.id) == record


TEXT = st.text("ab \"\\'%?\x00\n\ud800é😀", max_size=8)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**9), 10**9) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(TEXT, JSON)
def test_any_text_and_any_result_survive(store, text, result):
    record = a_run(tasks=[a_task(text, text, result, text)])
    store.save(record)
    loaded = store.load("run-1")
    store.delete(["run-1"])
    assert loaded == record


def test_runs_are_listed_newest_first(store):
    for id, day, commit in ("b", 2, "c1"), ("c", 3, "c2"), ("a", 1, "c1"):
        store.save(a_run(id, day=day, commit=commit))
    assert [run.info.id for run in store.runs()] == ["c", "b", "a"]
    (run,) = store.runs(limit=1, commit="c1")
    assert (run.info, run.verdict, run.baseline_run) == (
        a_run("b", day=2, commit="c1").info,
        "BLOCK",
        "run-0",
    )


def test_pairs_are_the_branches_with_a_result(store):
    store.save(a_run())
    assert list(store.pairs()) == [Pair("run-1", "refund-1", "logic_flip", "IGNORED", 1.0)]


@pytest.mark.parametrize("id", ["nope", "\x00\udc80"])
def test_an_unknown_run_is_an_error(store, id):
    with pytest.raises(SetupError, match="there is no run"):
        store.load(id)


def test_a_run_is_never_replaced(store):
    store.save(a_run())
    with pytest.raises(SetupError, match="already"):
        store.save(a_run(tasks=[]))
    assert store.load("run-1") == a_run()


def test_evidence_is_kept_once_and_goes_with_its_last_run(store):
    store.save(a_run("a", [a_task(), a_task("other", evidence="Only here.")]))
    store.save(a_run("b"))
    assert sql(store, "SELECT count(*) FROM evidence") == [(3,)]
    store.delete(["a"])
    assert sql(store, "SELECT count(*) FROM evidence") == [(2,)]
    assert store.load("b") == a_run("b")
    store.delete(["b"])
    assert sql(store, "SELECT count(*) FROM evidence") == [(0,)]


@pytest.mark.parametrize("statement", ["UPDATE evidence SET document = '1'", "DELETE FROM evidence"])
def test_the_database_refuses_to_change_evidence_in_use(store, statement):
    store.save(a_run())
    with pytest.raises(SetupError):
        sql(store, statement)
    assert store.load("run-1") == a_run()


@pytest.mark.parametrize("table", ["findings", "tasks", "traces", "branches", "evidence_uses"])
def test_a_run_that_lost_rows_does_not_load(store, table):
    store.save(a_run())
    sql(store, f"DELETE FROM {table}")
    with pytest.raises(SetupError, match="run-1 was damaged"):
        store.load("run-1")


def test_first_runs_at_once_are_all_kept(store_settings):
    def save(id):
        with closing(open_store(store_settings)) as store:
            store.save(a_run(id))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(save, "abcd"))
    with closing(open_store(store_settings)) as store:
        assert [store.load(id) for id in "abcd"] == [a_run(id) for id in "abcd"]
