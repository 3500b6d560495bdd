"""The owner's side of sharing: making and removing a tenant's logins."""

import re
import secrets

from pytest_chp.core.errors import SetupError, suggest
from pytest_chp.files.postgres.session import Connection, Session

# The policies say the same, but a missing privilege is an error where a policy would match no row in silence.
_PRIVILEGES = {"reader": "SELECT", "writer": "SELECT, INSERT", "admin": "SELECT, INSERT, DELETE"}
_NAME = re.compile(r"[a-z][a-z0-9_-]{0,62}")


def add_login(session: Session, login: str, tenant: str, role: str) -> str:
    """Returns its password, of which the server is sent only a hash."""
    _check_name(login)
    _check_name(tenant)
    password = secrets.token_hex(24)
    with session.transaction(write=True) as connection:
        if connection.execute("SELECT FROM pg_roles WHERE rolname = %s", [login]).rowcount:
            remedy = "Choose another name, or remove that login first."
            raise SetupError(f"the server already has a role named {login}", remedy, session.place)
        hashed = connection.pgconn.encrypt_password(password.encode(), login.encode(), b"scram-sha-256")
        connection.execute(f"CREATE ROLE \"{login}\" LOGIN PASSWORD '{hashed.decode()}'")
        connection.execute("INSERT INTO chp.logins VALUES (%s, %s, %s)", [login, tenant, role])
        for privileges, target in _grants(connection, role):
            connection.execute(f'GRANT {privileges} ON {target} TO "{login}"')
    return password


def remove_login(session: Session, login: str) -> None:
    """The tenant's rows stay."""
    _check_name(login)
    roles = {name: role for name, _, role in list_logins(session)}
    if login not in roles:
        remedy = suggest(login, roles) if roles else "Add one with `chp store add-login`."
        raise SetupError(f"the store has no login named {login}", remedy, session.place)
    with session.transaction(write=True) as connection:
        connection.execute("DELETE FROM chp.logins WHERE login = %s", [login])
        for _, target in _grants(connection, roles[login]):
            connection.execute(f'REVOKE ALL ON {target} FROM "{login}"')
        connection.execute(f'DROP ROLE "{login}"')


def list_logins(session: Session) -> list[tuple[str, str, str]]:
    """Each with its tenant and role."""
    with session.transaction() as connection:
        return connection.execute("SELECT login, tenant, role FROM chp.logins ORDER BY 2, 1").fetchall()


def _check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        remedy = "Use up to 63 lower-case letters, digits, _ and -, starting with a letter."
        raise SetupError(f"{name!r} cannot name a login or a tenant", remedy)


def _grants(connection: Connection, role: str) -> list[tuple[str, str]]:
    [(database,)] = connection.execute("SELECT quote_ident(current_database())")
    tables = connection.execute("SELECT quote_ident(viewname) FROM pg_views WHERE schemaname = 'chp_own'")
    return [
        ("CONNECT", f"DATABASE {database}"),
        ("USAGE", "SCHEMA chp, chp_own"),
        ("EXECUTE", "FUNCTION chp.tenant"),
        ("SELECT", "chp.versions, chp.logins"),
        *((_PRIVILEGES[role], f"chp.{table}, chp_own.{table}") for (table,) in tables),
    ]
