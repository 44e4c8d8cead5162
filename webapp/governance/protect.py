"""Protect and unprotect (rule 4)."""

from collections.abc import Iterable
from typing import cast

from webapp import stores
from webapp.errors import Refused, StoreError
from webapp.governance import rules
from webapp.governance.outcome import Outcome
from webapp.governance.reconcile import exclusively
from webapp.governance.standing import Survey, Target
from webapp.governance.workspace import Workspace
from webapp.governance.writing import Writers, immunise
from webapp.model import Memory
from webapp.stores.base import Immunising, Protecting


def protect(workspace: Workspace, targets: Iterable[Target], protected: bool = True) -> Outcome:
    outcome = Outcome()
    with Writers(workspace) as writers:
        for target in targets:
            with outcome.attempt(target.memory.id):
                (_protect if protected else _unprotect)(workspace, writers, target)
                outcome.done.append(target.memory.id)
    return outcome


def lapsed(survey: Survey) -> list[Target]:
    """Protections that have lapsed. Unprotecting one acknowledges that."""
    return [Target(s, Memory(memory_id, "")) for s in survey.standings for memory_id in s.lapsed_protections]


def find(survey: Survey, typed: str) -> Target:
    """A live memory, or one whose protection has lapsed."""
    fitting = [
        target for target in lapsed(survey) if typed.strip() and target.memory.id.startswith(typed.strip())
    ]
    return fitting[0] if len(fitting) == 1 else survey.find(typed)


def _protect(workspace: Workspace, writers: Writers, target: Target) -> None:
    memory, store, kind = target.memory, target.store, stores.KINDS[target.store.kind]
    event = workspace.event("protect", store, memory.id)
    if kind.keeps_protection:
        with writers.change(store) as writer:
            cast(Protecting, writer).protect(memory, True)
            workspace.log.add(event)
        return
    with exclusively(workspace):
        rules.live(workspace.read(store), memory.id)  # A purge may have won the race.
        workspace.decisions.set_protected(True, event)
    if kind.prunes:
        try:
            with writers.change(store) as writer:
                immunise(workspace, store, cast(Immunising, writer), memory.id)
        except StoreError as error:
            raise StoreError(
                f"No purge of ours will take it, but its store could still prune it. {error}"
            ) from error


def _unprotect(workspace: Workspace, writers: Writers, target: Target) -> None:
    memory, store, standing = target.memory, target.store, target.standing
    has_lapsed = memory.id in standing.lapsed_protections
    if not has_lapsed and memory.id not in standing.protected:
        by_store = f" Its store makes it immune: {memory.immunity}." if memory.immunity else ""
        raise Refused(f"You have not protected it.{by_store}")
    event = workspace.event("unprotect", store, memory.id)
    before = workspace.decisions.before_immunity(store.uid, memory.id)
    if has_lapsed or (before is None and not stores.KINDS[store.kind].keeps_protection):
        with exclusively(workspace):
            workspace.decisions.set_protected(False, event)
        return
    # The store goes first, so that a crash leaves the memory protected.
    with writers.change(store) as writer:
        if before is None:
            cast(Protecting, writer).protect(memory, False)
        else:
            cast(Immunising, writer).undo_immunity(memory.id, before)
        workspace.decisions.set_protected(False, event)
