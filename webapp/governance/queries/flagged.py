"""The flags that wait for the person, and those that were kept."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from webapp.domain import Flag, digest
from webapp.errors import Refused
from webapp.governance import flags
from webapp.governance.all_stores import AllStores
from webapp.governance.store_state import StoredMemory, StoreState


@dataclass(frozen=True)
class Flagged:
    state: StoreState
    flag: Flag

    @property
    def key(self) -> str:
        """Identifies the flag and the text, so that a click on an outdated page matches nothing."""
        return digest(self.state.store.uid, self.flag.memory.id, self.flag.key)

    @property
    def stored(self) -> StoredMemory:
        return StoredMemory(self.state, self.flag.memory)

    @cached_property
    def is_about_all(self) -> bool:
        """Whether retiring the memory would take nothing but what is flagged."""
        from webapp.detect import proposals  # Slow to import, and most commands never get here.

        return proposals.leaves_nothing(self.flag)

    @property
    def may_be_retired_unread(self) -> bool:
        """A label such as "Current focus" flags all that stands under it, though some of that may last."""
        from webapp.detect import proposals

        return self.is_about_all and (
            self.flag.kind == "junk" or proposals.is_one_item(self.flag.memory.text)
        )


def _in_order(found: Iterable[Flagged]) -> list[Flagged]:
    return sorted(found, key=lambda each: flags.order(each.flag))


def waiting(all_stores: AllStores) -> list[Flagged]:
    return _in_order(Flagged(state, flag) for state in all_stores.states for flag in state.flags)


def kept(all_stores: AllStores) -> list[Flagged]:
    return _in_order(
        Flagged(state, flag)
        for state in all_stores.states
        for flag in state.due_flags
        if flag.key in state.kept_flags and flag.memory.id not in state.marks
    )


def by_keys(all_stores: AllStores, keys: Collection[str]) -> list[Flagged]:
    if not keys:
        raise Refused("Nothing is selected.")
    every = (Flagged(state, flag) for state in all_stores.states for flag in state.due_flags)
    known = {each.key: each for each in every}
    if not known.keys() >= set(keys):
        raise Refused("A flagged memory has changed, so nothing was done. Look again.")
    return [known[key] for key in dict.fromkeys(keys)]


def on_memory(all_stores: AllStores, typed: str, kind: str | None) -> list[Flagged]:
    """Whether they are kept or not."""
    stored = all_stores.find(typed)
    own = (flag for flag in stored.state.due_flags if flag.memory.id == stored.memory.id)
    found = [Flagged(stored.state, flag) for flag in own if kind in (None, flag.kind)]
    if not found:
        raise Refused(f"It has no {kind} flag." if kind else "It has no flag.")
    return found
