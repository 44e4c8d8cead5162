"""A snapshot's memories as arrays, so that a page can count and sort 100,000 of them in milliseconds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from webapp.domain import EXPERTS, Decay, Memory
from webapp.experts.classify import classify
from webapp.text.tokens import fold

Mask = NDArray[np.bool_]
Numbers = NDArray[np.float64]
"""NaN where a memory has no such value, so that every comparison with it is false."""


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
        """When each falls below the level: inf if it never does, and -inf if it always was below."""
        with np.errstate(divide="ignore", invalid="ignore"):
            halvings = np.log2(self.peak / level)
        return np.where(-halvings > self.most_doublings, -np.inf, self.anchor + self.half_life * halvings)


def count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def _seconds(moments: Iterable[datetime | None]) -> Numbers:
    return np.array([moment.timestamp() if moment else np.nan for moment in moments], float)


class MemoryArrays:
    """Each array has a row for each memory."""

    def __init__(self, memories: list[Memory]) -> None:
        self.memories = memories
        self.row = {memory.id: row for row, memory in enumerate(memories)}
        self.protected = frozenset(memory.id for memory in memories if memory.is_protected)
        self.immune = np.array([bool(memory.immunity) for memory in memories], bool)
        self.created = _seconds(memory.created_at for memory in memories)
        self.last_used = _seconds(memory.last_used_at for memory in memories)
        self.decay = DecayArrays.of([memory.decay for memory in memories])

    def among(self, ids: Iterable[str]) -> Mask:
        mask = np.zeros(len(self.memories), bool)
        mask[[self.row[memory_id] for memory_id in ids if memory_id in self.row]] = True
        return mask

    @cached_property
    def experts(self) -> NDArray[np.int8]:
        """Indexes into EXPERTS. A memory whose store has no experts is classified by its text."""
        guessed = iter(classify([memory.text for memory in self.memories if not memory.expert]))
        return np.array([EXPERTS.index(memory.expert or next(guessed)) for memory in self.memories], np.int8)

    @cached_property
    def by_age(self) -> NDArray[np.intp]:
        """The rows, oldest first. Where dates do not tell, what we saw later or stands lower is newer."""
        first_seen = _seconds(memory.first_seen for memory in self.memories)
        return np.lexsort((np.nan_to_num(first_seen, nan=-np.inf), self.created))

    @cached_property
    def searched_texts(self) -> list[str]:
        """Each memory's text and the name of its file, folded."""
        return [fold(f"{memory.text}\n{memory.file}") for memory in self.memories]

    @cached_property
    def folded_ids(self) -> list[str]:
        return [fold(memory.id) for memory in self.memories]
