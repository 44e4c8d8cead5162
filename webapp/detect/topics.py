"""Sorts memories into overlapping pages, so that those which may outdate each other are read together."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import TypeVar

import numpy as np

from webapp.detect.job import Cache
from webapp.detect.models import Models
from webapp.detect.nearest import largest
from webapp.detect.shortlist import Shortlist
from webapp.detect.timeline import Position
from webapp.errors import ModelError
from webapp.models.catalog import ENGLISH, MULTILINGUAL
from webapp.models.folder import ModelFolder
from webapp.text.tokens import is_latin

Item = TypeVar("Item")
Links = dict[Position, dict[Position, float]]
"""For each memory, its neighbours and how likely each is to be another version of it. Links go both ways."""

NEIGHBOURS = 60
_NEARBY, _NEARBY_WEIGHT = 100, 4
"""Successors mostly come within about a hundred memories, so those count up to five times as much."""
_LENGTH_WEIGHT = 0.75
"""A long memory has more facts that can change, though not in proportion to its length."""
_ORDINARY_RANK, _LEAST_SIMILARITY = 5, 0.02
"""A neighbour that is much more similar than the one at this rank counts for more."""
_SHARE_COVERED = 0.9


class Topics:
    """The shortlist's words and vectors, taken by whole memory. `texts` come oldest first."""

    def __init__(self, texts: Sequence[str], cache: Cache) -> None:
        self._texts, self._cache = texts, cache
        self._shortlist = Shortlist(dict(enumerate(texts)), cache)
        self._words = self._shortlist.index.by_memory(len(texts))
        self._vectors = self._shortlist.memory_vectors()

    def add_meaning(self, model_folder: ModelFolder, seconds: float) -> None:
        """Does nothing if the encoder is missing, or needs more time than this for uncached vectors."""
        started = time.monotonic()

        def check_time(done: float) -> None:
            # Give up as soon as the pace shows that the rest will not fit. The first tenth includes loading.
            if time.monotonic() - started >= seconds * (done if done >= 0.1 else 1):
                raise TimeoutError

        family = ENGLISH if all(map(is_latin, self._texts)) else MULTILINGUAL
        with suppress(ModelError, TimeoutError):
            model_folder.require(family)
            self._shortlist.embed(Models(family, model_folder), self._cache, check_time)
            self._vectors = self._shortlist.memory_vectors()

    def neighbours(self, position: Position) -> dict[Position, float]:
        """The memories most like this one, best first. Ranks by wording and by meaning are added up."""
        by_wording = np.zeros(len(self._texts), np.float32)
        for later in (False, True):
            others, products = self._words.products_with(position, later)
            by_wording[others] = products
        by_meaning = [] if self._vectors is None else [self._vectors @ self._vectors[position]]
        weights: dict[Position, float] = defaultdict(float)
        for similarity in (by_wording, *by_meaning):
            similarity[position] = 0
            top = largest(similarity, NEIGHBOURS)
            ordinary = max(similarity[top[:_ORDINARY_RANK]].min(), _LEAST_SIMILARITY)
            for rank, other in enumerate(top[similarity[top] > 0].tolist()):
                nearness = 1 + _NEARBY_WEIGHT / (1 + abs(other - position) / _NEARBY)
                lead = max(float(similarity[other] / ordinary), 1) ** 0.5
                weights[other] += nearness * lead / (rank + 2)
        return dict(sorted(weights.items(), key=lambda item: -item[1]))


def pages(links: Links, sizes: Mapping[Position, int], page_size: int, budget: float) -> list[list[Position]]:
    """Covers as much of the links' weight as pages of `budget` in all can. Every memory gets on a page.

    Each page grows greedily, by the memory that adds the most uncovered weight for its size.
    """
    positions = np.array(sorted(sizes))
    size = np.array([sizes[position] for position in positions.tolist()])
    scale = size**_LENGTH_WEIGHT
    others = [positions.searchsorted(list(links.get(position, ()))) for position in positions.tolist()]
    weights = [
        np.array(list(links.get(position, {}).values())) * scale[at] * scale[others[at]]
        for at, position in enumerate(positions.tolist())
    ]
    uncovered = np.array([each.sum() for each in weights])
    enough, unplaced = (1 - _SHARE_COVERED) * uncovered.sum(), np.ones(len(size), bool)
    found: list[list[Position]] = []
    while True:
        may_repeat = uncovered.sum() > enough and budget >= page_size + size[unplaced].sum()
        if not (may_repeat or unplaced.any()):
            return found + _pages_for_closest(links, sizes, page_size, found)
        allowed, gain = unplaced | may_repeat, np.zeros(len(size))
        chosen, room = np.zeros(len(size), bool), page_size
        while (fitting := allowed & ~chosen & ((size <= room) | ~chosen.any())).any():
            # When nothing adds to this page's topics, start another topic.
            worth = gain if gain[fitting].any() else uncovered + unplaced * 1e-9
            best = int(np.where(fitting, worth / size, -1).argmax())
            if worth[best] <= 0:
                break
            chosen[best], room = True, room - size[best]
            gain[others[best]] += weights[best]
        for at in np.flatnonzero(chosen):
            weights[at][chosen[others[at]]] = 0
            uncovered[at] = weights[at].sum()
        unplaced &= ~chosen
        budget -= page_size - room
        found.append(positions[chosen].tolist())


def _pages_for_closest(
    links: Links, sizes: Mapping[Position, int], page_size: int, earlier: Sequence[Sequence[Position]]
) -> list[list[Position]]:
    """Two memories that are each other's closest must meet, though a short pair weighs little in a page."""
    closest = {position: max(near, key=near.__getitem__) for position, near in links.items()}
    pages_with: dict[Position, set[int]] = defaultdict(set)
    for index, page in enumerate(earlier):
        for position in page:
            pages_with[position].add(index)
    apart = [
        (one, other)
        for one, other in closest.items()
        if one < other and closest[other] == one and pages_with[one].isdisjoint(pages_with[other])
    ]
    pair_sizes = {pair: size for pair in apart if (size := sizes[pair[0]] + sizes[pair[1]]) <= page_size}
    return [sorted(chain(*pairs)) for pairs in in_order(pair_sizes, page_size)]


def in_order(sizes: Mapping[Item, int], page_size: int) -> list[list[Item]]:
    """Fills one page after another."""
    found: list[list[Item]] = []
    room = 0
    for item, size in sizes.items():
        if size > room:
            found.append([])
            room = page_size
        found[-1].append(item)
        room -= size
    return found
