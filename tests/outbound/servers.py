"""A webhook and an OpenAI-compatible model, on loopback."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        served = self.server.served
        body = self.rfile.read(int(self.headers["Content-Length"]))
        request = SimpleNamespace(path=self.path, headers=self.headers, json=json.loads(body))
        served.requests.append(request)
        status, reply = served.reply(request)
        with suppress(OSError):  # The client may have given up.
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            for piece in [reply] if isinstance(reply, str) else reply:
                self.wfile.write(piece.encode())

    def log_message(self, *_):
        pass


@contextmanager
def listening(reply):
    """`reply` takes a request, and gives a status and a text or its pieces. A test may replace it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.served = SimpleNamespace(host=f"127.0.0.1:{server.server_port}", requests=[], reply=reply)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.served
        finally:
            server.shutdown()


def asked(request):
    return json.loads(request.json["messages"][-1]["content"])


def completion(content, ending="stop"):
    return 200, json.dumps({"choices": [{"message": {"content": content}, "finish_reason": ending}]})


def answering(verdict, wrapped="{}", **more):
    def reply(request):
        answer = {"id": asked(request)["id"], "verdict": verdict, "reason": "It reads that way.", **more}
        return completion(wrapped.replace("{}", json.dumps(answer)))

    return reply
