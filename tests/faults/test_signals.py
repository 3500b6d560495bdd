import fcntl
import os
import signal
import threading

import pytest

from tests.support.brains import faithful, refund_golden

WITH_GRANDCHILD = """
    import fcntl, time
    fcntl.flock(held := open("lock", "w"), fcntl.LOCK_SH)
    if not os.fork():
        time.sleep(600)
    print(ask())
"""
TWO_WORKERS = ("-p", "xdist.plugin", "-n2")


@pytest.fixture
def stalled(serve):
    """A model that takes requests and answers none."""
    over = threading.Event()
    server = serve(faithful)
    server.intercept = lambda request: over.wait() and None
    yield server
    over.set()


def wait_for_programs_to_end(gate):
    """Each of them, and each grandchild, holds the lock for as long as it lives."""

    def is_free():
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    with (gate.folder / "evals/lock").open() as lock:
        gate.wait_until(is_free, even_after_its_end=True)


@pytest.mark.parametrize(
    ("kind", "stop", "options"),
    [
        ("python", "terminate", ()),
        ("chat", "press_ctrl_c", ()),
        ("program", "terminate", ()),
        ("program", "press_ctrl_c", TWO_WORKERS),
        ("program", "terminate", TWO_WORKERS),
    ],
)
def test_a_signal_ends_the_run_in_good_order(start, use_agent, stalled, kind, stop, options):
    use_agent(kind, stalled.url, range(40, 50), WITH_GRANDCHILD, concurrency=2)
    gate = start("--chp-report-only", *options)
    gate.wait_until(lambda: len(stalled.requests) == 2)
    getattr(gate, stop)()
    outcome = gate.outcome()
    assert (outcome.status, outcome.verdict, outcome.gate["complete"]) == (2, "BLOCK", False), outcome.output
    assert "The run was interrupted" in outcome.html
    assert "Traceback" not in outcome.output
    assert len(stalled.requests) == 2
    if kind == "program":
        wait_for_programs_to_end(gate)


def test_what_a_python_agent_started_ends_with_it(project, start):
    project.goldens(refund_golden(45))
    project.agent(
        """
        import fcntl, subprocess

        def decide(task, run):
            fcntl.flock(held := open("evals/lock", "w"), fcntl.LOCK_SH)
            subprocess.run("sleep 600 & touch started; wait", shell=True, stdout=held)
        """
    )
    gate = start()
    gate.wait_until((project.folder / "started").exists)
    gate.terminate()
    assert gate.outcome().status == 2
    wait_for_programs_to_end(gate)


def test_a_second_ctrl_c_ends_a_run_that_cannot_stop(project, start, use_agent, stalled):
    use_agent("program", stalled.url, program=WITH_GRANDCHILD)
    project.write(
        "conftest.py",
        """
        import pathlib, threading, pytest

        @pytest.hookimpl(wrapper=True)
        def pytest_runtest_call():
            try:
                return (yield)
            finally:
                pathlib.Path("stuck").touch()
                while True:
                    try:
                        threading.Event().wait()
                    except KeyboardInterrupt:
                        pass
        """,
    )
    gate = start()
    gate.wait_until(lambda: stalled.requests)
    gate.press_ctrl_c()
    gate.wait_until((project.folder / "stuck").exists)
    gate.wait_until(lambda: gate.process.poll() is not None or gate.press_ctrl_c())
    assert gate.outcome().status == 2
    wait_for_programs_to_end(gate)


def test_a_signal_lets_reports_under_way_be_finished(project, use_agent, serve):
    use_agent("chat", serve(faithful).url)
    hook = "import os\ndef chp_reports():\n    os.kill(os.getpid(), 15)\n    return {'mine.txt': 'whole'}"
    project.write("conftest.py", hook)
    outcome = project.run()
    assert (outcome.status, outcome.gate["complete"]) == (2, True)
    assert (project.folder / "reports/mine.txt").read_text() == "whole"
    assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL


def test_a_signal_that_is_ignored_stays_ignored(project, use_agent, serve):
    server = serve(faithful)
    server.intercept = lambda request: os.kill(os.getpid(), signal.SIGHUP)
    use_agent("chat", server.url)
    previous = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        assert project.run().status == 0
    finally:
        signal.signal(signal.SIGHUP, previous)
