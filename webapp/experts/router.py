"""A softmax classifier over the four experts: weights that we ship, plus those learned from one user.

The two are kept apart, so a new release or encoder loses no lesson, and no lesson alters what was shipped.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from webapp.decay.keywords import fold, stems
from webapp.domain import EXPERTS
from webapp.experts.cues import cues
from webapp.models.network import Floats

Keys = NDArray[np.uint32]

TRAINED = Path(__file__).parent / "trained"
NO_ENCODER = "keywords"
LEARNING_RATE = 3.5
"""Features have length one, so one example moves a logit by this at most, and an unlike text's far less."""
_VECTOR_SHARE = 0.85
_MOST_KEYS = 20_000


def hashed(features: Iterable[str]) -> Keys:
    """Sorted. Only these are saved, so the router's file holds no text."""
    return np.array(sorted({crc32(feature.encode("utf-8", "replace")) for feature in features}), np.uint32)


def wording(text: str) -> Keys:
    found = cues(fold(text))
    spaced = ["^", *(cue for cue in found if cue < "\u3400")]
    return hashed([*found, *(f"{cue[:3]}-" for cue in spaced[1:]), *map(" ".join, pairwise(spaced))])


@dataclass(frozen=True)
class Table:
    """A row of four weights for each key, the keys sorted."""

    keys: Keys = field(default_factory=lambda: np.zeros(0, np.uint32))
    rows: Floats = field(default_factory=lambda: np.zeros((0, len(EXPERTS)), np.float32))

    def logits(self, keys: Keys) -> Floats:
        places = np.searchsorted(self.keys, keys)
        inside = places < len(self.keys)
        known = places[inside][self.keys[places[inside]] == keys[inside]]
        total: Floats = self.rows[known].sum(axis=0) / max(len(keys), 1) ** 0.5
        return total

    def moved(self, keys: Keys, step: Floats) -> "Table":
        merged = np.union1d(self.keys, keys)
        rows = np.zeros((len(merged), len(EXPERTS)), np.float32)
        rows[np.searchsorted(merged, self.keys)] = self.rows
        rows[np.searchsorted(merged, keys)] += step / max(len(keys), 1) ** 0.5
        if len(merged) > _MOST_KEYS:
            weightiest = np.sort(np.argsort(-np.abs(rows).max(axis=1), kind="stable")[:_MOST_KEYS])
            return Table(merged[weightiest], rows[weightiest])
        return Table(merged, rows)


@dataclass(frozen=True)
class Prior:
    """What we ship for one encoder, or for none."""

    wording: Table
    bias: Floats
    meaning: Floats
    centre: Floats
    """The mean of the seed queries' vectors: what they share says nothing about a topic."""


@cache
def prior(encoder: str) -> Prior:
    with np.load(TRAINED / f"router-{encoder}.npz", allow_pickle=False) as saved:
        dense = (saved[name] for name in ("bias", "meaning", "centre"))
        return Prior(Table(saved["keys"], saved["rows"].astype(np.float32)), *dense)


class Example:
    """A text's features."""

    def __init__(self, text: str, encoder: str = NO_ENCODER, vector: Floats | None = None) -> None:
        self.encoder = encoder
        shipped = prior(encoder)
        centred = shipped.centre if vector is None else vector - shipped.centre
        self.prior_logits = shipped.bias + shipped.wording.logits(wording(text)) + centred @ shipped.meaning
        # Lessons attach to the topic. On "what is my", they would drag every other question along.
        self.topic = hashed(stems(text) or [fold(text)])
        self.direction = centred / max(float(np.linalg.norm(centred)), 1e-6) * _VECTOR_SHARE**0.5
        self.topic_scale = 1.0 if vector is None else (1 - _VECTOR_SHARE) ** 0.5


@dataclass(frozen=True)
class Router:
    topics: Table = field(default_factory=Table)
    meanings: Mapping[str, Floats] = field(default_factory=dict)
    """By encoder, since each has its own space."""
    examples: tuple[int, ...] = (0,) * len(EXPERTS)

    def probabilities(self, example: Example) -> dict[str, float]:
        logits = example.prior_logits + self.topics.logits(example.topic) * example.topic_scale
        if example.encoder in self.meanings:
            logits = logits + example.direction @ self.meanings[example.encoder]
        odds = np.exp(logits - logits.max())
        return dict(zip(EXPERTS, (odds / odds.sum()).tolist(), strict=True))

    def taught(self, example: Example, expert: str, weight: float = 1.0) -> "Router":
        """After one step of SGD on the cross-entropy."""
        errors = [(name == expert) - share for name, share in self.probabilities(example).items()]
        step = np.array(errors, np.float32) * (LEARNING_RATE * weight)
        meanings = dict(self.meanings)
        if example.encoder != NO_ENCODER:
            meanings[example.encoder] = meanings.get(example.encoder, 0) + np.outer(example.direction, step)
        return Router(
            self.topics.moved(example.topic, step * example.topic_scale),
            meanings,
            tuple(count + (name == expert) for name, count in zip(EXPERTS, self.examples, strict=True)),
        )
