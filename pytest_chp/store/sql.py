"""The store, on any engine."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import msgspec

from pytest_chp.core.errors import SetupError
from pytest_chp.privacy.redactor import Redactor
from pytest_chp.store.database import Database
from pytest_chp.store.records import Pair, RunRecord, RunSummary
from pytest_chp.store.rows import record_of, rows_of
from pytest_chp.store.schema import EVIDENCE, RUN_PARTS, TABLES

_EVIDENCE_OF_A_RUN = (
    "SELECT e.hash, e.document FROM evidence_uses u JOIN evidence e ON e.hash = u.hash WHERE u.run_id = ?"
)
_PAIRS_OF_A_RUN = (
    "SELECT t.task_id, b.operator, b.outcome, b.similarity FROM branches b "
    "JOIN tasks t ON t.run_id = b.run_id AND t.task = b.task "
    "WHERE b.run_id = ? AND b.similarity IS NOT NULL ORDER BY b.task, b.branch"
)
_DELETE_UNUSED_EVIDENCE = (
    "DELETE FROM evidence WHERE NOT EXISTS (SELECT 1 FROM evidence_uses u WHERE u.hash = evidence.hash)"
)
_NEWEST_FIRST = "ORDER BY started DESC, id DESC"


class SqlStore:
    def __init__(self, database: Database, redactor: Redactor) -> None:
        self.database = database
        self._redactor = redactor

    def save(self, record: RunRecord, tasks_are_scrubbed: bool = False) -> None:
        rows = rows_of(record, self._redactor.for_records(), tasks_are_scrubbed)
        with self.database.transaction():
            if self.database.execute("SELECT 1 FROM runs WHERE id = ?", [record.info.id]):
                problem = f"run {record.info.id} is in the store already"
                raise SetupError(problem, "A stored run is never replaced.", self.database.name)
            for table in TABLES:
                shared = " ON CONFLICT DO NOTHING" if table is EVIDENCE else ""
                self.database.executemany(table.insert + shared, rows[table.name])

    def runs(self, limit: int | None = None, commit: str | None = None) -> list[RunSummary]:
        where = "" if commit is None else "WHERE git_commit = ?"
        most = "" if limit is None else "LIMIT ?"
        given = [value for value in (commit, limit) if value is not None]
        with self.database.transaction(write=False):
            rows = self.database.execute(
                f"SELECT id, summary FROM runs {where} {_NEWEST_FIRST} {most}", given
            )
        summaries = []
        for run_id, summary in rows:
            with self._reading(run_id):
                summaries.append(msgspec.convert(json.loads(summary), RunSummary))
        return summaries

    def load(self, run_id: str) -> RunRecord:
        execute = self.database.execute
        with self.database.transaction(write=False):
            found = run_id.isprintable() and execute("SELECT document FROM runs WHERE id = ?", [run_id])
            if not found:
                raise SetupError(f"there is no run {run_id!r}", "`chp runs` lists them.", self.database.name)
            rows = {EVIDENCE.name: execute(_EVIDENCE_OF_A_RUN, [run_id])}
            for table in RUN_PARTS:
                columns, key = ", ".join(table.columns), ", ".join(table.key)
                rows[table.name] = execute(
                    f"SELECT {columns} FROM {table.name} WHERE run_id = ? ORDER BY {key}", [run_id]
                )
        with self._reading(run_id):
            return record_of(found[0][0], rows)

    def pairs(self) -> Iterator[Pair]:
        with self.database.transaction(write=False):
            run_ids = self.database.execute(f"SELECT id FROM runs {_NEWEST_FIRST}")
        for (run_id,) in run_ids:
            with self.database.transaction(write=False):
                rows = self.database.execute(_PAIRS_OF_A_RUN, [run_id])
            with self._reading(run_id):
                pairs = [
                    Pair(run_id, json.loads(task), json.loads(name), *rest) for task, name, *rest in rows
                ]
            yield from pairs

    def delete(self, run_ids: Iterable[str]) -> None:
        ids = [(run_id,) for run_id in run_ids]
        with self.database.transaction():
            for table in RUN_PARTS:
                self.database.executemany(f"DELETE FROM {table.name} WHERE run_id = ?", ids)
            self.database.executemany("DELETE FROM runs WHERE id = ?", ids)
            self.database.execute(_DELETE_UNUSED_EVIDENCE)

    def close(self) -> None:
        self.database.close()

    @contextmanager
    def _reading(self, run_id: str) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError, msgspec.ValidationError) as error:
            raise SetupError(
                f"run {run_id} was damaged or altered: {error}",
                "Use another run, or restore the store from a copy.",
                self.database.name,
            ) from error
