"""Labelled pairs of texts, as the judge will meet them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from training import corpus
from training.corpus import LabelledStore
from webapp.models.network import Floats


@dataclass(frozen=True)
class Example:
    old: str
    new: str
    label: str
    similarity: float = 1.0


def labelled(stores: Sequence[LabelledStore]) -> list[Example]:
    return [
        Example(s.texts[old], s.texts[new], label) for s in stores for (old, new), label in s.labels.items()
    ]


def drills(*languages: str) -> list[Example]:
    return [Example(*drill) for language in languages for drill in corpus.drills(language)]


def swaps(*languages: str) -> list[Example]:
    """One sentence with another value. In the other data that is nearly always a change, but not here."""
    return [
        Example(swap["frame"].format(was), swap["frame"].format(now), swap["label"])
        for language in languages
        for swap in corpus.swaps(language)
        for was, now in combinations(swap["values"], 2)
    ]


def hard_negatives(store: LabelledStore, vectors: Floats) -> list[Example]:
    """Pairs each memory with the most similar ones that it is compatible with, older or newer."""
    similarity = vectors @ vectors.T
    pairs = {
        (min(one, other), max(one, other))
        for one, nearest in enumerate((-similarity).argsort()[:, :7].tolist())
        for other in nearest
        if not store.related(one, other)
    }
    return [
        Example(store.texts[a], store.texts[b], "compatible", float(similarity[a, b]))
        for a, b in sorted(pairs)
    ]


def draw(pool: Sequence[Example], count: int, rng: random.Random) -> list[Example]:
    """A sample that favours the most alike, as the shortlist does."""
    return sorted(pool, key=lambda example: -example.similarity - rng.gauss(0, 0.09))[:count]
