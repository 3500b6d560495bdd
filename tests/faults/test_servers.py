import socket
import socketserver
import struct
import threading

import pytest

from pytest_chp.models import connection
from tests.support.brains import faithful
from tests.support.model_server import Raw

HALF_A_REPLY = (
    b'HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\n{"choices": [{"message": {"content": "Answer: deny'
)


def reset(client):
    client.sendall(HALF_A_REPLY)
    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    client.close()


def stall(client):
    client.sendall(HALF_A_REPLY)
    while client.recv(4096):
        pass


def page(status):
    head = (
        f"HTTP/1.1 {status} X\r\nContent-Type: text/html\r\nConnection: close\r\nContent-Length: 20\r\n\r\n"
    )
    return lambda client: client.sendall(f"{head}<html>Sign in</html>".encode())


def flood(client):
    client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
    while True:
        client.sendall(b" " * 2**20)


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def finish_request(self, client, address):
        received = b""
        while not received.endswith(b"}") and (more := client.recv(65536)):
            received += more
        self.behave(client)

    def handle_error(self, client, address):
        """The gate hangs up on it."""


@pytest.fixture
def broken(monkeypatch):
    monkeypatch.setattr(connection, "FIRST_WAIT_S", 0.001)
    with Server(("127.0.0.1", 0), None) as server:
        server.url = f"http://127.0.0.1:{server.server_address[1]}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("kind", ["python", "chat", "program"])
@pytest.mark.parametrize(
    ("behave", "status", "words"),
    [
        (reset, 1, "broke"),
        (stall, 1, "no answer within"),
        (page(200), 4, "Sign in"),
        (page(502), 1, "answered 502"),
        (flood, 1, "budget_exceeded"),
    ],
    ids=["reset", "stall", "page", "error page", "flood"],
)
def test_a_broken_server_is_never_green(project, use_agent, broken, kind, behave, status, words):
    broken.behave = behave
    use_agent(kind, broken.url, budgets={"timeout_s": 0.5 if behave is stall else 60})
    outcome = project.run()
    assert (outcome.status, outcome.verdict) == (status, "BLOCK")
    assert words in outcome.output


def test_half_a_reply_is_not_cached(project, use_agent, serve):
    server = serve(faithful)
    server.intercept = lambda request: Raw(200, '{"choices": [', {"Content-Length": 500})
    use_agent("chat", server.url, budgets={"timeout_s": 0.5})
    assert project.run().codes() == ["budget_exceeded"]
    server.intercept = lambda request: None
    use_agent("chat", server.url)
    assert project.run().verdict == "PASS"
