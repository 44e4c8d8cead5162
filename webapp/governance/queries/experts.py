"""The sizes of the experts, and the engine that routes between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from webapp.domain import EXPERTS, Store, Tier
from webapp.errors import Refused
from webapp.governance.store_state import StoreState
from webapp.governance.workspace import Workspace
from webapp.models.folder import ModelFolder

if TYPE_CHECKING:
    from webapp.experts.engine import Engine

_REPORTS_DRAWN = 60
_IDLE_SECONDS = 300


def engine(workspace: Workspace, store: Store | None = None) -> "Engine":
    """The engine of this store, or else of the default one, which --store must not leave out."""
    from webapp.experts.engine import Engine  # Slow to import, and most pages do without.

    settings = workspace.settings()
    folder = (store.path if store else Engine.folder_in(settings.hermes_home)).resolve()
    if workspace.store_key and (allowed := workspace.discover().stores[0]).path.resolve() != folder:
        raise Refused(f"Only the store {allowed.key} is open to you.")
    model_folder = ModelFolder.at(settings.model_dir)
    return workspace.memo.get(
        "engine",
        (folder, model_folder.root, settings.owners),
        lambda: Engine(folder, workspace.state_dir, model_folder, owner_ids=settings.owners),
    )


def release_idle_engine(workspace: Workspace) -> None:
    """Frees the memory of its encoder."""
    workspace.memo.forget_if_idle("engine", _IDLE_SECONDS)


@dataclass(frozen=True)
class Sizes:
    tiers: dict[str, dict[str, int]]
    """For each expert, how many of its memories are in each tier."""
    guessed: int
    """How many are in stores with no experts, so that we sorted them by their words."""

    @property
    def totals(self) -> dict[str, int]:
        return {name: sum(tiers.values()) for name, tiers in self.tiers.items()}

    @property
    def total(self) -> int:
        return sum(self.totals.values())

    @property
    def largest(self) -> list[str]:
        """Several, if they tie."""
        totals = self.totals
        return [name for name, size in totals.items() if size == max(totals.values())]


def sizes(states: Sequence[StoreState]) -> Sizes:
    """Added up over the stores."""
    each = [state.expert_sizes for state in states]
    return Sizes(
        {name: {tier.value: sum(own[name][tier] for own in each) for tier in Tier} for name in EXPERTS},
        guessed=sum(len(state.snapshot.memories) for state in states if not state.kind.has_experts),
    )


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
