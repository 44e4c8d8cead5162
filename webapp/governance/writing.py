"""The only way to a store's writer. Inspections and the schedule may not import it (rules 1 and 2)."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from webapp import stores
from webapp.errors import StoreError
from webapp.governance.reconcile import exclusively, settle
from webapp.governance.workspace import Workspace
from webapp.model import Store
from webapp.stores.base import Writer

_FAILURES_IN_A_ROW = 3


class Writers(ExitStack):
    """Opens each store once for an action, and closes them all at its end."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._open: dict[str, Writer] = {}
        self._failures: dict[str, list[StoreError]] = {}

    @contextmanager
    def change(self, store: Store) -> Iterator[Writer]:
        """One change to one memory, with no other change of ours under way."""
        failures = self._failures.setdefault(store.uid, [])
        # A locked store or a hung CLI would otherwise cost one timeout for every memory.
        if len(failures) >= _FAILURES_IN_A_ROW:
            raise StoreError(f"Not tried, after repeated failures. {failures[-1]}")
        with exclusively(self._workspace):
            try:
                yield self._writer(store)
            except StoreError as error:
                failures.append(error)
                raise
            else:
                failures.clear()
            finally:
                settle(self._workspace)

    def _writer(self, store: Store) -> Writer:
        if store.uid not in self._open:
            opener = stores.KINDS[store.kind].writer(store, self._workspace.settings())
            self._open[store.uid] = self.enter_context(opener)
        return self._open[store.uid]
