"""A real, throw-away Postgres server on loopback."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support.needs import missing


def sql(url, statement):
    """Its rows, if it gives any."""
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


class PostgresServer:
    def __init__(self, programs):
        self._folder = Path(tempfile.mkdtemp(prefix="chp-postgres-"))
        self._password = secrets.token_hex(12)
        (self._folder / "password").write_text(self._password)
        account = {"cwd": self._folder}
        if os.geteuid() == 0:  # Postgres refuses to run as root.
            account |= {"user": "nobody", "group": 65534, "extra_groups": []}
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, "nobody")
        options = "-D data -U postgres --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync"
        subprocess.run([programs / "initdb", *options.split()], check=True, stdout=subprocess.PIPE, **account)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        command = [programs / "postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-k", "", f"-p{self.port}"]
        with (self._folder / "log").open("w") as log:
            self._process = subprocess.Popen(command, stdout=log, stderr=log, **account)

    def wait(self):
        import psycopg

        deadline = time.monotonic() + 60
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                return sql(self.url(), "SELECT 1")
            except psycopg.OperationalError:
                time.sleep(0.05)
        raise RuntimeError(f"Postgres did not start:\n{(self._folder / 'log').read_text()}")

    def url(self, database="postgres", user="postgres", password=None):
        return f"postgresql://{user}:{password or self._password}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        """The URL of its owner, who may create roles and is no superuser: as on a hosted service."""
        name, password = f"db_{secrets.token_hex(4)}", secrets.token_hex(12)
        sql(self.url(), f"CREATE ROLE {name} LOGIN CREATEROLE PASSWORD '{password}'")
        sql(self.url(), f"CREATE DATABASE {name} OWNER {name}")
        return self.url(name, name, password)

    def close(self):
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()
        shutil.rmtree(self._folder)


def _programs():
    """Debian keeps them off PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


@pytest.fixture(scope="session")
def postgres_server():
    if not find_spec("psycopg"):
        missing("the postgres extra is not installed")
    if not (programs := _programs()):
        missing("no Postgres server is installed")
    server = PostgresServer(programs)
    try:
        server.wait()
        yield server
    finally:
        server.close()


@pytest.fixture
def postgres_url(postgres_server):
    """A fresh database."""
    return postgres_server.new_database()
