"""A model hub on loopback, which serves the files of a real shelf."""

import io
import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from webapp.models.catalog import FAMILIES


@contextmanager
def serving_hub(model_folder):
    """Yields its `url`, the paths `asked` for, and an `open` event that downloads wait for.

    With `most_bytes` it stalls after so many, and with `instead` it sends those bytes for any file.
    """
    served = {
        f"/{model.repository}/resolve/{model.revision}/{file.name}": (model, file)
        for family in FAMILIES
        for model in family.models
        for file in model.files
    }
    hub = SimpleNamespace(
        asked=[], open=threading.Event(), stalled=threading.Event(), most_bytes=0, instead=b""
    )
    ended = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            hub.asked.append(self.path)
            if self.path not in served:
                return self.send_error(404)
            model, file = served[self.path]
            self.send_response(200)
            for name, value in (
                ("ETag", file.sha256),
                ("X-Repo-Commit", model.revision),
                ("Content-Length", file.size),
            ):
                self.send_header(name, str(value))
            return self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            if self.path in served and hub.open.wait(120):
                with model_folder.path(*served[self.path]).open("rb") as opened:
                    if hub.most_bytes:
                        self.wfile.write(opened.read(hub.most_bytes))
                        hub.stalled.set()
                        ended.wait(120)
                    else:
                        shutil.copyfileobj(io.BytesIO(hub.instead) if hub.instead else opened, self.wfile)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        hub.url = f"http://127.0.0.1:{server.server_port}"
        yield hub
        hub.open.set()
        ended.set()
        server.shutdown()
