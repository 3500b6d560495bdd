"""The owner's side of sharing: making and removing a tenant's logins."""

import re
import secrets

from pytest_chp.core.errors import SetupError, suggest
from pytest_chp.files.postgres.session import Connection, Session
from pytest_chp.files.postgres.tenancy import grant, revoke

_NAME = re.compile(r"[a-z][a-z0-9_-]{0,62}")


def add_login(session: Session, login: str, tenant: str, role: str) -> str:
    """Returns its password, of which the server is sent only a hash."""
    _check_name(login)
    _check_name(tenant)
    password = secrets.token_hex(24)
    with session.transaction(write=True) as connection:
        if _exists(connection, login):
            remedy = "Choose another name, or remove that login first."
            raise SetupError(f"the server already has a role named {login}", remedy, session.place)
        hashed = connection.pgconn.encrypt_password(password.encode(), login.encode(), b"scram-sha-256")
        connection.execute(f"CREATE ROLE \"{login}\" LOGIN PASSWORD '{hashed.decode()}'")
        connection.execute("INSERT INTO chp.logins VALUES (%s, %s, %s)", [login, tenant, role])
        grant(connection, login, role)
    return password


def remove_login(session: Session, login: str) -> None:
    """The tenant's rows stay."""
    _check_name(login)
    names = [name for name, *_ in list_logins(session)]
    if login not in names:
        remedy = suggest(login, names) if names else "Add one with `chp store add-login`."
        raise SetupError(f"the store has no login named {login}", remedy, session.place)
    with session.transaction(write=True) as connection:
        connection.execute("DELETE FROM chp.logins WHERE login = %s", [login])
        if _exists(connection, login):
            revoke(connection, login)
            connection.execute(f'DROP ROLE "{login}"')


def list_logins(session: Session) -> list[tuple[str, str, str]]:
    """Each with its tenant and role."""
    with session.transaction() as connection:
        return connection.execute("SELECT login, tenant, role FROM chp.logins ORDER BY 2, 1").fetchall()


def _exists(connection: Connection, login: str) -> bool:
    return connection.execute("SELECT FROM pg_roles WHERE rolname = %s", [login]).rowcount > 0


def _check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        remedy = "Use up to 63 lower-case letters, digits, _ and -, starting with a letter."
        raise SetupError(f"{name!r} cannot name a login or a tenant", remedy)
