import signal
import sys
from pathlib import Path

import pytest
from _pytest.pytester import SysModulesSnapshot
from hypothesis import settings

from pytest_chp.cli.main import main
from tests.support.gate import Outcome, Project
from tests.support.model_server import ModelServer
from tests.support.needs import missing
from tests.support.postgres import postgres_server, postgres_url  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _heed_ctrl_c():
    """A shell's background job ignores it, and so would its children."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        missing("the public data sets are not in ../shared")
    return folder


@pytest.fixture
def project(pytester):
    return Project(pytester)


@pytest.fixture
def serve():
    """Starts a loopback model: `serve(brain, prefill="honour")`."""
    servers = []

    def start(*arguments, **options):
        servers.append(ModelServer(*arguments, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture(autouse=True)
def _keep_libraries_imported(monkeypatch, tmp_path_factory):
    """pytester forgets what an in-process run imported. That is slow, and breaks compiled modules."""
    scratch, restore = str(tmp_path_factory.getbasetemp()), SysModulesSnapshot.restore

    def forget_only_the_project(snapshot):
        libraries = {
            name: module for name, module in list(sys.modules.items()) if scratch not in _home(module)
        }
        restore(snapshot)
        sys.modules.update(libraries | sys.modules)

    monkeypatch.setattr(SysModulesSnapshot, "restore", forget_only_the_project)


def _home(module):
    names = getattr(module, "__dict__", {})
    return str(names.get("__file__") or names.get("__path__"))


@pytest.fixture
def chp(project, capsys):
    """Runs the `chp` command in the project's folder."""

    def run(*arguments):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as exit:
            status = exit.code
        return Outcome(status, "".join(capsys.readouterr()), project.folder)

    return run
