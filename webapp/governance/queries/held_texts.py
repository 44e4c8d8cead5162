"""The memory texts that our own files hold, from which the person chooses what to erase."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass

from webapp.decay.credentials import secrets_in
from webapp.domain import digest
from webapp.errors import Problem, Refused
from webapp.governance.all_stores import AllStores, read_stores
from webapp.governance.queries import trash
from webapp.governance.workspace import Workspace
from webapp.state.erasure import TextCopy
from webapp.text.matching import has_phrase


@dataclass(frozen=True)
class HeldText:
    """A text that our files hold."""

    text: str
    ids: frozenset[tuple[str, str]]
    """The memories that had it, as (store, id)."""
    batches: tuple[str, ...]
    """The batches from which it can still be restored."""
    live_in: tuple[str, ...]
    """The labels of the stores that still hold it."""
    """The keys of the stores that still have it."""

    @property
    def key(self) -> str:
        return digest(self.text)


def search(workspace: Workspace, words: str = "") -> list[HeldText]:
    """The texts that have these words in a row. Those that are in no store come first."""
    copies = _copies(workspace)
    fitting = [copy for copy in copies if has_phrase(copy.text, words)]
    whole = {(copy.store, copy.memory_id) for copy in fitting if not copy.other_id}
    # List a quotation only if we do not hold its whole memory, since erasing that removes both.
    texts = {
        copy.text
        for copy in fitting
        if not copy.other_id
        or (words.strip() and whole.isdisjoint((copy.store, i) for i in (copy.memory_id, copy.other_id)))
    }
    return sorted(_described(workspace, copies, texts), key=lambda each: (bool(each.live_in), each.text))


def of_batch(workspace: Workspace, batch: trash.Batch) -> list[HeldText]:
    texts = {entry.text for entry in batch.entries if entry.text}
    if not texts:
        raise Refused("The text of this batch has already been erased.")
    copies = _copies(workspace)
    # A secret that a correction cut out must also go from the memory's earlier versions, and from its copies.
    corrections = (entry for entry in batch.entries if entry.action is trash.Action.CORRECT)
    cut = {secret for e in corrections for secret in secrets_in([e.text]) if secret not in e.new_text}
    texts |= {copy.text for copy in copies if not copy.other_id and any(s in copy.text for s in cut)}
    return _described(workspace, copies, texts)


def by_keys(workspace: Workspace, keys: Collection[str]) -> list[HeldText]:
    copies = _copies(workspace)
    found = _described(workspace, copies, {copy.text for copy in copies if digest(copy.text) in keys})
    if not found:
        raise Refused("That text is no longer in our files.")
    return found


def _copies(workspace: Workspace) -> list[TextCopy]:
    forgotten = (
        TextCopy(entry.text, entry.store, entry.memory_id) for entry in trash.forgotten_entries(workspace)
    )
    return [*workspace.erasure.copies(), *forgotten]


def readable_stores(workspace: Workspace) -> AllStores:
    """Damaged settings must not keep a person from erasing."""
    with suppress(Problem):
        return read_stores(workspace)
    return AllStores([], {}, [], [], [])


def _described(workspace: Workspace, copies: Iterable[TextCopy], texts: Collection[str]) -> list[HeldText]:
    ids: dict[str, set[tuple[str, str]]] = defaultdict(set)
    batches: dict[str, set[str]] = defaultdict(set)
    live_in: dict[str, set[str]] = defaultdict(set)
    for copy in copies:
        ids[copy.text].add((copy.store, copy.memory_id))
    for entry in trash.restorable(workspace):
        batches[entry.text].add(entry.batch)
    for state in readable_stores(workspace).states:
        for memory in (memory for memory in state.snapshot.memories.values() if memory.text in texts):
            ids[memory.text].add((state.store.uid, memory.id))
            live_in[memory.text].add(state.store.label)
    return [
        HeldText(text, frozenset(ids[text]), tuple(sorted(batches[text])), tuple(sorted(live_in[text])))
        for text in sorted(texts)
    ]
