"""The shortlist, by meaning and by wording, and a cheap guess at which of its pairs deserve the judge."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from webapp.detect import shortlist
from webapp.detect.job import Cache
from webapp.detect.learned import traits
from webapp.detect.learned.nearest import nearest
from webapp.detect.learned.passages import Passage
from webapp.detect.shortlist import Rows
from webapp.text.network import Floats

FEATURES = 10 + traits.FEATURES
_NEWER, _OLDER, _BY_WORDING = 12, 10, 4
_BLOCK = 20_000


@dataclass(frozen=True)
class Shortlist:
    """One row for each pair of passages, the older first."""

    pairs: Rows
    features: Floats

    def logits(self, weights: Sequence[float]) -> Floats:
        return np.asarray(self.features @ np.array(weights[:-1], np.float32) + weights[-1], np.float32)


def _among_rivals(values: Floats, owners: Rows) -> tuple[Floats, Floats]:
    """How far each value lies behind the best of its owner's, and the log of its rank among them."""
    order = np.lexsort((-values, owners))
    firsts = np.searchsorted(owners[order], owners[order])
    behind, rank = np.empty_like(values), np.empty_like(values)
    behind[order], rank[order] = values[order][firsts] - values[order], np.arange(len(order)) - firsts
    return behind, np.log1p(rank)


def _with_partners(rows: Rows, vectors: Floats, wording: shortlist.Wording) -> Rows:
    """A pair is weighed against the rivals on both its sides, so its other side is searched for too."""
    if wording.are_most(rows):
        return np.arange(len(vectors))
    close = nearest(vectors, wording.places, rows, _NEWER, shortlist.PARTNERS)
    partners = np.concatenate([rows, close.ravel(), wording.partners(rows)])
    return wording.rows_of(wording.places[partners].tolist())


def draw_up(passages: Sequence[Passage], vectors: Floats, places: Collection[int], cache: Cache) -> Shortlist:
    """The pairs that have a passage from one of `places`."""
    wording = shortlist.Wording(passages, cache)
    rows = wording.rows_of(places)
    asked = _with_partners(rows, vectors, wording)
    found = nearest(vectors, wording.places, asked, _NEWER, _OLDER), wording.neighbours(asked, _BY_WORDING)
    pairs = shortlist.distinct(np.concatenate(found))
    cosine, overlap = np.empty(len(pairs), np.float32), np.empty(len(pairs), np.float32)
    for start in range(0, len(pairs), _BLOCK):
        block = slice(start, start + _BLOCK)
        old, new = pairs[block].T
        cosine[block] = np.einsum("ij,ij->i", vectors[old], vectors[new])
        overlap[block] = np.sqrt(wording.likeness(old, new))
    kept = np.isin(pairs, rows).any(axis=1)
    columns = [cosine, overlap]
    for likeness in (cosine, overlap):
        for side in wording.places[pairs].T:
            columns += _among_rivals(likeness, side)
    features = np.empty((kept.sum(), FEATURES), np.float32)
    for at, column in enumerate(columns):
        features[:, at] = column[kept]
    traits.compare([passage.text for passage in passages], pairs[kept], features[:, len(columns) :])
    return Shortlist(pairs[kept], features)
