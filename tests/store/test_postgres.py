"""Connecting and setting up. What both engines do alike is in test_store.py."""

import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from threading import Barrier

import pytest

from pytest_chp import ContextSelector, open_ledger
from pytest_chp.config.settings import Settings
from pytest_chp.core.errors import SetupError
from pytest_chp.store.database import StoreRefused
from pytest_chp.store.opening import open_store
from tests.store.samples import a_run
from tests.support import refunds
from tests.support.docs import write_examples
from tests.support.postgres import sql

MANIFEST = {"agent_id": "b", "task": "t", "token_budget": 50, "requires": {"must_carry": ["sku"]}}
TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'chp' ORDER BY 1"


@pytest.fixture
def store_at(tmp_path):
    return lambda url: closing(open_store(Settings(tmp_path, (), tmp_path, store=url)))


def test_first_runs_and_hops_at_once_are_all_kept(store_at, postgres_url):
    together = Barrier(4, timeout=60)

    def work(number):
        together.wait()
        with store_at(postgres_url) as store:
            store.save(a_run(f"run-{number}"))
        together.wait()
        selector = ContextSelector(MANIFEST, ledger=open_ledger(postgres_url))
        together.wait()
        selector.select([f"sku {number}"], session_id="s")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    with store_at(postgres_url) as store:
        assert len(store.runs()) == 4
    assert [row.hop_number for row in open_ledger(postgres_url).rows("s")] == [0, 1, 2, 3]


@pytest.mark.parametrize("part", ["tenancy", "ledger"])
def test_a_newer_format_is_refused_untouched(chp, monkeypatch, postgres_url, part):
    open_ledger(postgres_url)
    sql(postgres_url, f"UPDATE chp.versions SET version = 99 WHERE part = '{part}'")
    before = sql(postgres_url, TABLES)
    monkeypatch.setenv("CHP_OWNER_URL", postgres_url)
    outcome = chp("store", "logins")
    assert (outcome.status, sql(postgres_url, TABLES)) == (4, before)
    assert f"the {part} has format 99" in outcome.output


def test_a_newer_store_is_refused_for_good(store_at, postgres_url):
    with store_at(postgres_url):
        sql(postgres_url, "UPDATE chp.versions SET version = 99 WHERE part = 'store'")
    with pytest.raises(StoreRefused, match="format 99"):
        store_at(postgres_url)


def test_a_schema_of_the_same_name_is_left_alone(store_at, postgres_url):
    sql(postgres_url, "CREATE SCHEMA chp; CREATE TABLE chp.plants (id int)")
    with pytest.raises(StoreRefused, match="not ours"):
        store_at(postgres_url)
    assert sql(postgres_url, TABLES) == [("plants",)]


def test_a_migration_keeps_the_rows_and_the_logins(postgres_server, postgres_url):
    from pytest_chp.files.postgres.logins import add_login
    from pytest_chp.files.postgres.session import Session
    from pytest_chp.files.postgres.tenancy import TENANT, Part, set_up

    first = Part("notes", 1, ["notes"], [f"CREATE TABLE notes (tenant {TENANT}, a int)"])
    second = replace(first, version=2, migrations={1: ["ALTER TABLE notes ADD b int DEFAULT 2"]})
    with closing(Session(postgres_url)) as session:
        set_up(session, first)
        password = add_login(session, "early", "one", "writer")
        url = postgres_server.url(postgres_url.rpartition("/")[2], "early", password)
        sql(url, "INSERT INTO chp_own.notes VALUES (1)")
        set_up(session, second)
    assert sql(url, "SELECT * FROM chp_own.notes") == [(1, 2)]


def test_a_lock_that_is_held_times_out_and_loses_nothing(store_at, postgres_url):
    import psycopg

    with store_at(f"{postgres_url}?options=-clock_timeout%3D50ms") as store:
        with psycopg.connect(postgres_url) as other:
            other.execute("LOCK chp.findings")
            with pytest.raises(SetupError, match="holds a lock"):
                store.save(a_run())
        assert store.runs() == []
        store.save(a_run())


def test_lock_waits_have_a_limit_by_default(store_at, postgres_url):
    with store_at(postgres_url) as store:
        assert store.database.execute("SHOW lock_timeout") == [("30s",)]


def test_a_connection_that_the_server_dropped_is_opened_again(store_at, postgres_url):
    with store_at(postgres_url) as store:
        [(backend,)] = store.database.execute("SELECT pg_backend_pid()")
        assert sql(postgres_url, f"SELECT pg_terminate_backend({backend}, 10000)") == [(True,)]
        store.save(a_run())
        assert len(store.runs()) == 1


@pytest.mark.usefixtures("postgres_server")
def test_a_silent_server_times_out(store_at):
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(SetupError, match="timeout"):
        store_at(f"postgresql://u@127.0.0.1:{silent.getsockname()[1]}/db?connect_timeout=2")


@pytest.mark.parametrize(
    ("url", "problem"),
    [
        ("u:hunter@{server}/db", "authentication failed"),
        ("u@{server}/db?password=hunter", "authentication failed"),
        ("u:hunter%zz@{server}/db", "cannot be read"),
        ("u:hunter%ff@{server}/db", "cannot be read"),
        ("u:a@hunter@{server}/db", "cannot be read"),
        ("127.0.0.1:hunter/x@{server}/db", "cannot be read"),
        ("127.0.0.1:{port}/hunter@{server}/db", "cannot be read"),
        ("u:hunter@[{server}/db", "cannot be read"),
        ("u:hunter@{server}/db?colour=red", "cannot be read"),
        ("u:hunter@{server}/db?connect_timeout=soon", "connect_timeout"),
    ],
)
def test_no_error_shows_the_password(store_at, postgres_server, url, problem):
    url = "postgresql://" + url.format(server=f"127.0.0.1:{postgres_server.port}", port=postgres_server.port)
    for opening in (store_at, open_ledger):
        with pytest.raises(SetupError, match=problem) as caught:
            opening(url)
        assert "hunter" not in repr(caught.value)
        assert caught.value.__cause__ is None


def test_a_missing_driver_names_its_install_command(store_at, monkeypatch, tmp_path):
    for name in [name for name in sys.modules if name.startswith("pytest_chp.") and ".postgres" in name]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    for opening in (store_at, open_ledger):
        with pytest.raises(SetupError, match=r"pip install 'pytest-chp\[postgres\]'"):
            opening(f"postgresql:///db?host={tmp_path}")


def test_the_gate_keeps_its_runs_as_the_docs_set_it_up(project, chp, monkeypatch, postgres_server):
    owner = postgres_server.new_database()
    monkeypatch.setenv("CHP_OWNER_URL", owner)
    password = chp("store", "add-login", "refunds_ci", "--tenant=refunds", "--role=writer").output.split()[0]
    monkeypatch.setenv("PGPASSWORD", password)
    write_examples("docs/stored-runs.md#postgres", project.folder)
    config = project.folder / "evals/chp.yaml"
    config.write_text(config.read_text().replace("db.example.com/chp", owner.partition("@")[2]))
    project.write("evals/agent.py", refunds.AGENT)
    project.goldens(refunds.golden("good"), refunds.golden("bad", "decorative"))

    outcome = project.run("--chp-agent=evals/agent.py:decide")

    assert (outcome.status, outcome.verdict) == (1, "BLOCK")
    assert sql(owner, "SELECT tenant, verdict FROM chp.tasks ORDER BY task") == [
        ("refunds", "PASS"),
        ("refunds", "BLOCK"),
    ]
    assert "decorative_reasoning" in chp("show", "latest").output
    assert password not in outcome.output + outcome.html + str(outcome.gate)
