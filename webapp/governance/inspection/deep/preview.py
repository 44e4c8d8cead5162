"""How much text a deep inspection would send, and where, for the person to see beforehand."""

from collections.abc import Sequence
from dataclasses import dataclass

from webapp.display import count
from webapp.domain import Store
from webapp.governance.inspection.deep import pages, server
from webapp.governance.inspection.masking import MaskedStore
from webapp.governance.store_state import StoreState
from webapp.governance.workspace import Workspace
from webapp.outbound.chat import Endpoint


@dataclass(frozen=True)
class Estimate:
    """What is left to send of one store."""

    store: Store
    characters: int
    requests: int


@dataclass(frozen=True)
class Preview:
    endpoint: Endpoint
    stores: Sequence[Estimate]

    @property
    def sentence(self) -> str:
        characters, requests = sum(s.characters for s in self.stores), sum(s.requests for s in self.stores)
        if not requests:
            return "Nothing is new or changed since the last deep reading, so nothing is sent."
        most = server.MOST_REQUESTS
        cap = f" A run stops after {most}, and the next goes on." if requests > most else ""
        return (
            f"About {count(characters, 'character')} of memory text go to {self.endpoint.model} "
            f"{self.endpoint.whereabouts}, in {count(requests, 'request')}.{cap}"
        )


def preview(workspace: Workspace, states: Sequence[StoreState], reread: bool = False) -> Preview:
    """Sends and saves nothing. It does not wait for the encoder, so the real pages may differ a little."""
    endpoint, estimates = server.required_endpoint(workspace), []
    for state in states:
        store = MaskedStore.of(workspace, state)
        reading = server.next_reading(
            workspace, store, pages.Limits(server.page_size(state.settings), seconds_to_embed=0), reread
        )
        sent = (pages.contents(store, reading.plan, index)["memories"] for index in reading.waiting)
        if characters := sum(len(memory["text"]) for page in sent for memory in page):
            estimates.append(Estimate(state.store, characters, len(reading.waiting)))
    return Preview(endpoint, estimates)
