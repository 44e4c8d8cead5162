"""A reading by the person's own agent, which asks for pages and reports on them when it likes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from webapp.errors import Refused
from webapp.governance.inspection.claims import Checked, Checker
from webapp.governance.inspection.deep import pages, progress
from webapp.governance.inspection.masking import MaskedStore
from webapp.governance.store_state import StoreState
from webapp.governance.workspace import Workspace
from webapp.state.readings import Reading

_WAY = "agent"
_LIMITS = pages.Limits(page_size=25_000, pages_at_once=10)
"""With its instructions, a page stays under the 30,000 characters at which some clients cut a reply."""
_WAIT_SECONDS = 30


@dataclass(frozen=True)
class Page:
    number: int
    count: int
    by_topic: bool
    contents: dict[str, Any]
    next_cursor: str | None


def first_page(workspace: Workspace, state: StoreState, reread: bool) -> Page | None:
    """None if nothing is unread. Pages by topic are resumed, but those of one list must be read together."""
    with _alone(workspace):
        if reread:
            workspace.readings.start_over(state.store.uid)
        progress.drop_lapsed_claims(workspace, state)
        if not (unread := progress.unread(workspace, state)):
            return None
        store, reading = MaskedStore.of(workspace, state), progress.resumed(workspace, state, _WAY, unread)
        if not (reading and reading.plan.by_topic):
            reading = Reading(pages.plan(workspace, store, unread, _LIMITS))
        reading.handed_out = 0
        return _hand_out(workspace, store, reading, reading.waiting[0])


def page_at(workspace: Workspace, states: Sequence[StoreState], cursor: str) -> tuple[StoreState, Page]:
    plan_id, _, number = cursor.strip().partition("-")
    with _alone(workspace):
        for state in states:
            reading = workspace.readings.get(state.store.uid, _WAY)
            if reading and reading.plan.id == plan_id:
                # A page may be asked for again, but none may be skipped.
                ahead = [index for index in reading.waiting if index >= reading.handed_out][:1]
                if number in (numbers := {str(i + 1): i for i in (*range(reading.handed_out), *ahead)}):
                    return state, _hand_out(
                        workspace, MaskedStore.of(workspace, state), reading, numbers[number]
                    )
    raise Refused("That cursor belongs to no reading that is under way. Call again without one.")


def _hand_out(workspace: Workspace, store: MaskedStore, reading: Reading, index: int) -> Page:
    plan = reading.plan
    reading.handed_out = max(reading.handed_out, index + 1)
    workspace.readings.save(store.state.store.uid, _WAY, reading)
    cursor = next((f"{plan.id}-{later + 1}" for later in reading.waiting if later > index), None)
    return Page(index + 1, len(plan.pages), plan.by_topic, pages.contents(store, plan, index), cursor)


def report(
    workspace: Workspace, state: StoreState, findings: Sequence[object], flags: Sequence[object], reader: str
) -> Checked:
    """Saves what passes the checks. Even an empty report shows that the pages so far were read."""
    checked = Checker(MaskedStore.of(workspace, state), reader).check(findings, flags)
    with _alone(workspace):
        workspace.claims.add(state.store.uid, checked.claims)
        reading = workspace.readings.get(state.store.uid, _WAY)
        if reading and (reading.plan.by_topic or reading.handed_out == len(reading.plan.pages)):
            progress.finish_pages(workspace, state, _WAY, reading, range(reading.handed_out), reader)
    return checked


@contextmanager
def _alone(workspace: Workspace) -> Iterator[None]:
    """Agents make calls in parallel, and one must not overwrite the progress that another has saved."""
    with workspace.lock("reading", _WAIT_SECONDS):
        yield
