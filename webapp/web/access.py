"""The launch token. It is kept, so that a bookmark and its cookie outlive a restart."""

import json
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from webapp import files
from webapp.domain import digest
from webapp.errors import Problem, StateError

HOST = "127.0.0.1"
_FILE, _VERSION = "dashboard.json", 1


@dataclass
class Access:
    token: str
    port: int
    _single_use: set[str] = field(default_factory=set)

    @classmethod
    def last_used(cls, folder: Path) -> "Access":
        with suppress(OSError, ValueError, KeyError, TypeError):
            saved = json.loads((folder / _FILE).read_bytes())
            if isinstance(saved["token"], str) and len(saved["token"]) >= 32:
                return cls(saved["token"], int(saved["port"]))
        raise Problem("The dashboard has not been started yet. Run `mnemon-gc serve`.")

    @classmethod
    def grant(cls, folder: Path, port: int, is_demo: bool = False) -> "Access":
        """Saves the token and port. The demo's port is not saved, so `link` leads to the real dashboard."""
        with files.locked(folder / "dashboard.lock", 10, folder, StateError):
            try:
                last = cls.last_used(folder)
            except Problem:
                last = cls(secrets.token_urlsafe(32), port)
            saved = {"version": _VERSION, "token": last.token, "port": last.port if is_demo else port}
            files.write_atomically(folder / _FILE, json.dumps(saved))
        return cls(last.token, port)

    @property
    def cookie_name(self) -> str:
        """Cookies ignore ports, so two installations on one machine need different names."""
        return f"mnemon_gc_{digest(self.token)[:8]}"

    def link(self, token: str = "") -> str:
        return f"http://{HOST}:{self.port}/?token={token or self.token}"

    def single_use_link(self) -> str:
        """For the browser's command line, which other users of the machine can read."""
        token = secrets.token_urlsafe(32)
        self._single_use.add(token)
        return self.link(token)

    def is_token(self, offered: str) -> bool:
        return secrets.compare_digest(offered.encode("utf-8", "replace"), self.token.encode())

    def redeem(self, offered: str) -> bool:
        for token in list(self._single_use):
            if secrets.compare_digest(offered.encode("utf-8", "replace"), token.encode()):
                self._single_use.discard(token)
                return True
        return self.is_token(offered)
