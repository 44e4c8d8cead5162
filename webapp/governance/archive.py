"""What agents forgot in their own turns, as entries of Trash."""

from contextlib import suppress

from webapp import stores
from webapp.domain import Forgotten, Store, digest
from webapp.errors import Problem
from webapp.governance.workspace import Workspace
from webapp.state.journal import Entry, State


def entries(workspace: Workspace) -> list[Entry]:
    """Damaged settings and stores are reported elsewhere, and must not keep a person from the journal."""
    found = []
    with suppress(Problem):
        for store in workspace.discover().stores:
            if stores.KINDS[store.kind].has_archive:
                with suppress(Problem):
                    found += [_entry(store, dropped) for dropped in workspace.read(store).forgotten]
    return found


def _entry(store: Store, dropped: Forgotten) -> Entry:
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
        successor_text="",
        restored_as=None,
        archive_key=dropped.key,
    )
