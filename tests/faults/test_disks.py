import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support.brains import faithful
from tests.support.needs import missing

# Past the limit on a file's size, the kernel ends the process in the middle of the write.
DIES_IN_A_WRITE = """
    import resource, signal, pytest

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
"""
DISK_FILLS = """
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
"""
# Under such a limit Python would keep a cut-off .pyc, which breaks every later import of that module.
NO_BYTECODE = {"PYTHONDONTWRITEBYTECODE": "1"}


@pytest.fixture
def server(project, use_agent, serve):
    """The project has had one green run, so it has reports, cached replies and a stored run."""
    server = serve(faithful)
    use_agent("chat", server.url)
    assert project.run().status == 0
    return server


@pytest.fixture
def mounted():
    wrapper = ["bwrap", "--dev-bind", "/", "/"]
    if not shutil.which("bwrap") or subprocess.run([*wrapper, "true"], check=False).returncode:
        missing("bubblewrap cannot run here")
    return lambda *mounts: [*wrapper, *map(str, mounts)]


def assert_earlier_data_is_whole(project, server, chp):
    (project.folder / "conftest.py").unlink(missing_ok=True)
    assert chp("export").status == 0
    calls = len(server.requests)
    outcome = project.run()
    assert (outcome.status, len(server.requests)) == (0, calls)
    assert "WARNING" not in outcome.output


def test_a_kill_in_mid_write_leaves_no_part_of_a_report(project, start, server, chp):
    project.write("conftest.py", DIES_IN_A_WRITE)
    # The store is opened first, for the trend. Held open, it needs no write for that.
    with closing(sqlite3.connect(project.folder / ".chp/store.sqlite")) as store:
        store.execute("SELECT * FROM sqlite_master").fetchall()
        assert start(**NO_BYTECODE).outcome().status == -signal.SIGXFSZ
    assert [path.suffix for path in (project.folder / "reports").iterdir()] == [".tmp"]
    assert_earlier_data_is_whole(project, server, chp)


def test_a_disk_that_takes_no_large_file(project, start, server, chp):
    project.write("conftest.py", DISK_FILLS)
    outcome = start(**NO_BYTECODE).outcome()
    assert outcome.status == 1, outcome.output
    assert "a report could not be written" in outcome.output
    assert "this run was not saved" in outcome.output
    assert_earlier_data_is_whole(project, server, chp)


def test_a_full_disk(project, start, use_agent, serve, mounted):
    use_agent("chat", serve(faithful).url)
    tiny = [
        part for name in ("reports", ".chp") for part in ("--size", 4096, "--tmpfs", project.folder / name)
    ]
    outcome = start(wrapper=mounted(*tiny)).outcome()
    assert outcome.status == 1, outcome.output
    assert "No space left on device" in outcome.output
    assert "Traceback" not in outcome.output


def test_a_read_only_project(project, start, server, chp, mounted):
    outcome = start(wrapper=mounted("--ro-bind", project.folder, project.folder)).outcome()
    assert outcome.status == 1, outcome.output
    assert "Read-only file system" in outcome.output
    assert "chp verdict: PASS; the run fails" in outcome.output
    assert "is from an earlier run" in outcome.output
    assert "report: reports/report.html" not in outcome.output
    assert_earlier_data_is_whole(project, server, chp)
