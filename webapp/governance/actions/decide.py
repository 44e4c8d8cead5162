"""Mark, unmark and dismiss, and say whether a store has moved. None of them deletes anything."""

from collections.abc import Iterable, Sequence
from functools import partial

from webapp.domain import PERSON, Mark, Store, dismissal_key, storable
from webapp.errors import Refused
from webapp.governance import moves, rules
from webapp.governance.actions.outcome import Outcome
from webapp.governance.actions.writers import Writers
from webapp.governance.recovery import change_lock
from webapp.governance.store_state import Pair, StoredMemory
from webapp.governance.workspace import Workspace


def mark(workspace: Workspace, pairs: Iterable[Pair], by: str = PERSON) -> Outcome:
    outcome, is_by_person = Outcome(), by == PERSON
    with outcome.until_interrupted(), Writers(workspace) as writers:
        for pair in pairs:
            finding, store = pair.finding, pair.state.store
            made = Mark(
                old=pair.old.id,
                new=pair.new.id,
                by=f"{by} ({workspace.via})",
                reason=pair.masked(storable(pair.reason).strip() or (finding.reason if finding else "")),
                at=workspace.now(),
                texts_digest=pair.texts_digest,
                is_by_person=is_by_person,
                loses=pair.masked(finding.loses if finding else ""),
            )
            with outcome.attempt(made.old), writers.change(store) as writer:
                writer.mark(made, partial(rules.check_mark, mark=made))
                for earlier in writer.marks_on(made.old):
                    # The new mark replaces our earlier one. Other tools' marks, which have no digest, stay.
                    if earlier.texts_digest and earlier.new != made.new:
                        writer.unmark(earlier.old, earlier.new)
                note = "" if is_by_person else f"by {by}"
                workspace.log.add(workspace.event("mark", store, made.old, made.new, note))
                outcome.done.append(made.old)
                outcome.notes += pair.state.notes_if_immune(pair.old, made)
                if not (finding and finding.verdict.suggested):  # The fuller of two duplicates may be older.
                    outcome.notes += filter(None, [rules.warning_on_order(pair.old, pair.new)])
    return outcome


def mark_as_agent(workspace: Workspace, pair: Pair) -> Outcome:
    if (earlier := pair.state.marks.get(pair.old.id)) and earlier.new == pair.new.id != pair.old.id:
        return Outcome([pair.old.id])  # Marking it again would put the agent's name on the person's mark.
    rules.check_agent_mark(pair.state.snapshot, pair.state.dismissed, pair.old, pair.new)
    return mark(workspace, [pair], by="the agent")


def _unmark(workspace: Workspace, writers: Writers, store: Store, old_id: str, new_id: str | None) -> None:
    with writers.change(store) as writer:
        if not writer.marks_on(old_id):
            raise Refused("It is not marked.")
        workspace.journal.drop_marks_on(store.uid, old_id)
        writer.unmark(old_id, new_id)
        workspace.log.add(workspace.event("unmark", store, old_id))


def unmark(workspace: Workspace, memories: Iterable[StoredMemory]) -> Outcome:
    outcome = Outcome()
    with Writers(workspace) as writers:
        for stored in memories:
            with outcome.attempt(stored.memory.id):
                _unmark(workspace, writers, stored.store, stored.memory.id, None)
                outcome.done.append(stored.memory.id)
    return outcome


def undo_marks(workspace: Workspace, pairs: Iterable[Pair]) -> Outcome:
    """Takes back these marks, and leaves any others on the same memories."""
    outcome = Outcome()
    with Writers(workspace) as writers:
        for pair in pairs:
            with outcome.attempt(pair.old.id):
                _unmark(workspace, writers, pair.state.store, pair.old.id, pair.new.id)
                outcome.done.append(pair.old.id)
    return outcome


def dismiss(workspace: Workspace, pairs: Iterable[Pair], undo: bool = False) -> Outcome:
    """Keeps both, which also takes back any mark between the two."""
    outcome = Outcome()
    with Writers(workspace) as writers:
        for pair in pairs:
            store = pair.state.store
            with outcome.attempt(pair.old.id):
                for old, new in () if undo else ((pair.old, pair.new), (pair.new, pair.old)):
                    if any(made.new == new.id for made in pair.state.snapshot.marks_on(old.id)):
                        _unmark(workspace, writers, store, old.id, new.id)
                event = workspace.event("undismiss" if undo else "dismiss", store, pair.old.id, pair.new.id)
                workspace.decisions.set_dismissed(
                    dismissal_key(pair.old.text, pair.new.text), not undo, event
                )
                outcome.done.append(pair.old.id)
    return outcome


def answer_moves(workspace: Workspace, asked: Sequence[moves.Move], has_moved: bool) -> None:
    if has_moved and not len({m.origin for m in asked}) == len({m.store for m in asked}) == len(asked):
        raise Refused("More than one move is possible. Name the store, and the folder that it came from.")
    with change_lock(workspace):
        moves.answer(workspace, asked, has_moved)
