"""A softmax classifier over the four experts: weights that we ship, plus those learned from one user.

The two are stored apart, so that a new release can replace the shipped weights and keep the learned ones.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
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
"""Features have unit length, so one example moves a logit by this at most, and far less for other topics."""
_VECTOR_SHARE = 0.85
"""The part of a learning step that goes to the sentence vector. The rest goes to the topic's keywords."""
_MAX_KEYS = 20_000
_MAX_UNDOABLE = 100


def hashed(features: Iterable[str]) -> Keys:
    """Sorted hashes. Only hashes are saved, so the router's file holds no text."""
    return np.array(sorted({crc32(feature.encode("utf-8", "replace")) for feature in features}), np.uint32)


def word_features(text: str) -> Keys:
    """The cues and, for languages with spaces, their first three letters and each adjacent pair."""
    found = cues(fold(text))
    spaced = ["^", *(cue for cue in found if cue < "\u3400")]
    return hashed([*found, *(f"{cue[:3]}-" for cue in spaced[1:]), *map(" ".join, pairwise(spaced))])


@dataclass(frozen=True)
class SparseWeights:
    """A row of four weights for each key, the keys sorted."""

    keys: Keys = field(default_factory=lambda: np.zeros(0, np.uint32))
    rows: Floats = field(default_factory=lambda: np.zeros((0, len(EXPERTS)), np.float32))

    def logits(self, keys: Keys) -> Floats:
        places = np.searchsorted(self.keys, keys)
        inside = places < len(self.keys)
        known = places[inside][self.keys[places[inside]] == keys[inside]]
        total: Floats = self.rows[known].sum(axis=0) / max(len(keys), 1) ** 0.5
        return total

    def updated(self, keys: Keys, step: Floats) -> "SparseWeights":
        merged = np.union1d(self.keys, keys)
        rows = np.zeros((len(merged), len(EXPERTS)), np.float32)
        rows[np.searchsorted(merged, self.keys)] = self.rows
        rows[np.searchsorted(merged, keys)] += step / max(len(keys), 1) ** 0.5
        if len(merged) > _MAX_KEYS:
            largest = np.sort(np.argsort(-np.abs(rows).max(axis=1), kind="stable")[:_MAX_KEYS])
            return SparseWeights(merged[largest], rows[largest])
        return SparseWeights(merged, rows)


@dataclass(frozen=True)
class ShippedWeights:
    """The weights that we ship for one encoder, or for none."""

    word_weights: SparseWeights
    bias: Floats
    vector_weights: Floats
    centre: Floats
    """The mean of the seed queries' vectors. It is subtracted, since it says nothing about the topic."""


@cache
def shipped_weights(encoder: str) -> ShippedWeights:
    with np.load(TRAINED / f"router-{encoder}.npz", allow_pickle=False) as saved:
        dense = (saved[name] for name in ("bias", "meaning", "centre"))
        return ShippedWeights(SparseWeights(saved["keys"], saved["rows"].astype(np.float32)), *dense)


class Example:
    """A text's features."""

    def __init__(self, text: str, encoder: str = NO_ENCODER, vector: Floats | None = None) -> None:
        self.text, self.encoder = text, encoder
        shipped = shipped_weights(encoder)
        centred = shipped.centre if vector is None else vector - shipped.centre
        word_logits = shipped.word_weights.logits(word_features(text))
        self.shipped_logits = shipped.bias + word_logits + centred @ shipped.vector_weights
        # Learn from content words only. Weights on "what is my" would reroute every other question too.
        self.topic = hashed(stems(text) or [fold(text)])
        self.direction = centred / max(float(np.linalg.norm(centred)), 1e-6) * _VECTOR_SHARE**0.5
        self.topic_scale = 1.0 if vector is None else (1 - _VECTOR_SHARE) ** 0.5

    def key(self, expert: str) -> int:
        """Names the lesson that this text belongs to that expert. Another encoder gives other features."""
        return int(hashed([f"{self.encoder} {expert} {self.text}"])[0])


@dataclass(frozen=True)
class Router:
    """The weights learned from one user."""

    topic_weights: SparseWeights = field(default_factory=SparseWeights)
    vector_weights: Mapping[str, Floats] = field(default_factory=dict)
    """By encoder, since vectors of different encoders cannot be compared."""
    examples: tuple[int, ...] = (0,) * len(EXPERTS)
    undoable: tuple[tuple[int, Floats], ...] = ()
    """The key and the step of the latest lessons that can be taken back, oldest first."""

    def probabilities(self, example: Example) -> dict[str, float]:
        logits = example.shipped_logits + self.topic_weights.logits(example.topic) * example.topic_scale
        if example.encoder in self.vector_weights:
            logits = logits + example.direction @ self.vector_weights[example.encoder]
        odds = np.exp(logits - logits.max())
        return dict(zip(EXPERTS, (odds / odds.sum()).tolist(), strict=True))

    def trained_on(
        self, example: Example, expert: str, weight: float = 1.0, is_undoable: bool = False
    ) -> "Router":
        """A copy, after one step of SGD on the cross-entropy."""
        errors = [(name == expert) - share for name, share in self.probabilities(example).items()]
        step = np.array(errors, np.float32) * (LEARNING_RATE * weight)
        undoable = (*self.undoable, (example.key(expert), step)) if is_undoable else self.undoable
        return replace(self._stepped(example, step, expert, 1), undoable=undoable[-_MAX_UNDOABLE:])

    def without(self, example: Example, expert: str) -> "Router | None":
        """A copy without the latest such lesson, if that is undoable. Steps add up, so later ones stay."""
        for place, (key, step) in reversed(list(enumerate(self.undoable))):
            if key == example.key(expert):
                others = self.undoable[:place] + self.undoable[place + 1 :]
                return replace(self._stepped(example, -step, expert, -1), undoable=others)
        return None

    def _stepped(self, example: Example, step: Floats, expert: str, lessons: int) -> "Router":
        vector_weights = dict(self.vector_weights)
        if example.encoder != NO_ENCODER:
            change = np.outer(example.direction, step)
            vector_weights[example.encoder] = vector_weights.get(example.encoder, 0) + change
        return Router(
            self.topic_weights.updated(example.topic, step * example.topic_scale),
            vector_weights,
            tuple(n + lessons * (name == expert) for name, n in zip(EXPERTS, self.examples, strict=True)),
        )
