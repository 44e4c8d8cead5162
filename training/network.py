"""BERT and DeBERTa layers over frozen published weights, with low-rank adapters.

Written out rather than imported so that a judge can stop after its first layers, and so that the exported
graphs leave the embedding table, most of each model, to a lookup outside them.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

HEADS = 12


class Network(nn.Module):
    """`weight(name)` and `linear(name, x)` go by the names in the published file."""

    def __init__(self, weights: Path, adapted: Sequence[str], rank: int, epsilon: float) -> None:
        super().__init__()
        self.published = {name.removeprefix("deberta."): w.float() for name, w in load_file(weights).items()}
        self.depth = 1 + max(int(name.split(".")[2]) for name in self.published if ".layer." in name)
        self.epsilon = epsilon
        self.own: dict[str, nn.Parameter] = {}
        for layer in range(self.depth):
            for part in adapted:
                name = f"encoder.layer.{layer}.{part}"
                outputs, inputs = self.published[f"{name}.weight"].shape
                self.learn(f"{name}.down", torch.randn(rank, inputs) / inputs**0.5)
                self.learn(f"{name}.up", torch.zeros(outputs, rank))
        self.weight: Callable[[str], Tensor] = lambda name: self.own.get(name, self.published.get(name))
        self.linear: Callable[[str, Tensor], Tensor] = self._adapted_linear

    def learn(self, name: str, start: Tensor) -> None:
        self.own[name] = nn.Parameter(start.clone())
        self.register_parameter(name.replace(".", "/"), self.own[name])

    def save(self, path: Path) -> None:
        np.savez(path, **{name: value.detach().half().numpy() for name, value in self.own.items()})

    def resume(self, path: Path) -> None:
        with np.load(path) as saved, torch.no_grad():
            for name, value in self.own.items():
                value.copy_(torch.from_numpy(saved[name]))

    def _adapted_linear(self, name: str, x: Tensor) -> Tensor:
        y = functional.linear(x, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"))
        if f"{name}.up" not in self.own:
            return y
        return y + functional.linear(functional.linear(x, self.own[f"{name}.down"]), self.own[f"{name}.up"])

    def norm(self, name: str, x: Tensor) -> Tensor:
        weight, bias = self.weight(f"{name}.LayerNorm.weight"), self.weight(f"{name}.LayerNorm.bias")
        width = self.published["embeddings.LayerNorm.weight"].shape
        return functional.layer_norm(x, width, weight, bias, self.epsilon)

    def look_up(self, ids: Tensor) -> Tensor:
        return self.published["embeddings.word_embeddings.weight"][ids]

    def finish_layer(self, at: str, x: Tensor, scores: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        attention = torch.softmax(scores + (mask[:, None, None, :] - 1) * 1e4, dim=-1)
        attended = (attention @ values).transpose(1, 2).flatten(2)
        x = self.norm(f"{at}.attention.output", x + self._drop(f"{at}.attention.output.dense", attended))
        inner = functional.gelu(self.linear(f"{at}.intermediate.dense", x))
        return self.norm(f"{at}.output", x + self._drop(f"{at}.output.dense", inner))

    def _drop(self, name: str, x: Tensor) -> Tensor:
        return functional.dropout(self.linear(name, x), 0.05, self.training)


def _heads(x: Tensor) -> Tensor:
    return x.reshape(x.shape[0], x.shape[1], HEADS, -1).transpose(1, 2)


def _adapted(suffix: str) -> list[str]:
    attention = [f"attention.self.{part}{suffix}" for part in ("query", "key", "value")]
    return [*attention, "attention.output.dense", "intermediate.dense", "output.dense"]


class Encoder(Network):
    """A sentence encoder: mean-pooled BERT."""

    def __init__(self, weights: Path) -> None:
        super().__init__(weights, _adapted(""), rank=16, epsilon=1e-12)

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        positions = self.weight("embeddings.position_embeddings.weight")[: words.shape[1]]
        x = self.norm(
            "embeddings", words + positions + self.weight("embeddings.token_type_embeddings.weight")[0]
        )
        for layer in range(self.depth):
            at = f"encoder.layer.{layer}"
            q, k, v = (_heads(self.linear(f"{at}.attention.self.{p}", x)) for p in ("query", "key", "value"))
            x = self.finish_layer(at, x, q @ k.transpose(2, 3) / 32**0.5, v, mask)
        return functional.normalize((x * mask[:, :, None]).sum(1), dim=-1)


class Judge(Network):
    """An NLI model given four classes: compatible, superseded, partial, duplicate."""

    EARLY_LAYERS = 4

    def __init__(self, weights: Path) -> None:
        super().__init__(weights, _adapted("_proj"), rank=8, epsilon=1e-7)
        entailment, neutral, contradiction = range(3)
        rows = [neutral, contradiction, contradiction, entailment]
        self.learn("classifier.weight", self.published["classifier.weight"][rows])
        self.learn("classifier.bias", self.published["classifier.bias"][rows] - torch.tensor([0, 1, 2, 2]))
        self.learn("early.dense.weight", torch.randn(64, 768) / 768**0.5)
        self.learn("early.dense.bias", torch.zeros(64))
        self.learn("early.classifier.weight", torch.zeros(1, 64))
        self.learn("early.classifier.bias", torch.zeros(1))

    def early(self, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The state after the first layers, and their guess, as a logit, that the pair is worth the rest."""
        x = self._layers(self.norm("embeddings", words), mask, range(self.EARLY_LAYERS))
        evidence = functional.gelu(self.linear("early.dense", x)) * mask[:, :, None]
        return x, self.linear("early.classifier", evidence.sum(1) / mask.sum(1, keepdim=True))[:, 0]

    def late(self, state: Tensor, mask: Tensor) -> Tensor:
        x = self._layers(state, mask, range(self.EARLY_LAYERS, self.depth))
        return self.linear("classifier", functional.gelu(self.linear("pooler.dense", x[:, 0])))

    def forward(self, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        state, guess = self.early(words, mask)
        return self.late(state, mask), guess

    def _layers(self, x: Tensor, mask: Tensor, layers: range) -> Tensor:
        batch, length = x.shape[0], x.shape[1]
        distances = self.norm(
            "encoder", self.weight("encoder.rel_embeddings.weight")[256 - length : 256 + length]
        )
        steps = torch.arange(length)
        apart = (steps[:, None] - steps[None, :] + length).expand(batch, HEADS, length, length)
        for layer in layers:
            at = f"encoder.layer.{layer}"
            query, key, value = (f"{at}.attention.self.{part}_proj" for part in ("query", "key", "value"))
            q, k, v = (_heads(self.linear(name, x)) for name in (query, key, value))
            far_q, far_k = (_heads(self.linear(name, distances[None])) for name in (query, key))
            scores = q @ k.transpose(2, 3) + torch.gather(q @ far_k.transpose(2, 3), 3, apart)
            scores = scores + torch.gather(far_q @ k.transpose(2, 3), 2, apart)
            x = self.finish_layer(at, x, scores / (3 * 64) ** 0.5, v, mask)
        return x


def padded(network: Network, sequences: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
    ids = nn.utils.rnn.pad_sequence([torch.tensor(ids) for ids in sequences], batch_first=True)
    mask = torch.arange(ids.shape[1]) < torch.tensor([len(ids) for ids in sequences])[:, None]
    return network.look_up(ids), mask.float()


def optimiser(parameters: Mapping[str, Tensor], rate: float, steps: int) -> Callable[[Tensor], None]:
    """Returns a function that takes one step down a loss, warming up and then slowing to a stop."""
    adam = torch.optim.AdamW(parameters.values(), rate, weight_decay=0.01)
    pace = torch.optim.lr_scheduler.LambdaLR(adam, lambda step: min((step + 1) / 12, 1) * (1 - step / steps))

    def step(loss: Tensor) -> None:
        loss.backward()
        nn.utils.clip_grad_norm_(parameters.values(), 1.0)
        adam.step()
        pace.step()
        adam.zero_grad()

    return step
