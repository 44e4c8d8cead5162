"""The only way to a store's writer. Inspections and the schedule may not import it (rules 1 and 2)."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import cast

from webapp import stores
from webapp.domain import Store
from webapp.errors import StateError, StoreError
from webapp.governance.actions.journal_marks import JournalMarksWriter
from webapp.governance.recovery import change_lock, settle
from webapp.governance.workspace import Workspace
from webapp.stores.base import Immunising, PlainWriter, Writer

_FAILURES_IN_A_ROW = 3


def back_up_journal(workspace: Workspace) -> None:
    """After every action, which is done and must not look failed for want of a backup."""
    try:
        workspace.journal.file.back_up()
    except StateError as error:
        logging.getLogger(__name__).warning("The journal could not be backed up. %s", error)


def immunise(workspace: Workspace, store: Store, writer: Immunising, memory_id: str) -> None:
    """Makes a protection hold against the store's own pruning. The journal learns first how to undo it."""
    if (before := writer.before_immunity(memory_id)) is not None:
        workspace.decisions.set_before_immunity(store.uid, memory_id, before)
        writer.immunise(memory_id)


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
            with change_lock(self._workspace):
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
                writer = JournalMarksWriter(writer, self._workspace.journal_marks, store.uid)
            self._open[store.uid] = writer
            if stores.KINDS[store.kind].prunes:
                # A protection from an earlier release, or one cut short by a crash, is not yet in the store.
                with suppress(StoreError):
                    for memory_id in self._workspace.decisions.protected(store.uid):
                        immunise(self._workspace, store, cast(Immunising, writer), memory_id)
        return self._open[store.uid]
