"""Many memories in few writes, since each write can lock the agent out (rule 8)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from webapp.domain import Store
from webapp.errors import Problem, Refused
from webapp.governance.actions.outcome import Outcome
from webapp.governance.actions.writers import Writers
from webapp.stores.base import StoreChanged, Writer

Item = TypeVar("Item")
_ATTEMPTS = 3


@dataclass(frozen=True)
class Groups:
    writers: Writers
    outcome: Outcome
    on_step: Callable[[], None]
    """Called once for each memory."""

    def write(
        self,
        store: Store,
        items: Sequence[Item],
        id_of: Callable[[Item], str],
        change: Callable[[Writer, Sequence[Item]], Outcome],
    ) -> None:
        """`change` writes a whole group or nothing. A group that it cannot write is tried again in halves."""
        waiting, size, attempts = list(items), len(items), 0
        while waiting:
            group, result = waiting[:size], Outcome()
            try:
                with self.writers.change(store) as writer:
                    group = group[: writer.most_at_once]
                    result = change(writer, group)
            except (StoreChanged, Refused) as stop:
                attempts += len(group) == 1
                if len(group) > 1 or (isinstance(stop, StoreChanged) and attempts < _ATTEMPTS):
                    size = max(len(group) // 2, 1)
                    continue
                result.refuse(map(id_of, group), str(stop) or "The agent kept changing it. Try again.")
            except Problem as problem:
                result.refuse(map(id_of, group), problem)
            self.outcome.add(result)
            waiting, size, attempts = waiting[len(group) :], 2 * len(group), 0
            for _ in group:
                self.on_step()
