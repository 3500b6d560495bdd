"""A store in trouble loses no earlier run, and `store_run` only reports it."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from pytest_chp.core.errors import SetupError
from pytest_chp.privacy.redactor import Redactor
from pytest_chp.runner.storing import require_store, run_info, store_run
from pytest_chp.store import schema, sqlite
from pytest_chp.store.opening import open_store
from tests.store.samples import a_run

SAVE = """
import os, resource, sys
from pathlib import Path
from pytest_chp.config.settings import Settings
from pytest_chp.runner.storing import run_info, store_run
from pytest_chp.privacy.redactor import Redactor
from pytest_chp.store.sqlite import Sqlite
from tests.store.samples import a_run, a_task

run = a_run(tasks=[a_task(str(n), evidence=f"{n} " + "word " * 3000) for n in range(int(sys.argv[2]))])
%s
settings = Settings(Path(sys.argv[1]), (), Path())
run.info = run_info(run.attempt, settings)
print(*store_run(run, settings, Redactor()), end="")
"""
DIE_BEFORE_THE_FINDINGS = """
insert = Sqlite.executemany
Sqlite.executemany = lambda db, q, rows: os.kill(os.getpid(), 9) if "findings" in q else insert(db, q, rows)
"""


@pytest.fixture
def settings(sqlite_settings):
    with closing(open_store(sqlite_settings)) as store:
        store.save(a_run())
    return sqlite_settings


@pytest.fixture
def path(settings):
    return settings.state_dir / "store.sqlite"


def keep(settings):
    run = a_run()
    run.info = run_info(run.attempt, settings)
    problems = store_run(run, settings, Redactor())
    assert run.gate.verdict == "BLOCK"
    return "".join(problems)


def stored(settings):
    with closing(open_store(settings)) as store:
        return [store.load(run.info.id) for run in store.runs()]


def start_saving(settings, tasks, fault=""):
    command = [sys.executable, "-c", SAVE % fault, settings.root, str(tasks)]
    return subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True)


def run_script(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def test_a_kill_in_mid_save(settings, path):
    process = start_saving(settings, 200, DIE_BEFORE_THE_FINDINGS)
    process.communicate()
    assert process.returncode == -9
    assert Path(f"{path}-wal").stat().st_size > 100_000
    assert stored(settings) == [a_run()]
    assert keep(settings) == ""


def test_a_full_disk(settings):
    process = start_saving(settings, 30, "resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))")
    assert "this run was not saved" in process.communicate()[0]
    assert stored(settings) == [a_run()]


def test_processes_that_start_a_store_together(sqlite_settings):
    processes = [start_saving(sqlite_settings, 5) for _ in range(3)]
    assert [process.communicate()[0] for process in processes] == ["", "", ""]
    assert [len(run.gate.tasks) for run in stored(sqlite_settings)] == [5, 5, 5]


def test_a_locked_store(settings, path, monkeypatch):
    monkeypatch.setattr(sqlite, "LOCK_WAIT_S", 0.05)
    with closing(sqlite3.connect(path)) as other:
        assert other.execute("PRAGMA journal_mode").fetchall() == [("wal",)]
        other.execute("BEGIN EXCLUSIVE")
        require_store(settings)
        assert "Another process holds it" in keep(settings)
        assert stored(settings) == [a_run()]


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"x",
        lambda _: b"notes\n" * 900,
        lambda d: d[:5000],
        lambda d: d[:8192].ljust(len(d), b"\xff"),
    ],
    ids=["one byte", "text", "cut short", "bad pages"],
)
def test_a_corrupt_store_is_left_as_it_is(settings, path, damage):
    path.write_bytes(content := damage(path.read_bytes()))
    require_store(settings)
    assert "Move the file aside" in keep(settings)
    assert path.read_bytes() == content


def test_another_programs_database_is_left_as_it_is(sqlite_settings, tmp_path):
    run_script(path := tmp_path / "shop.db", "CREATE TABLE orders (id)")
    before = path.read_bytes()
    assert "not a store of pytest-chp" in keep(replace(sqlite_settings, store=path))
    assert path.read_bytes() == before


def test_a_folder_that_cannot_be_made(sqlite_settings):
    sqlite_settings.state_dir.write_text("a file")
    require_store(sqlite_settings)
    assert "this run was not saved" in keep(sqlite_settings)


def test_a_newer_store_is_refused_untouched(settings, path):
    run_script(path, f"UPDATE store_format SET version = {schema.FORMAT + 1}; PRAGMA journal_mode = DELETE")
    before = path.read_bytes()
    with pytest.raises(SetupError, match="from a newer release"):
        require_store(settings)
    assert "from a newer release" in keep(settings)
    assert path.read_bytes() == before


def test_a_missing_extra_is_refused_at_start_up(sqlite_settings, monkeypatch):
    monkeypatch.setitem(sys.modules, "pytest_chp.store.postgres", None)
    with pytest.raises(SetupError, match=r"pytest-chp\[postgres\]"):
        require_store(replace(sqlite_settings, store="postgresql://"))


def test_altered_evidence_is_noticed(settings, path):
    run_script(path, "REPLACE INTO evidence SELECT hash, replace(document, '30', '90') FROM evidence")
    with pytest.raises(SetupError, match="does not match its hash"):
        stored(settings)


def test_a_migration_is_all_or_nothing(settings, monkeypatch):
    steps = ("ALTER TABLE runs ADD COLUMN note TEXT", "DROP TABLE no_such_table")
    monkeypatch.setattr(schema, "MIGRATIONS", migrations := {schema.FORMAT: steps})
    monkeypatch.setattr(schema, "FORMAT", schema.FORMAT + 1)
    assert "no_such_table" in keep(settings)
    migrations[schema.FORMAT - 1] = steps[:1]
    assert stored(settings) == [a_run()]
    with closing(open_store(settings)) as store:
        assert store.database.execute("SELECT note, version FROM runs, store_format") == [
            (None, schema.FORMAT)
        ]


def test_the_state_of_git_is_noted(sqlite_settings, tmp_path, monkeypatch):
    def git(*arguments):
        command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    def noted():
        assert keep(sqlite_settings) == ""
        info = stored(sqlite_settings)[0].info
        return info.commit, info.git_branch, info.dirty

    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    git("init", "-qb", "trunk")
    assert noted() == (None, "trunk", False)
    (tmp_path / "agent.py").write_text("1")
    git("add", ".")
    git("commit", "-qm", "First")
    head = git("rev-parse", "HEAD")
    assert noted() == (head, "trunk", False)
    git("switch", "-q", "--detach")
    (tmp_path / "agent.py").write_text("22")
    assert noted() == (head, None, True)
    monkeypatch.setenv("PATH", "")
    assert noted() == (None, None, False)
