"""Versioned tables in which each row belongs to a tenant.

The tables are in the schema `chp`, under row-level security. Their owner and superusers are exempt from
that, so our queries go through views of the same names in `chp_own`, which hold the caller's rows alone.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from psycopg.sql import SQL, Identifier

from pytest_chp.files.postgres import Unusable
from pytest_chp.files.postgres.session import Connection, Session

TENANT = "text NOT NULL DEFAULT chp.tenant()"


@dataclass(frozen=True)
class Part:
    name: str
    version: int
    tables: Sequence[str]
    """Each has `TENANT` as a column, and at the head of every key."""
    creation: Sequence[str]
    migrations: Mapping[int, Sequence[str]] = field(default_factory=dict)
    """By version, the statements that lead to the next."""


# `session_user` is who logged in: unlike a setting or `current_user`, no client can change it.
_TENANCY = Part(
    "tenancy",
    1,
    tables=(),
    creation=(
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
# The policies say the same, but a missing privilege is an error where a policy would match no row in silence.
_PRIVILEGES = {"reader": "SELECT", "writer": "SELECT, INSERT", "admin": "SELECT, INSERT, DELETE"}


def set_up(session: Session, *parts: Part) -> None:
    """Makes or migrates the parts that need it, all or none."""
    parts = (_TENANCY, *parts)
    with session.transaction() as connection:
        if not _behind(connection, parts, session.place):
            return
    with session.transaction(write=True) as connection:
        connection.execute("SELECT pg_advisory_xact_lock(hashtextextended('chp set-up', 0))")
        connection.execute("SET LOCAL search_path = chp")
        # Another process may have got there first.
        for part, found in _behind(connection, parts, session.place):
            _bring_up(connection, part, found)
        logins = "SELECT login, role FROM chp.logins JOIN pg_roles ON rolname = login"
        for login, role in connection.execute(logins):
            grant(connection, login, role)


def take_turn(connection: Connection, subject: str) -> None:
    """Waits for the tenant's other writers of `subject`, and holds them off until the transaction ends."""
    connection.execute("SELECT pg_advisory_xact_lock(hashtext(chp.tenant()), hashtext(%s))", [subject])


def grant(connection: Connection, login: str, role: str) -> None:
    for privileges, target in _grants(connection, _PRIVILEGES[role]):
        connection.execute(SQL(f"GRANT {privileges} ON {target} TO ") + Identifier(login))


def revoke(connection: Connection, login: str) -> None:
    for privileges, target in _grants(connection, "ALL"):
        connection.execute(SQL(f"REVOKE {privileges} ON {target} FROM ") + Identifier(login))


def _grants(connection: Connection, on_rows: str) -> list[tuple[str, str]]:
    [(database,)] = connection.execute("SELECT quote_ident(current_database())")
    tables = connection.execute("SELECT quote_ident(viewname) FROM pg_views WHERE schemaname = 'chp_own'")
    return [
        ("CONNECT", f"DATABASE {database}"),
        ("USAGE", "SCHEMA chp, chp_own"),
        ("EXECUTE", "FUNCTION chp.tenant"),
        ("SELECT", "chp.versions, chp.logins"),
        *((on_rows, f"chp.{table}, chp_own.{table}") for (table,) in tables),
    ]


def _behind(connection: Connection, parts: Sequence[Part], place: str) -> list[tuple[Part, int | None]]:
    """Each with the version that the database has, if any."""
    found = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'chp'")
    tables = {name for (name,) in found}
    if tables and "versions" not in tables:
        raise Unusable("the schema chp holds tables that are not ours", "Use another database.", place)
    versions: dict[str, int] = {}
    if tables:
        versions = dict(connection.execute("SELECT part, version FROM chp.versions").fetchall())
    for part in parts:
        if (version := versions.get(part.name, 0)) > part.version:
            raise Unusable(
                f"the {part.name} has format {version}, from a newer release; "
                f"this one reads up to format {part.version}",
                "Upgrade with `pip install -U pytest-chp`, or use another database. Nothing was changed.",
                place,
            )
    return [(part, versions.get(part.name)) for part in parts if versions.get(part.name) != part.version]


def _bring_up(connection: Connection, part: Part, found: int | None) -> None:
    for table in part.tables:
        connection.execute(f"DROP VIEW IF EXISTS chp_own.{table}")
    steps = [part.creation] if found is None else [part.migrations[n] for n in range(found, part.version)]
    for statement in chain.from_iterable(steps):
        connection.execute(statement)
    for table in part.tables:
        _confine(connection, table)
    connection.execute(
        "INSERT INTO versions VALUES (%s, %s) ON CONFLICT (part) DO UPDATE SET version = excluded.version",
        [part.name, part.version],
    )


def _confine(connection: Connection, table: str) -> None:
    connection.execute(f"ALTER TABLE chp.{table} ENABLE ROW LEVEL SECURITY")
    for name, rule in _POLICIES.items():
        connection.execute(f"DROP POLICY IF EXISTS {name} ON chp.{table}")
        connection.execute(f"CREATE POLICY {name} ON chp.{table} FOR {rule}")
    # Without `tenant`, so that the view has the shape of the same table in SQLite.
    columns = connection.execute(f"SELECT * FROM chp.{table} LIMIT 0").description or []
    names = ", ".join(f'"{column.name}"' for column in columns if column.name != "tenant")
    connection.execute(
        f"CREATE VIEW chp_own.{table} WITH (security_invoker) AS "
        f"SELECT {names} FROM chp.{table} WHERE tenant = (SELECT chp.tenant())"
    )
