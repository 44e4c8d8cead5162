"""What is in Trash: our purges, corrections and lifts, and the memories that agents dropped by themselves."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from webapp import files, stores
from webapp.domain import Forgotten, Store, StoreView, digest
from webapp.errors import Problem, Refused
from webapp.governance.store_state import StoreState
from webapp.governance.workspace import Workspace
from webapp.state.journal import Action as Action
from webapp.state.journal import Entry as Entry
from webapp.state.journal import State
from webapp.text.matching import fitting_ids
from webapp.text.tokens import fold


@dataclass(frozen=True)
class Batch:
    id: str
    entries: Sequence[Entry]

    @property
    def in_trash(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.in_trash]

    @property
    def action(self) -> Action:
        return self.entries[0].action

    @property
    def has_text(self) -> bool:
        return any(entry.text for entry in self.entries)

    @property
    def to_restore(self) -> list[Entry]:
        """If none is left in Trash, all entries, so that the restore can say why each is refused."""
        return self.in_trash or list(self.entries)


def batch(workspace: Workspace, typed: str) -> Batch:
    """A batch by its id, or by a prefix that fits only one."""
    archived = {found.id: found for found in forgotten(workspace)}
    known_ids = (*workspace.journal.batch_ids(), *archived)
    fitting = fitting_ids(typed, known_ids)
    if len(fitting) != 1:
        raise Refused(
            f"“{typed}” fits {len(fitting)} batches." if fitting else f"There is no batch “{typed}”."
        )
    return archived.get(fitting[0]) or Batch(fitting[0], workspace.journal.batch(fitting[0]))


def batch_ids(workspace: Workspace) -> list[str]:
    return workspace.journal.batch_ids()


def batches(workspace: Workspace, ids: Sequence[str]) -> list[Batch]:
    return [Batch(batch_id, workspace.journal.batch(batch_id)) for batch_id in ids]


def forgotten(workspace: Workspace) -> list[Batch]:
    """What agents dropped by themselves: a batch for each turn, newest first."""
    turns = defaultdict(list)
    for entry in forgotten_entries(workspace):
        turns[entry.batch].append(entry)
    found = [Batch(*turn) for turn in turns.items()]
    return sorted(found, key=lambda each: each.entries[0].at, reverse=True)


def forgotten_entries(workspace: Workspace) -> list[Entry]:
    """Skips damaged settings and stores. They are reported elsewhere, and must not hide Trash."""
    found = []
    with suppress(Problem):
        for store in workspace.discover().stores:
            if stores.KINDS[store.kind].has_archive:
                with suppress(Problem):
                    found += [_as_entry(store, dropped) for dropped in workspace.read(store).forgotten]
    return found


def _as_entry(store: Store, dropped: Forgotten) -> Entry:
    turn = digest(store.uid, dropped.at.isoformat(), dropped.why)
    return Entry(
        id=0,
        batch=f"{dropped.at:%Y%m%d}-{turn[:8]}",
        at=dropped.at,
        via=dropped.why,
        state=State.PURGED,
        store=store.uid,
        store_key=store.key,
        data_dir=str(store.data_dir),
        memory_id=dropped.memory_id,
        text=dropped.text,
        text_digest=digest(dropped.text),
        successor_id="",
        successor_digest="",
        restored_as=None,
        archive_key=dropped.key,
    )


def count(workspace: Workspace) -> int:
    return workspace.journal.count_in_trash() + len(forgotten_entries(workspace))


def restorable(workspace: Workspace) -> list[Entry]:
    """The purged memories and then the forgotten ones, each newest first."""
    found = batches(workspace, workspace.journal.batch_ids()) + forgotten(workspace)
    return [entry for each in found for entry in each.in_trash]


def in_view(workspace: Workspace) -> list[Entry]:
    """`restorable`, less the stores that --store or --data-dir leaves out."""
    uids = workspace.narrowed_uids()
    return [entry for entry in restorable(workspace) if uids is None or entry.store in uids]


def by_key(workspace: Workspace, key: str) -> Entry:
    for entry in batch(workspace, key.partition("/")[0]).entries:
        if entry.key == key:
            return entry
    raise Refused("It is no longer in Trash.")


def find(workspace: Workspace, typed: str) -> Entry:
    """The latest change to a memory, by its id or a prefix that fits only one."""
    prefix, discovery = fold(typed).strip(), workspace.discover()
    purged, in_view = workspace.journal.with_id_from(prefix), {store.uid for store in discovery.stores}
    # Fall back to stores that --store or --data-dir leaves out, so that the refusal can explain that.
    dropped = [entry for entry in forgotten_entries(workspace) if entry.memory_id.lower().startswith(prefix)]
    known = [entry for entry in purged if entry.store in in_view] + dropped or purged
    fitting = {
        (entry.store, entry.memory_id): entry
        for entry in sorted(known, key=lambda entry: (entry.in_trash, entry.at))
        if prefix
    }
    exact = [entry for entry in fitting.values() if entry.memory_id.lower() == prefix]
    found = exact or list(fitting.values())
    if not found:
        raise Refused(" ".join([f"No memory in Trash has the id “{typed}”.", *discovery.errors]))
    if len(found) > 1:
        examples = ", ".join(f"{entry.memory_id} in {entry.store_key}" for entry in found[:3])
        raise Refused(
            f"“{typed}” fits {len(found)} memories in Trash ({examples}). Give more of the id, or --store."
        )
    return found[0]


def _removed(workspace: Workspace, state: StoreState) -> list[Entry]:
    journal, uid = workspace.journal, state.store.uid
    return workspace.memo.get(
        ("removed", uid), files.fingerprint(journal.file.path), lambda: journal.removed_from(uid)
    )


def orphans(workspace: Workspace, state: StoreState) -> list[Entry]:
    """Purged memories whose successor has since vanished or changed, not by a purge of ours (rule 7)."""
    removed = _removed(workspace, state)
    purged_later = {(entry.memory_id, entry.text_digest): entry for entry in removed}
    has_successor: dict[int, bool] = {}
    for entry in reversed(removed):
        successor = state.snapshot.memory(entry.successor_id)
        onward = purged_later.get((entry.successor_id, entry.successor_digest))
        if not entry.successor_id or (successor and digest(successor.text) == entry.successor_digest):
            has_successor[entry.id] = True
        else:
            has_successor[entry.id] = bool(onward and has_successor.get(onward.id))
    purged = (entry for entry in removed if entry.action is Action.PURGE and entry.state is State.PURGED)
    return [entry for entry in purged if not has_successor[entry.id]]


def returned(workspace: Workspace, state: StoreState) -> list[Entry]:
    """Purged or corrected memories whose old text is live again, not by a restore or correction of ours."""
    latest = {entry.memory_id: entry for entry in _removed(workspace, state)}
    return [
        entry
        for entry in latest.values()
        if (memory := state.snapshot.memory(entry.memory_id))
        and memory.text == entry.text
        and memory.corrected_at is None
        and workspace.journal.about(entry.store, entry.memory_id)[-1].state is State.PURGED
    ]


def is_gone_again(workspace: Workspace, view: StoreView, entry: Entry) -> bool:
    """Whether another program has removed it since we restored it. It can then be restored again."""
    memory_id = entry.restored_as or entry.memory_id
    is_restored_purge = entry.state is State.RESTORED and entry.action is Action.PURGE
    if not is_restored_purge or not entry.text or view.memory(memory_id):
        return False
    return all(other.id <= entry.id for other in workspace.journal.about(entry.store, memory_id))
