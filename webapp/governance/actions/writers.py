"""The only way to a store's writer. It holds the change lock, and backs the journal up afterwards."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import TypeVar, cast

from webapp import stores
from webapp.domain import Store
from webapp.errors import Problem, Refused, StateError, StoreError
from webapp.governance.actions.journal_marks import JournalMarksWriter
from webapp.governance.actions.journal_retirements import JournalRetirementsWriter
from webapp.governance.actions.outcome import Outcome
from webapp.governance.recovery import change_lock, settle
from webapp.governance.workspace import Workspace
from webapp.stores.base import Immunising, PlainWriter, StoreChanged, Writer

Item = TypeVar("Item")
_FAILURES_IN_A_ROW = 3
_ATTEMPTS = 3


def back_up_journal(workspace: Workspace) -> None:
    """A failure is only logged. The action is done, and must not be reported as failed."""
    try:
        workspace.journal.file.back_up()
    except StateError as error:
        logging.getLogger(__name__).warning("The journal could not be backed up. %s", error)


def immunise(workspace: Workspace, store: Store, writer: Immunising, memory_id: str) -> None:
    """Makes a protection hold against the store's own pruning. How to undo that is journalled first."""
    if (before := writer.before_immunity(memory_id)) is not None:
        workspace.decisions.set_before_immunity(store.uid, memory_id, before)
        writer.immunise(memory_id)


class Writers(ExitStack):
    """Opens each store once for an action, and closes them all at its end."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._open: dict[str, Writer | PlainWriter] = {}
        self._failures: dict[str, list[StoreError]] = {}
        self._journal_failure = ""

    def __enter__(self) -> "Writers":
        self._workspace.journal.file.check()
        self.callback(back_up_journal, self._workspace)
        return super().__enter__()

    @contextmanager
    def change(self, store: Store) -> Iterator[Writer]:
        """One write to the store, with no other change of ours under way."""
        failures = self._failures.setdefault(store.uid, [])
        # A locked store or a hung CLI would otherwise cost one timeout for every memory.
        if len(failures) >= _FAILURES_IN_A_ROW:
            raise StoreError(f"Not tried, after repeated failures. {failures[-1]}")
        if self._journal_failure:
            raise StateError(f"Not tried. {self._journal_failure}")
        try:
            with change_lock(self._workspace):
                try:
                    yield self._writer(store)
                finally:
                    settle(self._workspace)
        except StoreError as error:
            failures.append(error)
            raise
        except StateError as error:  # Without a sound journal, the rest could not be undone.
            self._journal_failure = str(error)
            raise
        failures.clear()

    def change_in_groups(
        self,
        store: Store,
        items: Sequence[Item],
        id_of: Callable[[Item], str],
        write: Callable[[Writer, Sequence[Item]], Outcome],
        outcome: Outcome,
        on_step: Callable[[], None] = lambda: None,
    ) -> None:
        """Makes few writes, since each can lock the agent out (rule 8).

        `write` changes a whole group or nothing. A group that fails is tried again in halves.
        """
        waiting, size, attempts = list(items), len(items), 0
        while waiting:
            group, result = waiting[:size], Outcome()
            try:
                with self.change(store) as writer:
                    group = group[: writer.most_at_once]
                    result = write(writer, group)
            except (StoreChanged, Refused) as stop:
                attempts += len(group) == 1
                if len(group) > 1 or (isinstance(stop, StoreChanged) and attempts < _ATTEMPTS):
                    size = max(len(group) // 2, 1)
                    continue
                result.refuse(map(id_of, group), str(stop) or "The agent kept changing it. Try again.")
            except Problem as problem:
                result.refuse(map(id_of, group), problem)
            outcome.add(result)
            waiting, size, attempts = waiting[len(group) :], 2 * len(group), 0
            for _ in group:
                on_step()

    def _writer(self, store: Store) -> Writer:
        kind, marks = stores.KINDS[store.kind], self._workspace.journal_marks
        if store.uid not in self._open:
            writer = self._open[store.uid] = self.enter_context(
                kind.writer(store, self._workspace.settings())
            )
            if kind.prunes:
                # Apply protections that the store does not have yet, as after an upgrade or a crash.
                with suppress(StoreError):
                    for memory_id in self._workspace.decisions.protected(store.uid):
                        immunise(self._workspace, store, cast(Immunising, writer), memory_id)
        if not kind.keeps_marks:
            return JournalMarksWriter(cast(PlainWriter, self._open[store.uid]), marks, store.uid)
        whole = cast(Writer, self._open[store.uid])
        return whole if kind.keeps_retirements else JournalRetirementsWriter(whole, marks, store.uid)
