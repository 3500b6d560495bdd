"""One agent as a program, or with a port as a service. It imports only the standard library."""

import json
import os
import sys
import urllib.request


def decide(task):
    text = "\n\n".join([*(each["text"] for each in task["evidence"]), f"Facts: {json.dumps(task['facts'])}"])
    body = {"model": "refunds", "messages": [{"role": "user", "content": text}]}
    url = f"{os.environ['OPENAI_BASE_URL']}/chat/completions"
    with urllib.request.urlopen(url, json.dumps(body).encode()) as response:
        return json.load(response)["choices"][0]["message"]["content"]


def serve(port):
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

    class Desk(BaseHTTPRequestHandler):
        def do_POST(self):
            reply = decide(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(reply.encode())

    ThreadingHTTPServer(("127.0.0.1", port), Desk).serve_forever()


if sys.argv[1:]:
    serve(int(sys.argv[1]))
else:
    print(decide(json.load(sys.stdin)))
