"""Trains a sentence encoder to place statements close together if they share subject and attribute."""

import random
from collections.abc import Iterator, Sequence

import torch
from tokenizers import CompiledTokenizer
from torch import Tensor
from torch.nn import functional

from training.corpus import LabelledStore
from training.network import Encoder, optimiser, padded
from webapp.text.statements import comparable, statements

_PAIRS, _DISTRACTORS, _LOGIT_SCALE = 14, 24, 16.0
# A memory with no successor learns to stay below this, so that a cosine means the same in every store.
_NO_MATCH_COSINE = 0.55


def embed(encoder: Encoder, tokenizer: CompiledTokenizer, texts: Sequence[str]) -> Tensor:
    ids = [encoding.ids for encoding in tokenizer.encode_batch(list(texts))]
    order = sorted(range(len(ids)), key=lambda position: len(ids[position]))
    groups = [[ids[position] for position in order[start : start + 20]] for start in range(0, len(ids), 20)]
    return torch.cat([encoder(*padded(encoder, group)) for group in groups])[torch.tensor(order).argsort()]


def _batches(store: LabelledStore, similarity: Tensor, rng: random.Random) -> Iterator[list[int]]:
    """Each batch holds labelled pairs, memories that resemble them, and some random ones."""
    pairs = rng.sample(sorted(store.labels), len(store.labels))
    parts = max(round(len(pairs) / _PAIRS), 3)
    for part in range(parts):
        members = {position for pair in pairs[part::parts] for position in pair}
        seeds = rng.choices(sorted(members), k=_DISTRACTORS // 2) if members else []
        seeds += rng.sample(range(len(store.texts)), _DISTRACTORS // 3)
        members |= {*seeds, *(rng.choice(similarity[seed].topk(5).indices.tolist()[1:]) for seed in seeds)}
        yield sorted(members)


def _cosines(
    encoder: Encoder, tokenizer: CompiledTokenizer, store: LabelledStore, members: list[int]
) -> Tensor:
    """Two memories are as close as their closest statements, as they are in the shortlist."""
    pieces = [
        (at, each.text)
        for at, position in enumerate(members)
        for each in comparable(statements(store.texts[position]))
    ]
    vectors = embed(encoder, tokenizer, [text for _, text in pieces])
    owners, count = torch.tensor([at for at, _ in pieces]), len(members)
    cells = (owners[:, None] * count + owners).flatten()
    closest = torch.full((count * count,), -1.0).scatter_reduce(
        0, cells, (vectors @ vectors.T).flatten(), "amax"
    )
    return closest.view(count, count)


def _loss(store: LabelledStore, members: list[int], cosines: Tensor) -> Tensor:
    """Cross-entropy: each memory must pick its labelled partner from the batch, or else "no match"."""
    labelled = torch.tensor([[(min(a, b), max(a, b)) in store.labels for b in members] for a in members])
    related = torch.tensor([[store.related(a, b) for b in members] for a in members])
    cosines = cosines.masked_fill(related & ~labelled, -9)
    choices = functional.log_softmax(
        _LOGIT_SCALE * functional.pad(cosines, (0, 1), value=_NO_MATCH_COSINE), dim=1
    )
    wanted = torch.cat([labelled, ~labelled.any(1, keepdim=True)], dim=1).float()
    return -(choices * wanted / wanted.sum(1, keepdim=True)).sum(1).mean()


def train(
    encoder: Encoder,
    tokenizer: CompiledTokenizer,
    epochs: Sequence[Sequence[LabelledStore]],
    rate: float,
    rng: random.Random,
) -> None:
    similarity: dict[str, Tensor] = {}
    plan = []
    for stores in epochs:
        batches = [(store, list(range(len(store.texts)))) for store in stores if store.is_drills]
        for store in (store for store in stores if not store.is_drills):
            if store.name not in similarity:
                with torch.no_grad():
                    vectors = embed(encoder, tokenizer, store.texts)
                similarity[store.name] = vectors @ vectors.T
            batches += [(store, members) for members in _batches(store, similarity[store.name], rng)]
        plan += rng.sample(batches, len(batches))
    step = optimiser(encoder.own, rate, len(plan))
    for store, members in plan:
        step(_loss(store, members, _cosines(encoder, tokenizer, store, members)))
