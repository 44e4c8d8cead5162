"""The only way to a store's writer. Inspections and the schedule may not import it (rules 1 and 2)."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from webapp import stores
from webapp.errors import StateError, StoreError
from webapp.governance.mark_keeper import MarkKeeper
from webapp.governance.reconcile import exclusively, settle
from webapp.governance.workspace import Workspace
from webapp.model import Store
from webapp.stores.base import PlainWriter, Writer

_FAILURES_IN_A_ROW = 3


def back_up_journal(workspace: Workspace) -> None:
    """After every action, which is done and must not look failed for want of a backup."""
    try:
        workspace.journal.file.back_up()
    except StateError as error:
        logging.getLogger(__name__).warning("The journal could not be backed up. %s", error)


class Writers(ExitStack):
    """Opens each store once for an action, and closes them all at its end."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._open: dict[str, Writer] = {}
        self._failures: dict[str, list[StoreError]] = {}
        self._halt = ""

    def __enter__(self) -> "Writers":
        self._workspace.journal.file.check()
        self.callback(back_up_journal, self._workspace)
        return super().__enter__()

    @contextmanager
    def change(self, store: Store) -> Iterator[Writer]:
        """One change to one memory, with no other change of ours under way."""
        failures = self._failures.setdefault(store.uid, [])
        # A locked store or a hung CLI would otherwise cost one timeout for every memory.
        if len(failures) >= _FAILURES_IN_A_ROW:
            raise StoreError(f"Not tried, after repeated failures. {failures[-1]}")
        if self._halt:
            raise StateError(f"Not tried. {self._halt}")
        try:
            with exclusively(self._workspace):
                try:
                    yield self._writer(store)
                finally:
                    settle(self._workspace)
        except StoreError as error:
            failures.append(error)
            raise
        except StateError as error:  # The journal is in doubt, so the rest of the action must not go on.
            self._halt = str(error)
            raise
        failures.clear()

    def _writer(self, store: Store) -> Writer:
        if store.uid not in self._open:
            opener = stores.KINDS[store.kind].writer(store, self._workspace.settings())
            writer = self.enter_context(opener)
            if isinstance(writer, PlainWriter):
                writer = MarkKeeper(writer, self._workspace.kept_marks, store.uid)
            self._open[store.uid] = writer
        return self._open[store.uid]
