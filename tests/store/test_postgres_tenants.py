"""What each login can do in plain SQL, with no code of ours between it and the server."""

import os
from contextlib import closing, redirect_stdout
from io import StringIO
from pathlib import Path
from unittest.mock import patch

import pytest
from msgspec.structs import replace

from pytest_chp import ContextSelector, open_ledger
from pytest_chp.cli.main import main
from pytest_chp.config.settings import Settings
from pytest_chp.core.errors import SetupError
from pytest_chp.store import schema
from pytest_chp.store.opening import open_store
from tests.store.samples import a_run
from tests.support.postgres import sql

psycopg = pytest.importorskip("psycopg")
Denied = psycopg.errors.InsufficientPrivilege

# Those that refer to others come first.
TABLES = ["ledger", *(table.name for table in reversed(schema.TABLES))]
ROLES = ["reader", "writer", "admin"]
MANIFEST = {"agent_id": "b", "task": "t", "token_budget": 50, "requires": {"must_carry": ["sku"]}}
# Of no branch, or a prune would keep it as a baseline.
RUN = replace(a_run(), info=replace(a_run().info, git_branch=None))


def store_at(url):
    return closing(open_store(Settings(Path(), (), Path(), store=url)))


class Shared:
    """The owner and two tenants have each stored the same run, evidence and session."""

    def __init__(self, server):
        self.server, self.owner = server, server.new_database()
        self.database = self.owner.rpartition("/")[2]
        self.ours = {role: self.add("ours", role) for role in ROLES}
        self.theirs = self.add("theirs", "writer")
        for url in (self.owner, self.theirs, self.ours["writer"]):
            with store_at(url) as store:
                store.save(RUN)
            ContextSelector(MANIFEST, ledger=open_ledger(url)).select(["sku 9"], session_id="s")

    def login(self, tenant, role):
        return f"{self.database}_{tenant}_{role}"

    def add(self, tenant, role):
        login = self.login(tenant, role)
        with patch.dict(os.environ, CHP_OWNER_URL=self.owner), redirect_stdout(StringIO()) as printed:
            assert main(["store", "add-login", login, "--tenant", tenant, "--role", role]) == 0
        return self.server.url(self.database, login, printed.getvalue().strip())

    def rows(self, tenant):
        return {
            t: sql(self.owner, f"SELECT * FROM chp.{t} t WHERE tenant = '{tenant}' ORDER BY t")
            for t in TABLES
        }


@pytest.fixture(scope="module")
def shared_store(postgres_server):
    """For tests that leave it as it was."""
    return Shared(postgres_server)


@pytest.fixture
def connect():
    opened = []
    yield lambda url: opened.append(psycopg.connect(url, autocommit=True)) or opened[-1]
    for connection in opened:
        connection.close()


def test_these_tests_cover_every_table_and_each_has_rows(shared_store):
    found = sql(shared_store.owner, "SELECT tablename FROM pg_tables WHERE schemaname = 'chp'")
    assert {name for (name,) in found} == {*TABLES, "versions", "logins"}
    ours, theirs = shared_store.rows("ours"), shared_store.rows("theirs")
    assert all([*ours.values(), *theirs.values()])
    assert [row[1:] for row in ours["evidence"]] == [row[1:] for row in theirs["evidence"]]


@pytest.mark.parametrize("role", ROLES)
def test_a_login_reads_its_own_tenant_alone(shared_store, connect, role):
    db = connect(shared_store.ours[role])
    db.execute("SET chp.tenant = 'theirs'")
    for table, rows in shared_store.rows("ours").items():
        assert db.execute(f"SELECT * FROM chp.{table} t ORDER BY t").fetchall() == rows
        assert db.execute(f"SELECT * FROM chp_own.{table}").rowcount == len(rows)
    assert db.execute("SELECT tenant, role FROM chp.logins").fetchall() == [("ours", role)]


@pytest.mark.parametrize("role", ROLES)
def test_a_login_may_do_only_what_its_role_allows(shared_store, connect, role):
    db, other = connect(shared_store.ours[role]), shared_store.login("theirs", "writer")
    refused = [
        f"SET ROLE {other}",
        f"SET SESSION AUTHORIZATION {other}",
        "SET LOCAL row_security = off; SELECT * FROM chp.runs",
        "UPDATE chp.logins SET tenant = 'theirs'",
        "INSERT INTO chp.logins VALUES ('new', 'theirs', 'admin')",
        "DELETE FROM chp.logins",
        "UPDATE chp.versions SET version = 9",
        "CREATE TABLE chp_own.extra (id int)",
    ]
    for table in TABLES:
        copy = f"INSERT INTO chp.{table} SELECT '{{}}', * FROM chp_own.{table} ON CONFLICT DO NOTHING"
        refused += [
            copy.format("theirs"),
            copy.format("default"),
            f"UPDATE chp.{table} SET tenant = tenant",
            f"TRUNCATE chp.{table}",
            f"ALTER TABLE chp.{table} DISABLE ROW LEVEL SECURITY",
        ]
        if role != "admin":
            refused += [f"DELETE FROM chp.{table}", f"DELETE FROM chp_own.{table}"]
        if role == "reader":
            refused.append(copy.format("ours"))
        else:
            db.execute(copy.format("ours"))
    for statement in refused:
        with pytest.raises(Denied):
            db.execute(statement)


def test_the_policies_hold_when_a_privilege_is_granted_by_mistake(postgres_server, connect):
    shared = Shared(postgres_server)
    sql(shared.owner, "GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA chp TO PUBLIC")
    reader, writer = connect(shared.ours["reader"]), connect(shared.ours["writer"])
    for table in [*TABLES, "logins"]:
        assert writer.execute(f"UPDATE chp.{table} SET tenant = tenant").rowcount == 0
        assert writer.execute(f"DELETE FROM chp.{table}").rowcount == 0
        with pytest.raises(Denied):
            reader.execute(f"INSERT INTO chp.{table} SELECT * FROM chp.{table}")


def test_an_admin_prunes_its_own_tenant_alone(postgres_server, project, chp, connect):
    shared = Shared(postgres_server)
    before = shared.rows("theirs"), shared.rows("default")
    project.config(store=shared.ours["writer"])
    refusal = chp("prune", "--days=0")
    assert (refusal.status, "an admin also prunes" in refusal.output) == (4, True)

    project.config(store=shared.ours["admin"])
    assert "Deleted 1 run" in chp("prune", "--days=0").output
    assert [table for table, rows in shared.rows("ours").items() if rows] == ["ledger"]
    admin = connect(shared.ours["admin"])
    assert [admin.execute(f"DELETE FROM chp.{t}").rowcount for t in TABLES] == [1] + [0] * len(schema.TABLES)
    assert (shared.rows("theirs"), shared.rows("default")) == before

    # The policies do not bind a superuser, and still its prune stays in the owner's tenant.
    project.config(store=postgres_server.url(shared.database))
    assert "Deleted 1 run" in chp("prune", "--days=0").output
    assert (shared.rows("theirs"), shared.rows("default")["runs"]) == (before[0], [])


def test_a_reader_loads_runs_and_is_told_why_it_cannot_save(shared_store):
    with store_at(shared_store.ours["reader"]) as store:
        assert store.load("run-1").info == RUN.info
        with pytest.raises(SetupError, match="a writer also adds"):
            store.save(a_run("run-2"))
    assert [row.hop_number for row in open_ledger(shared_store.ours["reader"]).rows("s")] == [0]


def test_not_even_the_owner_updates_evidence(shared_store):
    with pytest.raises(psycopg.Error, match="append-only"):
        sql(shared_store.owner, "UPDATE chp.evidence SET document = '1'")


def test_a_removed_login_is_shut_out_and_its_rows_stay(shared_store, chp, monkeypatch):
    url, login = shared_store.add("theirs", "admin"), shared_store.login("theirs", "admin")
    monkeypatch.setenv("CHP_OWNER_URL", shared_store.owner)
    assert f"{login}\ttheirs\tadmin" in chp("store", "logins").output
    assert chp("store", "remove-login", login).status == 0
    assert login not in chp("store", "logins").output
    with pytest.raises(SetupError, match="authentication failed"):
        store_at(url)
    assert shared_store.rows("theirs")["runs"]


@pytest.mark.parametrize(
    ("who", "command", "problem"),
    [
        ("nobody", "logins", "CHP_OWNER_URL"),
        ("admin", "add-login extra --tenant=theirs --role=admin", "only the owner"),
        ("owner", "add-login postgres --tenant=ours --role=reader", "already has a role"),
        ("owner", 'add-login a"b --tenant=ours --role=reader', "cannot name"),
        ("owner", "remove-login postgres", "no login named"),
    ],
)
def test_a_bad_command_is_explained(shared_store, chp, monkeypatch, who, command, problem):
    monkeypatch.setenv("CHP_OWNER_URL", (shared_store.ours | {"owner": shared_store.owner}).get(who, ""))
    outcome = chp("store", *command.split())
    assert outcome.status == 4
    assert problem in outcome.output
