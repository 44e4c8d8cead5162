"""Waitress on loopback, with the schedule beside it."""

import logging
import socket
from contextlib import suppress
from pathlib import Path

import waitress

from webapp.display import count
from webapp.errors import Problem
from webapp.governance.recovery import reconcile
from webapp.governance.workspace import Workspace
from webapp.web.access import HOST, Access
from webapp.web.app import create_app
from webapp.web.dashboard import Dashboard

DEFAULT_PORT = 7437
_PORTS_TRIED = 20


class Server:
    def __init__(self, port: int, demo: bool, data_dir: Path | None) -> None:
        if data_dir and not data_dir.is_dir():
            raise Problem(f"There is no folder at {data_dir}.")
        real = Workspace("dashboard", data_dir=data_dir)
        self._socket = _listen(port)
        self.access = Access.grant(real.state_dir, self._socket.getsockname()[1], demo)
        self._dashboard = Dashboard(real, demo)
        self.notices = []
        if port not in (0, self.access.port):
            self.notices.append(f"Port {port} is taken, so this dashboard uses {self.access.port}.")
        workspace = self._dashboard.workspace()
        if workspace.is_demo:
            self.notices.append(
                f"{'Showing' if demo else 'No store was found, so this is'} the demo of invented memories."
            )
        elif found := self._dashboard.found():
            self.notices.append(
                f"Found and not read: {count(len(found), 'store')}. You can add stores in the dashboard."
            )
        try:
            reconcile(workspace)
            workspace.settings()
        except Problem as problem:
            self.notices.append(str(problem))

    def run(self) -> None:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        inspector = self._dashboard.inspector
        inspector.start_schedule()
        try:
            waitress.serve(
                create_app(self._dashboard, self.access), sockets=[self._socket], threads=8, _quiet=True
            )
        finally:
            inspector.stop_schedule()


def _listen(port: int) -> socket.socket:
    for candidate in (*range(port, min(port + _PORTS_TRIED, 65_536)), 0):
        with suppress(OSError):
            return socket.create_server((HOST, candidate))
    raise Problem(f"No port on {HOST} could be opened.")
