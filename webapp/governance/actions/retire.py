"""Retires memories. Only the front ends that a person drives may call this (rule 6)."""

from collections.abc import Iterable, Sequence
from functools import partial

from webapp.decay.credentials import mask
from webapp.domain import PERSON, Mark, digest
from webapp.governance import rules
from webapp.governance.actions.outcome import Outcome
from webapp.governance.actions.writers import Writers
from webapp.governance.queries.flagged import Flagged
from webapp.governance.store_state import StoredMemory
from webapp.governance.workspace import Workspace


def retire(workspace: Workspace, memories: Iterable[StoredMemory]) -> Outcome:
    outcome, marks = Outcome(), []
    with outcome.until_interrupted(), Writers(workspace) as writers:
        for stored in memories:
            state, memory = stored.state, stored.memory
            flagged = (flag.reason for flag in state.flags_on(memory.id))
            made = Mark(
                old=memory.id,
                new=memory.id,
                by=f"{PERSON} ({workspace.via})",
                reason=mask(next(flagged, ""), memory.text),
                at=workspace.now(),
                texts_digest=digest(memory.text, memory.text),
                is_by_person=True,
            )
            with outcome.attempt(memory.id), writers.change(stored.store) as writer:
                writer.mark(made, partial(rules.check_retirement, mark=made))
                workspace.log.add(workspace.event("retire", stored.store, memory.id))
                outcome.done.append(memory.id)
                outcome.notes += state.notes_if_immune(memory, made)
                marks += [mark for mark in state.marks.values() if mark.new == memory.id]
    outcome.notes += [
        f"{mark.old[:8]} is marked as superseded by {mark.new[:8]}, and is purged only if you retire it too."
        for mark in marks
        if mark.old not in outcome.done
    ]
    return outcome


def retire_flagged(workspace: Workspace, flagged: Sequence[Flagged], ticked_singly: bool) -> Outcome:
    """A memory of several statements is retired only if it was chosen singly (rule 3)."""
    chosen = {(each.state.store, each.flag.memory.id): each.stored for each in flagged}
    whole = {(e.state.store, e.flag.memory.id) for e in flagged if ticked_singly or e.may_be_retired_unread}
    outcome = retire(workspace, [stored for key, stored in chosen.items() if key in whole])
    outcome.refuse(
        (memory_id for store, memory_id in chosen if (store, memory_id) not in whole),
        "Some of it may still be true. Correct it, or retire it by itself.",
    )
    return outcome
