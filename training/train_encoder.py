"""Teaches a sentence encoder "the same subject and attribute, whatever the value"."""

import random
from collections.abc import Iterator, Sequence

import torch
from tokenizers import CompiledTokenizer
from torch import Tensor
from torch.nn import functional

from training import corpus
from training.corpus import LabelledStore
from training.network import Encoder, optimiser, padded

_PAIRS, _BYSTANDERS, _SHARPNESS = 14, 24, 16.0
# A memory with no successor learns to stay below this, so that a cosine means the same in every store.
_NOBODY = 0.55


def embed(encoder: Encoder, tokenizer: CompiledTokenizer, texts: Sequence[str]) -> Tensor:
    ids = [encoding.ids for encoding in tokenizer.encode_batch(list(texts))]
    order = sorted(range(len(ids)), key=lambda place: len(ids[place]))
    groups = [[ids[place] for place in order[start : start + 20]] for start in range(0, len(ids), 20)]
    return torch.cat([encoder(*padded(encoder, group)) for group in groups])[torch.tensor(order).argsort()]


def _batches(store: LabelledStore, likeness: Tensor, chance: random.Random) -> Iterator[list[int]]:
    """Labelled pairs among their look-alikes."""
    if store.name == corpus.DRILLS:
        yield list(range(len(store.texts)))
        return
    pairs = chance.sample(sorted(store.labels), len(store.labels))
    parts = max(round(len(pairs) / _PAIRS), 3)
    for part in range(parts):
        members = {place for pair in pairs[part::parts] for place in pair}
        seeds = chance.choices(sorted(members), k=_BYSTANDERS // 2) if members else []
        seeds += chance.sample(range(len(store.texts)), _BYSTANDERS // 3)
        members |= {*seeds, *(chance.choice(likeness[seed].topk(5).indices.tolist()[1:]) for seed in seeds)}
        yield sorted(members)


def _loss(store: LabelledStore, members: list[int], vectors: Tensor) -> Tensor:
    """Each memory must pick its partner, or nobody, from the batch."""
    labelled = torch.tensor([[(min(a, b), max(a, b)) in store.labels for b in members] for a in members])
    related = torch.tensor([[store.related(a, b) for b in members] for a in members])
    cosines = (vectors @ vectors.T).masked_fill(related & ~labelled, -9)
    choices = functional.log_softmax(_SHARPNESS * functional.pad(cosines, (0, 1), value=_NOBODY), dim=1)
    wanted = torch.cat([labelled, ~labelled.any(1, keepdim=True)], dim=1).float()
    return -(choices * wanted / wanted.sum(1, keepdim=True)).sum(1).mean()


def train(
    encoder: Encoder, tokenizer: CompiledTokenizer, stores: Sequence[LabelledStore], epochs: int, seed: int
) -> None:
    chance = random.Random(seed)
    with torch.no_grad():
        vectors = [embed(encoder.eval(), tokenizer, store.texts) for store in stores]
    plan = []
    for _ in range(epochs):
        epoch = [
            (s, batch) for s, v in zip(stores, vectors, strict=True) for batch in _batches(s, v @ v.T, chance)
        ]
        plan += chance.sample(epoch, len(epoch))
    step = optimiser(encoder.own, 1e-3, len(plan))
    encoder.train()
    for store, members in plan:
        step(_loss(store, members, embed(encoder, tokenizer, [store.texts[place] for place in members])))
    encoder.eval()
