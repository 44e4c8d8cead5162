"""A purge: removes exactly the memories that the person confirmed, or asks their agent to."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress

from webapp import stores
from webapp.errors import Problem, StateError
from webapp.governance import moves
from webapp.governance.actions.outcome import Outcome, new_batch
from webapp.governance.actions.removals import Removals
from webapp.governance.actions.writers import Writers
from webapp.governance.queries.purge_plan import Confirmed
from webapp.governance.recovery import reconcile
from webapp.governance.workspace import Workspace


def purge(
    workspace: Workspace, confirmed: Sequence[Confirmed], on_step: Callable[[], None] = lambda: None
) -> Outcome:
    outcome = Outcome(batch=new_batch(workspace.now()))
    shown_digests: dict[str, dict[str, str]] = defaultdict(dict)
    for line in confirmed:
        shown_digests[line.store][line.id] = line.shown_digest
    with outcome.until_interrupted(), Writers(workspace) as writers:
        for uid, shown in shown_digests.items():
            try:
                store = workspace.store(uid)
                moves.require_answered(moves.questions(workspace), uid)
                removal = Removals(workspace, store, str(outcome.batch), shown)
            except Problem as problem:
                outcome.refuse(shown, problem)
            else:
                write = removal.request if stores.KINDS[store.kind].why_never_written else removal.run
                writers.change_in_groups(store, list(shown), str, write, outcome, on_step)
    with suppress(StateError):  # On a full disk, the person must still hear what was done.
        if outcome.is_interrupted:
            reconcile(workspace)
        entries = workspace.journal.batch(str(outcome.batch))
        if outcome.is_interrupted:  # Ctrl-C may have come after a write that `outcome` lacks.
            outcome.done = [entry.memory_id for entry in entries]
        outcome.batch = outcome.batch if entries else None
    return outcome
