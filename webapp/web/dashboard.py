"""What a running dashboard shows: the person's stores, or the demo."""

from contextlib import suppress
from dataclasses import replace
from typing import cast

from flask import current_app, g, request

from webapp import demo
from webapp.domain import Store
from webapp.errors import Problem
from webapp.governance.all_stores import AllStores, read_stores
from webapp.governance.inspection.background import Inspector
from webapp.governance.queries import reports, store_list
from webapp.governance.workspace import Workspace


class Dashboard:
    def __init__(self, real: Workspace, demo_wanted: bool = False) -> None:
        self.real = real
        self.demo_wanted = demo_wanted
        self._demo: Workspace | None = None
        if demo_wanted or (self.has_no_stores() and not self.found() and not self._had_stores()):
            self.open_demo()
        self.purged_fraction = 0.0
        self.inspector = Inspector(self.workspace)

    def workspace(self) -> Workspace:
        """If the demo is shown only for want of a store, it ends as soon as there is one."""
        if self._demo and not self.demo_wanted and not self.has_no_stores():
            self._demo = None
        return self._demo or self.real

    def open_demo(self) -> None:
        self._demo = demo.open_demo(self.real)

    def has_no_stores(self) -> bool:
        """Damaged settings, or an added store that has gone, should be shown and not hidden behind a demo."""
        with suppress(Problem):
            return not (self.real.settings().added or self.real.discover().stores)
        return False

    def _had_stores(self) -> bool:
        """The demo delivers nothing, so behind it nobody would be told that the last store has vanished."""
        with suppress(Problem):
            return reports.had_stores(self.real)
        return False

    def found(self) -> list[Store]:
        """The stores to offer. Whoever asks for the demo may be showing it to others."""
        with suppress(Problem):
            return [] if self.demo_wanted else store_list.found(self.real)
        return []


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


def forget_stores() -> None:
    """For a request that has changed which stores are shown, and perhaps ended the demo."""
    g.pop("workspace", None)
    g.pop("all_stores", None)


def chosen_stores() -> AllStores:
    """The one that the address names. If it is no longer read, all of them, as its picker then shows."""
    chosen = [state for state in current_stores().states if state.store.key == request.args.get("store")]
    return replace(current_stores(), states=chosen) if chosen else current_stores()
