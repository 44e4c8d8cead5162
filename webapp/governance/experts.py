"""Expert sizes, the engine behind them, and moving a memory from one expert to another."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, cast

from webapp.errors import Refused
from webapp.governance.memo import ENGINE
from webapp.governance.outcome import Outcome
from webapp.governance.standing import Standing, Target
from webapp.governance.workspace import Workspace
from webapp.governance.writing import Writers
from webapp.model import EXPERTS, Store, Tier
from webapp.stores.base import Moving
from webapp.stores.mome_folder import MomeFolder
from webapp.text.shelf import Shelf

if TYPE_CHECKING:
    from webapp.experts.engine import Engine

_REPORTS_DRAWN = 60


def engine(workspace: Workspace, store: Store | None = None) -> "Engine":
    """That of `mome:default`, unless another store is given."""
    from webapp.experts.engine import Engine  # Slow to import, and most pages do without.

    settings = workspace.settings()
    folder = (store.path if store else MomeFolder.of(settings.hermes_home).path).resolve()
    shelf = Shelf.at(settings.model_dir)
    return workspace.memo.get(
        ENGINE,
        (folder, shelf.folder, settings.owners),
        lambda: Engine(folder, workspace.state_dir, shelf, owner_ids=settings.owners),
    )


def sizes(standings: Sequence[Standing]) -> dict[str, dict[str, int]]:
    """Added up over the stores."""
    return {
        expert: {tier.value: sum(s.expert_sizes[expert][tier] for s in standings) for tier in Tier}
        for expert in EXPERTS
    }


def growth(workspace: Workspace, standings: Sequence[Standing]) -> dict[datetime, dict[str, int]]:
    """The experts' sizes at each report, oldest first. A store that a report left out keeps its last size."""
    wanted = {standing.store.uid for standing in standings}
    last_known: dict[str, dict[str, dict[str, int]]] = {}
    history = {}
    for report in reversed(workspace.reports.latest(_REPORTS_DRAWN)):
        if measured := {
            store.uid: store.experts for store in report.stores if store.uid in wanted and store.experts
        }:
            last_known |= measured
            history[report.started_at] = {
                expert: sum(sum(known[expert].values()) for known in last_known.values())
                for expert in EXPERTS
            }
    return dict(sorted(history.items()))


def move(workspace: Workspace, targets: Iterable[Target], expert: str) -> Outcome:
    """The router learns from it."""
    if expert not in EXPERTS:
        raise Refused(f"There is no expert “{expert}”. The experts are {', '.join(EXPERTS)}.")
    outcome = Outcome()
    with Writers(workspace) as writers:
        for target in targets:
            memory = target.memory
            with outcome.attempt(memory.id):
                if not target.standing.has_experts:
                    raise Refused("Its store has no experts.")
                if memory.expert == expert:
                    raise Refused(f"It is already in {expert}.")
                with writers.change(target.store) as writer:
                    cast(Moving, writer).move(memory.id, expert)
                    event = workspace.event("move", target.store, memory.id)
                    workspace.log.add(replace(event, note=f"{memory.expert} → {expert}"))
                outcome.done.append(memory.id)
                engine(workspace, target.store).teach(memory.text, expert)
    return outcome
