"""All stores at one moment, and finding a memory among them."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from webapp.domain import Store
from webapp.errors import Problem, Refused, StoreError
from webapp.governance import moves, rules
from webapp.governance.store_state import Pair, StoredMemory, StoreState, read_store_state
from webapp.governance.workspace import Workspace
from webapp.stores import KINDS
from webapp.text.matching import fitting_ids


@dataclass(frozen=True)
class AllStores:
    states: Sequence[StoreState]
    unreadable: Mapping[Store, str]
    errors: Sequence[str]
    places: Sequence[str]
    moves: Sequence[moves.Move]
    """The open questions on whether a store has moved."""

    @property
    def problems(self) -> list[str]:
        warnings = filter(None, (state.snapshot.warning for state in self.states))
        return [*self.errors, *self.unreadable.values(), *warnings]

    def find(self, typed: str, store: Store | None = None) -> StoredMemory:
        """A live memory by its id, or by a prefix that fits only one."""
        searched = [s for s in self.states if store in (None, s.store)]
        ids = [typed.strip()]
        if not any(s.snapshot.memory(ids[0]) for s in searched):
            ids = fitting_ids(typed, dict.fromkeys(i for s in searched for i in s.snapshot.memories))
        found = [StoredMemory(s, memory) for s in searched for i in ids if (memory := s.snapshot.memory(i))]
        if not found:
            where = f" in {store.key}" if store else ""
            raise Refused(" ".join([f"No live memory{where} has the id “{typed}”.", *self.problems]))
        if len(found) > 1:
            examples = ", ".join(f"{each.memory.id} in {each.store.key}" for each in found[:3])
            raise Refused(
                f"“{typed}” fits {len(found)} memories ({examples}). Give more of the id, or --store."
            )
        return found[0]

    def memory(self, store_uid: str, memory_id: str) -> StoredMemory:
        for state in self.states:
            if state.store.uid == store_uid:
                return StoredMemory(state, rules.live(state.snapshot, memory_id))
        raise Refused(" ".join(["Its store cannot be found or read.", *self.problems]))

    def memory_as_shown(self, store_uid: str, memory_id: str, text_digest: str) -> StoredMemory:
        """The memory that a page showed, unless its text has changed since (rule 6)."""
        stored = self.memory(store_uid, memory_id)
        rules.check_text(stored.state.snapshot, memory_id, text_digest)
        return stored

    def pair_as_shown(self, store_uid: str, old_id: str, new_id: str, texts_digest: str, reason: str) -> Pair:
        """The pair that a page showed, unless either text has changed since (rule 6)."""
        old, new = self.memory(store_uid, old_id), self.memory(store_uid, new_id)
        pair = Pair(old.state, old.memory, new.memory, reason)
        if pair.texts_digest != texts_digest:
            raise Refused("One of the two memories has changed since this page was shown.")
        return pair


def read_stores(workspace: Workspace) -> AllStores:
    """Every store. One that cannot be read is named, and does not stop the others (rule 9)."""
    moves.follow(workspace)
    settings, found = workspace.settings(), workspace.discover()
    states, unreadable = [], {}
    for store in found.stores:
        try:
            states.append(read_store_state(workspace, store, settings))
        except StoreError as error:
            unreadable[store] = str(error)
    asked = [move for move in moves.questions(workspace) if move.store in found.stores]
    return AllStores(states, unreadable, found.errors, found.places, asked)


def store_names(workspace: Workspace) -> Callable[[str, str], str]:
    """Names a store by its uid and its key at the time: by its label while it is in use, else by that key."""
    labels = {}
    with suppress(Problem):  # Damaged settings must not hide Trash or the log.
        labels = {store.uid: store.label for store in workspace.discover().stores}
    return lambda uid, key: labels.get(uid) or short_key(key)


def short_key(store_key: str) -> str:
    """A store's key for tables. --store accepts this form too."""
    kind, colon, name = store_key.partition(":")
    return kind + colon + (KINDS[kind].short_name(name) if kind in KINDS else name)
