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
from webapp.text.statements import comparable, statements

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
    pairs = chance.sample(sorted(store.labels), len(store.labels))
    parts = max(round(len(pairs) / _PAIRS), 3)
    for part in range(parts):
        members = {place for pair in pairs[part::parts] for place in pair}
        seeds = chance.choices(sorted(members), k=_BYSTANDERS // 2) if members else []
        seeds += chance.sample(range(len(store.texts)), _BYSTANDERS // 3)
        members |= {*seeds, *(chance.choice(likeness[seed].topk(5).indices.tolist()[1:]) for seed in seeds)}
        yield sorted(members)


def _cosines(
    encoder: Encoder, tokenizer: CompiledTokenizer, store: LabelledStore, members: list[int]
) -> Tensor:
    """Two memories are as close as their closest statements, as they are in the shortlist."""
    pieces = [
        (at, each.text)
        for at, place in enumerate(members)
        for each in comparable(statements(store.texts[place]))
    ]
    vectors = embed(encoder, tokenizer, [text for _, text in pieces])
    owners, count = torch.tensor([at for at, _ in pieces]), len(members)
    cells = (owners[:, None] * count + owners).flatten()
    closest = torch.full((count * count,), -1.0).scatter_reduce(
        0, cells, (vectors @ vectors.T).flatten(), "amax"
    )
    return closest.view(count, count)


def _loss(store: LabelledStore, members: list[int], cosines: Tensor) -> Tensor:
    """Each memory must pick its partner, or nobody, from the batch."""
    labelled = torch.tensor([[(min(a, b), max(a, b)) in store.labels for b in members] for a in members])
    related = torch.tensor([[store.related(a, b) for b in members] for a in members])
    cosines = cosines.masked_fill(related & ~labelled, -9)
    choices = functional.log_softmax(_SHARPNESS * functional.pad(cosines, (0, 1), value=_NOBODY), dim=1)
    wanted = torch.cat([labelled, ~labelled.any(1, keepdim=True)], dim=1).float()
    return -(choices * wanted / wanted.sum(1, keepdim=True)).sum(1).mean()


def train(
    encoder: Encoder,
    tokenizer: CompiledTokenizer,
    passes: Sequence[Sequence[LabelledStore]],
    rate: float,
    chance: random.Random,
) -> None:
    likeness: dict[str, Tensor] = {}
    plan = []
    for stores in passes:
        batches = [(store, list(range(len(store.texts)))) for store in stores if store.name == corpus.DRILLS]
        for store in (store for store in stores if store.name != corpus.DRILLS):
            if store.name not in likeness:
                with torch.no_grad():
                    vectors = embed(encoder, tokenizer, store.texts)
                likeness[store.name] = vectors @ vectors.T
            batches += [(store, members) for members in _batches(store, likeness[store.name], chance)]
        plan += chance.sample(batches, len(batches))
    step = optimiser(encoder.own, rate, len(plan))
    for store, members in plan:
        step(_loss(store, members, _cosines(encoder, tokenizer, store, members)))
