"""Teaches an NLI model the verdicts, on the pairs that a shortlist brings up."""

import random
from collections.abc import Sequence

import torch
from tokenizers import CompiledTokenizer
from torch.nn import functional

from training.examples import Example
from training.network import Judge, optimiser, padded

_BATCH, _POOL = 16, 512
_TARGETS = {
    "compatible": (1.0, 0.0, 0.0, 0.0),
    "superseded": (0.0, 1.0, 0.0, 0.0),
    "partial": (0.0, 0.0, 1.0, 0.0),
    "duplicate": (0.0, 0.0, 0.0, 1.0),
    "conflict": (0.8, 0.2, 0.0, 0.0),
}

Batch = list[tuple[list[int], str]]


def _batches(tokenizer: CompiledTokenizer, examples: Sequence[Example], rng: random.Random) -> list[Batch]:
    """Batches examples of similar length, since padding takes as long to run as text."""
    rows = [(tokenizer.encode((e.new, e.old)).ids, e.label) for e in rng.sample(examples, len(examples))]
    pools = [sorted(rows[at : at + _POOL], key=lambda row: len(row[0])) for at in range(0, len(rows), _POOL)]
    batches = [pool[at : at + _BATCH] for pool in pools for at in range(0, len(pool), _BATCH)]
    return rng.sample(batches, len(batches))


def train(
    judge: Judge,
    tokenizer: CompiledTokenizer,
    epochs: Sequence[Sequence[Example]],
    rate: float,
    rng: random.Random,
) -> None:
    batches = [batch for examples in epochs for batch in _batches(tokenizer, examples, rng)]
    step = optimiser(judge.own, rate, len(batches))
    for batch in batches:
        logits = judge(*padded(judge, [ids for ids, _ in batch]))
        wanted = torch.tensor([_TARGETS[label] for _, label in batch])
        step(functional.cross_entropy(logits, wanted))
