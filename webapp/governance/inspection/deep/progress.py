"""What has been read deeply and what has not, whichever way the reading goes."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass

from webapp.domain import Memory, digest
from webapp.errors import StoreError
from webapp.governance.store_state import StoreState
from webapp.governance.workspace import Workspace
from webapp.state.claims import ClaimKind
from webapp.state.readings import LastRead, Reading


def unread(workspace: Workspace, state: StoreState) -> list[Memory]:
    """The memories that no reader has seen as they are now."""
    read = workspace.readings.read(state.store.uid)
    return [
        memory
        for memory in state.snapshot.memories.values()
        if memory.text.strip() and (memory.id not in read or read[memory.id] != digest(memory.text))
    ]


@dataclass(frozen=True)
class Status:
    last: LastRead | None
    unread: int


def status(workspace: Workspace, state: StoreState) -> Status:
    last = workspace.readings.last_read(state.store.uid)
    return Status(last, len(unread(workspace, state) if last else state.snapshot.memories))


def resumed(workspace: Workspace, state: StoreState, way: str, unread: Collection[Memory]) -> Reading | None:
    """The reading that was under way, less the pages whose memories have all been read or changed since."""
    if reading := workspace.readings.get(state.store.uid, way):
        plan = reading.plan
        wanted = {memory.id for memory in unread if plan.text_digests.get(memory.id) == digest(memory.text)}
        reading.done.update(
            i for i in reading.waiting if wanted.isdisjoint(each for each, _ in plan.pages[i])
        )
    return reading if reading and reading.waiting else None


def finish_pages(
    workspace: Workspace, state: StoreState, way: str, reading: Reading, indices: Iterable[int], reader: str
) -> None:
    """A memory counts as read once every page that has it is done."""
    plan, uid, finished = reading.plan, state.store.uid, set(indices) - reading.done
    reading.done |= finished
    waiting = {memory_id for index in reading.waiting for memory_id, _ in plan.pages[index]}
    read = {memory_id for index in finished for memory_id, _ in plan.pages[index]}.intersection(plan.unread)
    digests = {memory_id: plan.text_digests[memory_id] for memory_id in read - waiting}
    workspace.readings.set_read(uid, digests, LastRead(workspace.now(), reader))
    workspace.readings.save(uid, way, reading)


def drop_lapsed_claims(workspace: Workspace, state: StoreState) -> None:
    """A memory whose finding has lapsed is read again, since it may now have another successor."""
    uid = state.store.uid
    with suppress(StoreError):
        # Read the store afresh. `state` may lack memories that a reader has reported on since.
        lapsed = workspace.claims.drop_lapsed(uid, workspace.read(state.store))
        workspace.readings.set_unread(uid, {claim.old for claim in lapsed if claim.kind is ClaimKind.FINDING})
