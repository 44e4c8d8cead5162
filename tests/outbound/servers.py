"""A webhook, a mail server and an OpenAI-compatible model, on loopback."""

import asyncio
import email.policy
import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from aiosmtpd.smtp import SMTP, AuthResult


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


def titles(hook, path=None):
    requests = (request for request in hook.requests if path in (None, request.path))
    return [request.json["title"].removeprefix("Mnemon GC: ") for request in requests]


def asked(request):
    return json.loads(request.json["messages"][-1]["content"])


def completion(content, ending="stop"):
    return 200, json.dumps({"choices": [{"message": {"content": content}, "finish_reason": ending}]})


def answering(verdict, wrapped="{}", **more):
    def reply(request):
        answer = {"id": asked(request)["id"], "verdict": verdict, "reason": "It reads that way.", **more}
        return completion(wrapped.replace("{}", json.dumps(answer)))

    return reply


@contextmanager
def receiving_mail():
    """An SMTP server whose password is s3cret. While `refusal` is set, each recipient gets that answer."""
    served = SimpleNamespace(messages=[], refusal="")

    class Mailbox:
        async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
            envelope.rcpt_tos.append(address)
            return served.refusal or "250 OK"

        async def handle_DATA(self, server, session, envelope):  # noqa: N802
            served.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    def session():
        return SMTP(
            Mailbox(),
            hostname="localhost",
            auth_require_tls=False,
            authenticator=lambda *given: AuthResult(success=given[-1].password == b"s3cret", handled=False),
            loop=loop,
        )

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(loop.create_server(session, "127.0.0.1", 0))
    served.host = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield served
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        server.close()
        loop.close()
