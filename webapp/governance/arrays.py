"""A snapshot's memories as arrays, so that counting, searching and sorting 100,000 takes milliseconds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from webapp.domain import EXPERTS, Decay, Memory
from webapp.experts.classify import classify
from webapp.governance.haystack import Haystack
from webapp.stores.base import Snapshot

Mask = NDArray[np.bool_]
Numbers = NDArray[np.float64]
"""NaN where a memory has no such value, so that every comparison with it is false."""

_KNOWN: "WeakKeyDictionary[Snapshot, MemoryArrays]" = WeakKeyDictionary()


@dataclass(frozen=True)
class DecayArrays:
    """`Decay` for many memories at once, with times in seconds."""

    peak: Numbers
    anchor: Numbers
    half_life: Numbers
    most_doublings: Numbers

    @classmethod
    def of(cls, decays: Sequence[Decay | None]) -> "DecayArrays":
        rows = [
            (d.peak, d.anchor.timestamp(), d.half_life_days * 86_400, d.most_doublings)
            if d
            else (np.nan,) * 4
            for d in decays
        ]
        return cls(*np.array(rows, float).reshape(-1, 4).T.copy())

    def at(self, moment: float | Numbers) -> Numbers:
        """A column of moments gives a row of strengths for each."""
        strengths: Numbers = self.peak * np.exp2(
            np.minimum((self.anchor - moment) / self.half_life, self.most_doublings)
        )
        return strengths

    def crossing(self, level: float) -> Numbers:
        """When each falls below the level: never for a level of 0, and always for one that began below it."""
        with np.errstate(divide="ignore", invalid="ignore"):
            halvings = np.log2(self.peak / level)
        return np.where(-halvings > self.most_doublings, -np.inf, self.anchor + self.half_life * halvings)


def count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def arrays_of(snapshot: Snapshot) -> "MemoryArrays":
    if snapshot not in _KNOWN:
        _KNOWN[snapshot] = MemoryArrays(list(snapshot.memories.values()))
    return _KNOWN[snapshot]


def _seconds(moments: Iterable[datetime | None]) -> Numbers:
    return np.array([moment.timestamp() if moment else np.nan for moment in moments], float)


class MemoryArrays:
    def __init__(self, memories: list[Memory]) -> None:
        self.memories = memories
        self._crossings: dict[float, Numbers] = {}

    @cached_property
    def row(self) -> dict[str, int]:
        return {memory.id: row for row, memory in enumerate(self.memories)}

    @cached_property
    def protected(self) -> frozenset[str]:
        return frozenset(memory.id for memory in self.memories if memory.is_protected)

    @cached_property
    def immune(self) -> Mask:
        return np.array([bool(memory.immunity) for memory in self.memories], bool)

    @cached_property
    def created(self) -> Numbers:
        return _seconds(memory.created_at for memory in self.memories)

    @cached_property
    def last_used(self) -> Numbers:
        return _seconds(memory.last_used_at for memory in self.memories)

    @cached_property
    def laws(self) -> DecayArrays:
        return DecayArrays.of([memory.decay for memory in self.memories])

    def crossings(self, level: float) -> Numbers:
        """When memories fall below the level, soonest first."""
        if level not in self._crossings:
            self._crossings[level] = np.sort(self.laws.crossing(level))
        return self._crossings[level]

    def among(self, ids: Iterable[str]) -> Mask:
        mask = np.zeros(len(self.memories), bool)
        mask[[self.row[memory_id] for memory_id in ids if memory_id in self.row]] = True
        return mask

    def holding(self, words: Sequence[str]) -> Mask:
        return self._texts.holding(words) if words else np.ones(len(self.memories), bool)

    def with_id_from(self, prefix: str) -> Mask:
        return np.strings.startswith(self._ids, prefix.encode("utf-8", "replace"))

    def expert(self, memory: Memory) -> str:
        return EXPERTS[int(self._experts[self.row[memory.id]])]

    def of_expert(self, expert: str) -> Mask:
        mask: Mask = self._experts == EXPERTS.index(expert)
        return mask

    @cached_property
    def _experts(self) -> NDArray[np.int8]:
        guessed = iter(classify([memory.text for memory in self.memories if not memory.expert]))
        return np.array([EXPERTS.index(memory.expert or next(guessed)) for memory in self.memories], np.int8)

    @cached_property
    def _texts(self) -> Haystack:
        return Haystack(memory.text for memory in self.memories)

    @cached_property
    def _ids(self) -> NDArray[np.bytes_]:
        return np.array([memory.id[:64].encode("utf-8", "replace") for memory in self.memories], np.bytes_)
