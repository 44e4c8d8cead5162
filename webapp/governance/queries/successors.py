"""The search for a memory's successor, which a person makes by hand."""

from dataclasses import dataclass

import numpy as np

from webapp.domain import PERSON, Mark
from webapp.errors import Refused
from webapp.governance import rules
from webapp.governance.all_stores import AllStores
from webapp.governance.queries.search import SearchResults, search
from webapp.governance.store_state import Pair, StoredMemory


@dataclass(frozen=True)
class Candidate:
    pair: Pair

    @property
    def refusal(self) -> str:
        """Why it cannot be the successor, if it cannot."""
        pair = self.pair
        try:
            rules.check_mark(pair.state.snapshot, Mark(pair.old.id, pair.new.id, PERSON))
        except Refused as refusal:
            return str(refusal)
        return ""

    @property
    def is_older(self) -> bool:
        return bool(rules.warning_on_order(self.pair.old, self.pair.new))


@dataclass(frozen=True)
class Candidates:
    stored: StoredMemory
    found: SearchResults
    in_other_stores: int
    """How many memories fit there. A successor must be in the same store."""

    def __len__(self) -> int:
        return len(self.found)

    def __getitem__(self, part: slice) -> list[Candidate]:
        return [Candidate(Pair(each.state, self.stored.memory, each.memory)) for each in self.found[part]]


def candidates(all_stores: AllStores, stored: StoredMemory, query: str) -> Candidates:
    """The others of its store that fit, newest first. Those of another person or scope come last."""
    arrays, everywhere = stored.state.arrays, search(all_stores, query, order="newest")
    own = everywhere.found[everywhere.found[:, 0] == [s.store for s in everywhere.states].index(stored.store)]
    others = own[own[:, 1] != arrays.row[stored.memory.id]]
    audience = stored.memory.audience
    is_apart = [arrays.memories[row].audience != audience for row in others[:, 1].tolist()]
    ordered = SearchResults(everywhere.states, others[np.argsort(is_apart, kind="stable")])
    return Candidates(stored, ordered, len(everywhere) - len(own))
