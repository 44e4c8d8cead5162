"""Removes texts from all of our own files, for good."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

from webapp import display, stores
from webapp.domain import uid_parts
from webapp.errors import Problem
from webapp.governance import rules
from webapp.governance.actions.writers import Writers
from webapp.governance.inspection import delivery
from webapp.governance.queries import trash
from webapp.governance.queries.held_texts import HeldText, readable_stores
from webapp.governance.recovery import change_lock
from webapp.governance.workspace import Workspace
from webapp.state.log import Event
from webapp.stores.base import Archiving


@dataclass(frozen=True)
class Erased:
    count: int
    notes: list[str]
    """Where the text can still be found."""
    failures: list[str]

    @property
    def summary(self) -> str:
        extent = "from some of" if self.failures else "from"
        return f"Erased {display.count(self.count, 'text')} {extent} Mnemon GC's files."


def erase(workspace: Workspace, chosen: Sequence[HeldText]) -> Erased:
    texts, ids = {each.text for each in chosen}, {pair for each in chosen for pair in each.ids}
    # Erase the reports first and the journal last. After a crash, the text is then still listed in Trash,
    # and can be erased again.
    quoting = workspace.erasure.erase_from_reports(texts, ids)
    failures = delivery.rewrite(workspace, quoting) + _erase_beside_stores(workspace, texts, ids)
    with change_lock(workspace):
        workspace.erasure.erase_from_journal(texts, ids)
        workspace.log.add(*(_event(workspace, store, memory_id) for store, memory_id in sorted(ids)))
        # A running inspection may have saved the texts again. One that saves later sees the log event.
        workspace.erasure.erase_from_reports(texts, ids)
        workspace.journal.file.compact()
        workspace.reports.file.compact()
        workspace.journal.file.back_up()
    return Erased(len(chosen), _remaining_copies(workspace, chosen), failures)


def _erase_beside_stores(
    workspace: Workspace, texts: Collection[str], ids: Collection[tuple[str, str]]
) -> list[str]:
    """Erases what we keep in the stores' own folders: archives, and lapsed marks that quote the texts."""
    found, failures = readable_stores(workspace), []
    lapsed = {
        state.store: [
            mark
            for marks in state.snapshot.marks.values()
            for mark in marks
            if mark.texts_digest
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
    logged = workspace.log.latest(1, stores=[uid])  # An added store's key cannot be told from its uid.
    key = logged[0].store_key if logged else f"{kind}:{name}"
    return Event(workspace.now(), workspace.via, "erase", uid, key, memory_id)


def _remaining_copies(workspace: Workspace, chosen: Sequence[HeldText]) -> list[str]:
    notes = []
    if live := sorted({f"“{label}”" for each in chosen for label in each.live_in}):
        notes.append(
            f"A live memory in {', '.join(live)} has the same text, and an inspection may quote it again."
        )
    kinds = {uid_parts(store)[0] for each in chosen for store, _ in each.ids}
    notes += [kind.erase_caveat for name, kind in stores.KINDS.items() if name in kinds and kind.erase_caveat]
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
