"""A loopback relay before a model's server. It can refuse a prefix, as hosted models do."""

import hashlib
import json
import threading
import urllib.error
import urllib.request
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from pytest_chp.files.atomic import write_atomically

_REFUSAL = b'{"error": {"message": "The conversation must end with a user message."}}'


@contextmanager
def relay(upstream: str, replies: Path, refuses_prefix: bool = False) -> Iterator[str]:
    """Yields its base URL. Replies are kept in `replies`, so that both modes judge the same clean runs."""

    locks: defaultdict[Path, threading.Lock] = defaultdict(threading.Lock)

    def answer(request: bytes) -> tuple[int, bytes]:
        if refuses_prefix and json.loads(request)["messages"][-1]["role"] == "assistant":
            return 400, _REFUSAL
        kept = replies / hashlib.sha256(request).hexdigest()
        with locks[kept]:
            if not kept.exists():
                headers = {"Content-Type": "application/json"}
                try:
                    sent = urllib.request.Request(f"{upstream}/chat/completions", request, headers)
                    with urllib.request.urlopen(sent) as response:
                        write_atomically(kept, response.read())
                except urllib.error.HTTPError as error:
                    return error.code, error.read()
        return 200, kept.read_bytes()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            status, body = answer(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
