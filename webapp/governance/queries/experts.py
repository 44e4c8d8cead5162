"""The sizes of the experts, and the engine that routes between them."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from webapp.domain import EXPERTS, Store, Tier
from webapp.governance.memo import ENGINE
from webapp.governance.store_state import StoreState
from webapp.governance.workspace import Workspace
from webapp.models.folder import ModelFolder
from webapp.stores.mome.folder import MomeFolder

if TYPE_CHECKING:
    from webapp.experts.engine import Engine

_REPORTS_DRAWN = 60


def engine(workspace: Workspace, store: Store | None = None) -> "Engine":
    """That of `mome:default`, unless another store is given."""
    from webapp.experts.engine import Engine  # Slow to import, and most pages do without.

    settings = workspace.settings()
    folder = (store.path if store else MomeFolder.of(settings.hermes_home).path).resolve()
    model_folder = ModelFolder.at(settings.model_dir)
    return workspace.memo.get(
        ENGINE,
        (folder, model_folder.root, settings.owners),
        lambda: Engine(folder, workspace.state_dir, model_folder, owner_ids=settings.owners),
    )


def sizes(states: Sequence[StoreState]) -> dict[str, dict[str, int]]:
    """Added up over the stores."""
    return {
        expert: {tier.value: sum(s.expert_sizes[expert][tier] for s in states) for tier in Tier}
        for expert in EXPERTS
    }


def growth(workspace: Workspace, states: Sequence[StoreState]) -> dict[datetime, dict[str, int]]:
    """The experts' sizes at each report, oldest first. A store that a report left out keeps its last size."""
    wanted = {state.store.uid for state in states}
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
