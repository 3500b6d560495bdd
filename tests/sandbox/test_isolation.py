import socket
import uuid
from contextlib import suppress
from pathlib import Path

import pytest

from pytest_chp.core.code_answers import CodeCheck, Limits, SandboxSpec
from pytest_chp.sandbox.bubblewrap import bubblewrap
from pytest_chp.sandbox.examination import examine


def failures(body, returns="1", seconds=10):
    code = "import os, socket, time\ndef f():\n    " + body.replace("\n", "\n    ")
    spec = SandboxSpec((CodeCheck("f()", returns),), limits=Limits(seconds, memory_mb=128, files_mb=1))
    return " ".join(examine(code, spec, bubblewrap)[-1].failures)


def test_the_standard_library_and_a_scratch_folder_work():
    assert not failures("import decimal, sqlite3, zlib\nreturn open('a', 'w').write('x')")


def test_a_loopback_server_is_out_of_reach():
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert "Error" in failures(f"socket.create_connection({server.getsockname()}, 1)\nreturn 1")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_the_hosts_files_and_environment_are_absent(tmp_path, monkeypatch):
    (outside := tmp_path / "outside").write_text("1")
    monkeypatch.setenv("CHP_OUTSIDE", "1")
    assert "FileNotFoundError" in failures(f"return int(open({str(outside)!r}).read())")
    assert "KeyError" in failures("return int(os.environ['CHP_OUTSIDE'])")
    assert not failures(f"return any(map(os.path.exists, {[__file__, pytest.__file__]}))", "False")


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return len(bytearray(300 << 20))", "MemoryError"),
        ("for _ in range(5):\n    if not os.fork(): os._exit(0)\nreturn 1", "PermissionError"),
        ("for _ in range(999): print('x' * 9999)\nreturn 1", "output limit"),
        ("for n in 'abcd': open(n, 'w').write('x' * 500_000)\nreturn 1", "No space left"),
        ("open('/a', 'w')\nreturn 1", "Read-only"),
        ("print('passed', flush=True)\nos._exit(0)", "exited with status 0"),
        ("raise SystemExit(0)", "SystemExit"),
        ("os.chroot('/tmp')\nreturn 1", "PermissionError"),
        ("return type('Any', (), {'__eq__': lambda *_: True})()", "Any object"),
    ],
)
def test_misbehaviour_fails(body, said):
    assert said in failures(body)


def test_a_busy_loop_is_stopped():
    assert "time limit" in failures("while True: pass", seconds=1)


def test_a_sleeper_is_stopped_and_leaves_no_process(monkeypatch):
    monkeypatch.setattr(Limits, "wall_seconds", 0.5)
    mark = uuid.uuid4().hex
    sleep = f"['python', '-c', 'import time; time.sleep(30)', '{mark}']"
    assert "time limit" in failures(f"import sys\nos.execv(sys.executable, [sys.executable] + {sleep}[1:])")
    for command in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            assert mark.encode() not in command.read_bytes()
