"""Teaches an NLI model the verdicts, on the pairs that a shortlist brings up."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from tokenizers import CompiledTokenizer
from torch import Tensor
from torch.nn import functional

from training import corpus
from training.corpus import LabelledStore
from training.network import Judge, optimiser, padded

_BATCH = 16
_TARGETS = {
    "compatible": (1.0, 0.0, 0.0, 0.0),
    "superseded": (0.0, 1.0, 0.0, 0.0),
    "partial": (0.0, 0.0, 1.0, 0.0),
    "duplicate": (0.0, 0.0, 0.0, 1.0),
}


@dataclass(frozen=True)
class Recipe:
    rate: float
    early_weight: float
    """How much the first layers' guess counts in the loss."""
    conflict: float
    """How far a conflict counts as superseded."""


@dataclass(frozen=True)
class Example:
    old: str
    new: str
    label: str
    likeness: float = 1.0


def labelled(stores: Sequence[LabelledStore]) -> list[Example]:
    return [
        Example(s.texts[old], s.texts[new], label) for s in stores for (old, new), label in s.labels.items()
    ]


def drills(language: str, with_later: bool = False) -> list[Example]:
    return [Example(old, new, label) for old, new, label in corpus.drills(language, with_later)]


def look_alikes(store: LabelledStore, vectors: Tensor) -> list[Example]:
    """Each memory with its nearest compatible ones, before and after it."""
    likeness = vectors @ vectors.T
    pairs = {
        (min(one, other), max(one, other))
        for one, nearest in enumerate(likeness.topk(7).indices.tolist())
        for other in nearest
        if not store.related(one, other)
    }
    return [
        Example(store.texts[a], store.texts[b], "compatible", float(likeness[a, b])) for a, b in sorted(pairs)
    ]


def draw(pool: Sequence[Example], count: int, chance: random.Random) -> list[Example]:
    """A sample that favours the most alike, as the screen does."""
    return sorted(pool, key=lambda example: -example.likeness - chance.gauss(0, 0.09))[:count]


def _ids(tokenizer: CompiledTokenizer, example: Example) -> list[int]:
    return tokenizer.encode((example.new, example.old)).ids


def _inputs(judge: Judge, tokenizer: CompiledTokenizer, batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
    return padded(judge, [_ids(tokenizer, example) for example in batch])


def _by_length(tokenizer: CompiledTokenizer, examples: Sequence[Example]) -> list[list[Example]]:
    ordered = sorted(examples, key=lambda example: len(_ids(tokenizer, example)))
    return [ordered[start : start + _BATCH] for start in range(0, len(ordered), _BATCH)]


def train(
    judge: Judge,
    tokenizer: CompiledTokenizer,
    examples: Sequence[Example],
    recipe: Recipe,
    chance: random.Random,
) -> None:
    """One pass."""
    shuffled = chance.sample(examples, len(examples))
    batches = [
        b for at in range(0, len(shuffled), 192) for b in _by_length(tokenizer, shuffled[at : at + 192])
    ]
    chance.shuffle(batches)
    step = optimiser(judge.own, recipe.rate, len(batches))
    targets = _TARGETS | {"conflict": (1 - recipe.conflict, recipe.conflict, 0.0, 0.0)}
    judge.train()
    for batch in batches:
        logits, guess = judge(*_inputs(judge, tokenizer, batch))
        wanted = torch.tensor([targets[example.label] for example in batch])
        early_loss = functional.binary_cross_entropy_with_logits(guess, 1 - wanted[:, 0])
        step(functional.cross_entropy(logits, wanted) + recipe.early_weight * early_loss)
    judge.eval()
