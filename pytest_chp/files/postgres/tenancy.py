"""Versioned tables in which each row belongs to a tenant.

The tables are in the schema `chp`, under row-level security. Their owner and superusers are exempt from
that, so our queries go through views of the same names in `chp_own`, which hold the caller's rows alone.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pytest_chp.core.errors import SetupError
from pytest_chp.files.postgres.session import Connection, Session


@dataclass(frozen=True)
class Part:
    name: str
    version: int
    tables: Mapping[str, str] = field(default_factory=dict)
    """Columns and constraints by table. `tenant` is added, and must be in every key."""
    statements: tuple[str, ...] = ()
    """Run after the tables are made."""


# `session_user` is who logged in: unlike a setting or `current_user`, no client can change it.
_TENANCY = Part(
    "tenancy",
    1,
    statements=(
        "CREATE SCHEMA IF NOT EXISTS chp",
        "CREATE SCHEMA IF NOT EXISTS chp_own",
        "CREATE TABLE chp.versions (part text PRIMARY KEY, version integer NOT NULL)",
        """CREATE TABLE chp.logins (
            login name PRIMARY KEY,
            tenant text NOT NULL,
            role text NOT NULL CHECK (role IN ('reader', 'writer', 'admin')))""",
        "ALTER TABLE chp.logins ENABLE ROW LEVEL SECURITY",
        "CREATE POLICY own ON chp.logins FOR SELECT USING (login = session_user)",
        """CREATE FUNCTION chp.tenant() RETURNS text LANGUAGE sql STABLE
            RETURN coalesce((SELECT tenant FROM chp.logins WHERE login = session_user), 'default')""",
    ),
)
_OWN_ROW = "tenant = (SELECT l.tenant FROM chp.logins l WHERE l.login = session_user AND l.role IN ({}))"
_POLICIES = {
    "reading": "SELECT USING (" + _OWN_ROW.format("'reader', 'writer', 'admin'") + ")",
    "adding": "INSERT WITH CHECK (" + _OWN_ROW.format("'writer', 'admin'") + ")",
    "pruning": "DELETE USING (" + _OWN_ROW.format("'admin'") + ")",
}


def open_session(url: str, *parts: Part) -> Session:
    """Makes the parts that the database lacks, all or none."""
    session, parts = Session(url), (_TENANCY, *parts)
    try:
        with session.transaction() as connection:
            absent = _absent(connection, parts, session.place)
        if absent:
            with session.transaction(write=True) as connection:
                connection.execute("SELECT pg_advisory_xact_lock(hashtextextended('chp set-up', 0))")
                for part in _absent(connection, parts, session.place):
                    _create(connection, part)
    except BaseException:
        session.close()
        raise
    return session


def take_turn(connection: Connection, subject: str) -> None:
    """Waits for the tenant's other writers of `subject`, and holds them off until the transaction ends."""
    connection.execute("SELECT pg_advisory_xact_lock(hashtext(chp.tenant()), hashtext(%s))", [subject])


def _absent(connection: Connection, parts: tuple[Part, ...], place: str) -> list[Part]:
    found = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'chp'")
    tables = {name for (name,) in found}
    if tables and "versions" not in tables:
        raise SetupError("the schema chp holds tables that are not ours", "Use another database.", place)
    versions: dict[str, int] = {}
    if tables:
        versions = dict(connection.execute("SELECT part, version FROM chp.versions").fetchall())
    for part in parts:
        if (version := versions.get(part.name, part.version)) != part.version:
            problem = f"the {part.name} has version {version}, and this release reads {part.version}"
            raise SetupError(problem, "Upgrade pytest-chp, or use another database.", place)
    return [part for part in parts if part.name not in versions]


def _create(connection: Connection, part: Part) -> None:
    for table, columns in part.tables.items():
        connection.execute(f"CREATE TABLE chp.{table} (tenant text NOT NULL DEFAULT chp.tenant(), {columns})")
        connection.execute(f"ALTER TABLE chp.{table} ENABLE ROW LEVEL SECURITY")
        for name, rule in _POLICIES.items():
            connection.execute(f"CREATE POLICY {name} ON chp.{table} FOR {rule}")
        # Without `tenant`, so that the view has the shape of the same table in SQLite.
        described = connection.execute(f"SELECT * FROM chp.{table}").description or []
        names = ", ".join(f'"{column.name}"' for column in described[1:])
        connection.execute(
            f"CREATE VIEW chp_own.{table} WITH (security_invoker) AS "
            f"SELECT {names} FROM chp.{table} WHERE tenant = (SELECT chp.tenant())"
        )
    for statement in part.statements:
        connection.execute(statement)
    connection.execute("INSERT INTO chp.versions VALUES (%s, %s)", [part.name, part.version])
