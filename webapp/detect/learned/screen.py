"""The shortlist, by meaning and by wording, and a cheap guess at which of its pairs deserve the judge."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from webapp.detect import shortlist
from webapp.detect.basic.alignment import share, topical
from webapp.detect.basic.lexicon import Role
from webapp.detect.basic.statement import Kind, Statement
from webapp.detect.learned.passages import Passage
from webapp.text.network import Floats

_NEWER, _OLDER, _BY_WORDING = 12, 10, 4
_BLOCK = 512


@dataclass(frozen=True)
class Shortlist:
    """One row for each pair of passages, the older first."""

    pairs: NDArray[np.int64]
    features: Floats

    def logits(self, weights: Sequence[float]) -> Floats:
        return np.asarray(self.features @ np.array(weights[:-1]) + weights[-1], np.float32)


def _nearest(vectors: Floats, places: NDArray[np.int64]) -> Iterator[tuple[int, int]]:
    """Each passage with its nearest newer ones and its nearest older ones."""
    for start in range(0, len(vectors), _BLOCK):
        cosines = vectors[start : start + _BLOCK] @ vectors.T
        for row, likeness in enumerate(cosines, start):
            first, last = np.searchsorted(places, [places[row], places[row] + 1])
            yield from ((row, int(last + other)) for other in _top(likeness[last:], _NEWER))
            yield from ((int(other), row) for other in _top(likeness[:first], _OLDER))


def _top(values: Floats, count: int) -> NDArray[np.int64]:
    return np.arange(len(values)) if len(values) <= count else np.argpartition(values, -count)[-count:]


def _among_rivals(values: Floats, owners: NDArray[np.int64]) -> tuple[Floats, Floats]:
    """How far each value lies behind the best of its owner's, and the log of its rank among them."""
    order = np.lexsort((-values, owners))
    firsts = np.searchsorted(owners[order], owners[order])
    behind, rank = np.empty_like(values), np.empty_like(values)
    behind[order], rank[order] = values[order][firsts] - values[order], np.arange(len(order)) - firsts
    return behind, np.log1p(rank)


@dataclass(frozen=True)
class _Traits:
    statement: Statement
    topic: set[str]
    names: set[str]
    values: set[str]
    cues: tuple[bool, ...]

    @classmethod
    def of(cls, passage: Passage) -> "_Traits":
        statement = Statement("", passage.tokens)
        terms = statement.terms
        return cls(
            statement,
            topic={term.stem for term in topical(terms)},
            names={term.stem for term in terms if term.kind is Kind.NAME},
            values={term.stem for term in terms if term.kind.is_value},
            cues=tuple(statement.has(role) for role in (Role.CHANGE, Role.END, Role.MAYBE, Role.EVENT)),
        )


def _wording(old: _Traits, new: _Traits) -> tuple[float, ...]:
    return (
        share(topical(old.statement.terms), new.topic),
        share(topical(new.statement.terms), old.topic),
        bool(old.values - new.values and new.values - old.values),
        bool(old.names - new.names and new.names - old.names),
        bool(old.names & new.names),
        *new.cues,
        old.cues[-1],
    )


def draw_up(passages: Sequence[Passage], vectors: Floats) -> Shortlist:
    places = np.array([passage.place for passage in passages])
    by_wording = shortlist.vectors(passages)
    found = {*_nearest(vectors, places), *shortlist.neighbours(passages, by_wording, _BY_WORDING)}
    pairs = np.array(sorted(found), np.int64).reshape(-1, 2)
    traits = [_Traits.of(passage) for passage in passages]
    cosine, overlap = np.empty(len(pairs), np.float32), np.empty(len(pairs), np.float32)
    for start in range(0, len(pairs), 20_000):
        rows = slice(start, start + 20_000)
        old, new = pairs[rows].T
        cosine[rows] = (vectors[old] * vectors[new]).sum(axis=1)
        overlap[rows] = np.sqrt(np.asarray(by_wording[old].multiply(by_wording[new]).sum(axis=1)).ravel())
    columns = [cosine, overlap]
    for likeness in (cosine, overlap):
        for side in places[pairs].T:
            columns += _among_rivals(likeness, side)
    wording = np.array([_wording(traits[old], traits[new]) for old, new in pairs.tolist()], np.float32)
    return Shortlist(pairs, np.column_stack([*columns, wording.reshape(len(pairs), 10)]))
