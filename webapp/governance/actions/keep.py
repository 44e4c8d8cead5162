"""Keeps flagged memories as they are."""

from collections.abc import Iterable

from webapp.governance.actions.outcome import Outcome
from webapp.governance.actions.writers import Writers
from webapp.governance.queries.flagged import Flagged
from webapp.governance.workspace import Workspace


def keep_flags(workspace: Workspace, flagged: Iterable[Flagged], undo: bool = False) -> Outcome:
    """The flag does not come back for this text."""
    outcome = Outcome()
    with Writers(workspace):
        for each in flagged:
            flag = each.flag
            with outcome.attempt(flag.memory.id):
                action = "unkeep" if undo else "keep"
                event = workspace.event(action, each.state.store, flag.memory.id, note=flag.kind)
                workspace.decisions.set_flag_kept(flag.key, not undo, event)
                outcome.done.append(flag.memory.id)
    outcome.done = list(dict.fromkeys(outcome.done))
    return outcome
