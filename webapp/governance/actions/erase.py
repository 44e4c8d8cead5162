"""Removes texts from all of our own files, for good. It goes by the text, wherever we kept it."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

from webapp import display, stores
from webapp.domain import digest, uid_parts
from webapp.errors import Problem, Refused
from webapp.governance import archive, rules
from webapp.governance.actions.writers import Writers
from webapp.governance.inspection import delivery
from webapp.governance.queries import trash
from webapp.governance.recovery import change_lock
from webapp.governance.store_state import AllStores, read_stores
from webapp.governance.workspace import Workspace
from webapp.state.erasure import Copy, Erasure
from webapp.state.log import Event
from webapp.stores.base import Archiving


@dataclass(frozen=True)
class HeldText:
    """A text that our files hold."""

    text: str
    ids: frozenset[tuple[str, str]]
    """The memories that had it, as (store, id)."""
    batches: tuple[str, ...]
    """Those from which it can still be restored."""
    live_in: tuple[str, ...]
    """The keys of the stores that still have it."""

    @property
    def key(self) -> str:
        return digest(self.text)


@dataclass(frozen=True)
class Erased:
    count: int
    notes: list[str]
    """Where the text still is, outside our reach."""
    failures: list[str]

    @property
    def said(self) -> str:
        extent = "from some of" if self.failures else "from"
        return f"Erased {display.count(self.count, 'text')} {extent} Mnemon GC's files."


def held(workspace: Workspace, words: str = "") -> list[HeldText]:
    """The texts that have these words, in any case. Those that are in no store come first."""
    copies, wanted = _copies(workspace), " ".join(words.casefold().split())
    fitting = [copy for copy in copies if wanted in " ".join(copy.text.casefold().split())]
    whole = {(copy.store, copy.memory_id) for copy in fitting if not copy.other_id}
    # A quotation goes with its memory, and is listed only where we hold no more of that memory.
    texts = {
        copy.text
        for copy in fitting
        if not copy.other_id
        or (wanted and whole.isdisjoint((copy.store, i) for i in (copy.memory_id, copy.other_id)))
    }
    return sorted(_described(workspace, copies, texts), key=lambda each: (bool(each.live_in), each.text))


def of_batch(workspace: Workspace, batch: trash.Batch) -> list[HeldText]:
    texts = {entry.text for entry in batch.entries if entry.text}
    if not texts:
        raise Refused("The text of this batch has already been erased.")
    return _described(workspace, _copies(workspace), texts)


def by_keys(workspace: Workspace, keys: Collection[str]) -> list[HeldText]:
    copies = _copies(workspace)
    found = _described(workspace, copies, {copy.text for copy in copies if digest(copy.text) in keys})
    if not found:
        raise Refused("That text is no longer in our files.")
    return found


def erase(workspace: Workspace, chosen: Sequence[HeldText]) -> Erased:
    texts, ids = {each.text for each in chosen}, {pair for each in chosen for pair in each.ids}
    files = _files(workspace)
    # Trash goes last: if we stop halfway, the text is still listed there to be erased again.
    quoting = files.erase_from_reports(texts, ids)
    failures = delivery.rewrite(workspace, quoting) + _erase_beside_stores(workspace, texts, ids)
    with change_lock(workspace):
        files.erase_from_journal(texts, ids)
        workspace.log.add(*(_event(workspace, store, memory_id) for store, memory_id in sorted(ids)))
        # An inspection may have saved them again since. One that saves later finds this erasure in the log.
        files.erase_from_reports(texts, ids)
        workspace.journal.file.compact()
        workspace.reports.file.compact()
        workspace.journal.file.back_up()
    return Erased(len(chosen), _still_held(workspace, chosen), failures)


def _files(workspace: Workspace) -> Erasure:
    return Erasure(workspace.journal.file, workspace.reports.file, workspace.cache_file)


def _copies(workspace: Workspace) -> list[Copy]:
    forgotten = (Copy(entry.text, entry.store, entry.memory_id) for entry in archive.entries(workspace))
    return [*_files(workspace).copies(), *forgotten]


def _surveyed(workspace: Workspace) -> AllStores:
    """Damaged settings must not keep a person from erasing."""
    with suppress(Problem):
        return read_stores(workspace)
    return AllStores([], {}, [], [], [])


def _described(workspace: Workspace, copies: Iterable[Copy], texts: Collection[str]) -> list[HeldText]:
    ids: dict[str, set[tuple[str, str]]] = defaultdict(set)
    batches: dict[str, set[str]] = defaultdict(set)
    live_in: dict[str, set[str]] = defaultdict(set)
    for copy in copies:
        ids[copy.text].add((copy.store, copy.memory_id))
    for entry in trash.restorable(workspace):
        batches[entry.text].add(entry.batch)
    for state in _surveyed(workspace).states:
        for memory in (memory for memory in state.snapshot.memories.values() if memory.text in texts):
            ids[memory.text].add((state.store.uid, memory.id))
            live_in[memory.text].add(state.store.key)
    return [
        HeldText(text, frozenset(ids[text]), tuple(sorted(batches[text])), tuple(sorted(live_in[text])))
        for text in sorted(texts)
    ]


def _erase_beside_stores(
    workspace: Workspace, texts: Collection[str], ids: Collection[tuple[str, str]]
) -> list[str]:
    """Our archives, and our lapsed marks, whose reasons quote a memory that has left the store."""
    found, failures = _surveyed(workspace), []
    lapsed = {
        state.store: [
            mark
            for marks in state.snapshot.marks.values()
            for mark in marks
            if mark.texts
            and any((state.store.uid, end) in ids for end in (mark.old, mark.new))
            and not rules.holds(state.snapshot, mark)
        ]
        for state in found.states
    }
    with Writers(workspace) as writers:
        for store in (*lapsed, *found.unreadable):
            has_archive = stores.KINDS[store.kind].has_archive
            if not (has_archive or lapsed.get(store)):
                continue
            try:
                with writers.change(store) as writer:
                    if has_archive:
                        cast(Archiving, writer).erase_forgotten(texts)
                    for mark in lapsed.get(store, ()):
                        writer.unmark(mark.old, mark.new)
            except Problem as problem:
                failures.append(f"What we keep beside {store.key} could not be erased. {problem}")
    return failures


def _event(workspace: Workspace, uid: str, memory_id: str) -> Event:
    kind, name, _ = uid_parts(uid)
    return Event(workspace.now(), workspace.via, "erase", uid, f"{kind}:{name}", memory_id)


def _still_held(workspace: Workspace, chosen: Sequence[HeldText]) -> list[str]:
    notes = []
    if live := sorted({key for each in chosen for key in each.live_in}):
        notes.append(
            f"A live memory in {', '.join(live)} has the same text, and an inspection may quote it again."
        )
    if any(uid_parts(store)[0] == "mnemon" for each in chosen for store, _ in each.ids):
        notes.append("A Mnemon store keeps its own soft-deleted rows and its own log.")
    longer = {e.batch for e in trash.restorable(workspace) if any(each.text in e.text for each in chosen)}
    if longer:
        listed = ", ".join(sorted(longer))
        notes.append(
            f"It is also part of a longer memory in {display.count(len(longer), 'batch')}: {listed}."
        )
    spellings = [form.encode() for each in chosen for form in (each.text, json.dumps(each.text)[1:-1])]
    for path in (*workspace.journal.file.set_aside(), *workspace.reports.file.set_aside()):
        with suppress(OSError):
            if any(map(path.read_bytes().__contains__, spellings)):
                notes.append(
                    f"The damaged file {path} still holds it. Delete that file when you no longer need it."
                )
    return notes
