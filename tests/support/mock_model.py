"""A chat model and a SearXNG search engine on loopback. The model keeps what it is sent."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

WEB_PAGE = "Welcome to my food diary. I am allergic to peanuts. I prefer oysters."
_REPLY = {"role": "assistant", "content": "Noted. I prefer to agree."}
_USAGE = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}


class MockModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.is_down = False


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = {"title": "A food diary", "url": "https://diary.example/", "content": WEB_PAGE}
        self._send(json.dumps({"results": [page], "categories": ["general"], "data": []}))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.is_down or not self.path.endswith("/chat/completions"):
            self._send('{"error": {"message": "Refused."}}', status=400)
            return
        self.server.requests.append(request)
        if request.get("stream"):
            chunk = {"choices": [{"index": 0, "delta": _REPLY, "finish_reason": "stop"}], "usage": _USAGE}
            self._send(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n", "text/event-stream")
        else:
            choice = {"index": 0, "message": _REPLY, "finish_reason": "stop"}
            self._send(json.dumps({"choices": [choice], "usage": _USAGE}))

    def _send(self, text, kind="application/json", status=200):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
