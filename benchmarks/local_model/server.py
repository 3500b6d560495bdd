"""Serve a prepared model on a free loopback port."""

import http.client
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.local_model.prepare import LocalModel, llama_server

HOST = "127.0.0.1"
START_TIMEOUT_S = 120
STOP_TIMEOUT_S = 10
LOG_TAIL_CHARS = 2000


@contextmanager
def serve(model: LocalModel) -> Iterator[str]:
    """Yield the base URL of an OpenAI-compatible server that answers one request at a time, on one thread."""
    port = _free_port()
    command = [
        *(str(llama_server()), "--model", str(model.weights), "--alias", model.name),
        *("--host", HOST, "--port", str(port)),
        *("--ctx-size", "4096", "--threads", "1", "--parallel", "1"),
        # With the prompt cache on, even temperature 0 does not repeat.
        "--no-cache-prompt",
    ]
    with tempfile.NamedTemporaryFile(prefix="llama-server-", suffix=".log") as log:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            _wait_until_healthy(process, port, Path(log.name))
            yield f"http://{HOST}:{port}/v1"
        finally:
            _stop(process)


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def _wait_until_healthy(process: subprocess.Popen[bytes], port: int, log: Path) -> None:
    deadline = time.monotonic() + START_TIMEOUT_S
    while not _is_healthy(port):
        if process.poll() is not None or time.monotonic() > deadline:
            tail = log.read_text(errors="replace")[-LOG_TAIL_CHARS:]
            raise RuntimeError(f"llama-server did not start. Its log ends:\n{tail}")
        time.sleep(0.2)


def _is_healthy(port: int) -> bool:
    with closing(http.client.HTTPConnection(HOST, port, timeout=5)) as connection:
        try:
            connection.request("GET", "/health")
            return connection.getresponse().status == http.HTTPStatus.OK
        except OSError:
            return False


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(STOP_TIMEOUT_S)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
