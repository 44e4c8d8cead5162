"""What a running dashboard shows: the person's stores, or the demo."""

from contextlib import suppress
from typing import cast

from flask import current_app, g

from webapp import demo
from webapp.errors import Problem
from webapp.governance.all_stores import AllStores, read_stores
from webapp.governance.inspection.background import Inspector
from webapp.governance.workspace import Workspace


class Dashboard:
    def __init__(self, real: Workspace, demo_wanted: bool = False) -> None:
        self.real = real
        self.demo_wanted = demo_wanted
        self._demo = demo.open_demo(real) if demo_wanted or self._finds_nothing() else None
        self.purged_fraction = 0.0
        self.inspector = Inspector(self.workspace)

    def workspace(self) -> Workspace:
        """If the demo is shown only because no store was found, it ends as soon as one is."""
        if self._demo and not self.demo_wanted and not self._finds_nothing():
            self._demo = None
        return self._demo or self.real

    def _finds_nothing(self) -> bool:
        with suppress(Problem):  # Damaged settings should be shown, not hidden behind a demo.
            return not self.real.discover().stores
        return False


def dashboard() -> Dashboard:
    return cast(Dashboard, current_app.extensions["dashboard"])


def workspace() -> Workspace:
    if "workspace" not in g:
        g.workspace = dashboard().workspace()
    return cast(Workspace, g.workspace)


def current_stores() -> AllStores:
    """The stores as this request found them."""
    if "all_stores" not in g:
        g.all_stores = read_stores(workspace())
    return cast(AllStores, g.all_stores)
