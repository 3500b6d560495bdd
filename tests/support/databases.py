"""Throw-away servers on loopback: MongoDB, Redis, and moto's imitation of DynamoDB."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support.needs import missing

# One request at a time: moto's conditional writes are not atomic across threads, as DynamoDB's are.
_MOTO = """
import sys
from moto.moto_server.werkzeug_app import create_backend_app
from werkzeug.serving import run_simple

run_simple("127.0.0.1", int(sys.argv[1]), create_backend_app("dynamodb"), threaded=False)
"""


def need(*modules):
    for module in modules:
        if not find_spec(module):
            missing(f"{module} is not installed")


@contextmanager
def _running(folder, *command):
    """Gives the port, which is the command's last argument."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with (folder / "log").open("w") as log:
        process = subprocess.Popen([*command, str(port)], cwd=folder, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 90
        while not _listening(port):
            assert process.poll() is None, (folder / "log").read_text()
            assert time.monotonic() < deadline, f"{command[0]} did not start"
            time.sleep(0.05)
        yield port
    finally:
        process.kill()
        process.wait()
        shutil.rmtree(folder)


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="session")
def mongodb_server(tmp_path_factory):
    need("pymongo")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    if not (mongod := shutil.which("mongod") or shutil.which(cache / "pytest-chp/mongodb/bin/mongod")):
        missing("MongoDB is not installed: see install_mongodb in .ci/run")
    options = ["--dbpath", ".", "--nounixsocket", "--bind_ip", "127.0.0.1", "--port"]
    with _running(tmp_path_factory.mktemp("mongodb"), mongod, *options) as port:
        yield f"mongodb://127.0.0.1:{port}"


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    need("redis")
    if not shutil.which("redis-server"):
        missing("redis-server is not installed")
    options = ["--save", "", "--bind", "127.0.0.1", "--port"]
    with _running(tmp_path_factory.mktemp("redis"), "redis-server", *options) as port:
        yield f"redis://127.0.0.1:{port}"


@pytest.fixture(scope="session")
def moto_server(tmp_path_factory):
    need("boto3", "moto", "flask", "flask_cors")
    with _running(tmp_path_factory.mktemp("moto"), sys.executable, "-c", _MOTO) as port:
        yield f"http://127.0.0.1:{port}"


@pytest.fixture
def dummy_aws(monkeypatch):
    """So that boto3 looks nowhere else for credentials or settings."""
    need("boto3")
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    settings = {
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "BOTO_CONFIG": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_MAX_ATTEMPTS": "1",
        "no_proxy": "127.0.0.1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
