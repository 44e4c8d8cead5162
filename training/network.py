"""BERT and DeBERTa layers over frozen published weights, with low-rank adapters.

Written out rather than imported so that the exported graphs leave the embedding table, most of each
model, to a lookup outside them.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import CompiledTokenizer, Tokenizer, Truncation
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.lr_scheduler import LambdaLR

from training.config import MODEL_FOLDER, SEED
from webapp.models.catalog import FAMILIES, BaseModel
from webapp.models.network import MAX_TOKENS

HEADS = 12
_RANK = 16
_HAS_BFLOAT16 = any(has for feature, has in torch.cpu.get_capabilities().items() if "bf16" in feature)
_FASTEST = torch.bfloat16 if _HAS_BFLOAT16 else torch.float32


class Network(nn.Module):
    """`weight(name)` and `linear(name, x)` go by the names in the published file."""

    def __init__(self, weights: Path, kind: torch.dtype, adapted: Sequence[str], epsilon: float) -> None:
        """Computes in `kind`. Trainable weights stay in 32 bits, or small steps would be rounded away."""
        super().__init__()
        self.published = {name.removeprefix("deberta."): w.to(kind) for name, w in load_file(weights).items()}
        self.depth = 1 + max(int(name.split(".")[2]) for name in self.published if ".layer." in name)
        self.epsilon = epsilon
        self.own: dict[str, nn.Parameter] = {}
        for layer in range(self.depth):
            for part in adapted:
                name = f"encoder.layer.{layer}.{part}"
                outputs, inputs = self.published[f"{name}.weight"].shape
                self.learn(f"{name}.down", torch.randn(_RANK, inputs) / inputs**0.5)
                self.learn(f"{name}.up", torch.zeros(outputs, _RANK))
        self.weight: Callable[[str], Tensor] = lambda name: (
            self.own[name].to(kind) if name in self.own else self.published[name]
        )
        self.linear: Callable[[str, Tensor], Tensor] = self._adapted_linear

    def learn(self, name: str, start: Tensor) -> None:
        self.own[name] = nn.Parameter(start.float().clone())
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
        narrow = functional.linear(x, self.weight(f"{name}.down"))
        return y.flatten(0, -2).addmm(narrow.flatten(0, -2), self.weight(f"{name}.up").T).view(y.shape)

    def norm(self, name: str, x: Tensor) -> Tensor:
        weight, bias = self.weight(f"{name}.LayerNorm.weight"), self.weight(f"{name}.LayerNorm.bias")
        width = self.published["embeddings.LayerNorm.weight"].shape
        return functional.layer_norm(x, width, weight, bias, self.epsilon)

    def look_up(self, ids: Tensor) -> Tensor:
        return self.published["embeddings.word_embeddings.weight"][ids]

    def finish_layer(self, at: str, x: Tensor, scores: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        attention = torch.softmax(scores + (mask[:, None, None, :] - 1) * 1e4, dim=-1)
        attended = (attention @ values).transpose(1, 2).flatten(2)
        x = self.norm(f"{at}.attention.output", x + self.linear(f"{at}.attention.output.dense", attended))
        inner = functional.gelu(self.linear(f"{at}.intermediate.dense", x))
        return self.norm(f"{at}.output", x + self.linear(f"{at}.output.dense", inner))


def _heads(x: Tensor) -> Tensor:
    return x.reshape(x.shape[0], x.shape[1], HEADS, -1).transpose(1, 2)


def _adapted(suffix: str) -> list[str]:
    attention = [f"attention.self.{part}{suffix}" for part in ("query", "key", "value")]
    return [*attention, "attention.output.dense", "intermediate.dense", "output.dense"]


class Encoder(Network):
    """A sentence encoder: mean-pooled BERT."""

    def __init__(self, weights: Path, kind: torch.dtype) -> None:
        super().__init__(weights, kind, _adapted(""), epsilon=1e-12)

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        positions = self.weight("embeddings.position_embeddings.weight")[: words.shape[1]]
        x = self.norm(
            "embeddings", words + positions + self.weight("embeddings.token_type_embeddings.weight")[0]
        )
        for layer in range(self.depth):
            at = f"encoder.layer.{layer}"
            q, k, v = (_heads(self.linear(f"{at}.attention.self.{p}", x)) for p in ("query", "key", "value"))
            x = self.finish_layer(at, x, q @ k.transpose(2, 3) / 32**0.5, v, mask)
        return functional.normalize((x * mask[:, :, None]).float().sum(1), dim=-1)


class Judge(Network):
    """An NLI model given four classes: compatible, superseded, partial, duplicate."""

    def __init__(self, weights: Path, kind: torch.dtype) -> None:
        super().__init__(weights, kind, _adapted("_proj"), epsilon=1e-7)
        entailment, neutral, contradiction = range(3)
        rows = [neutral, contradiction, contradiction, entailment]
        self.learn("classifier.weight", self.published["classifier.weight"][rows])
        self.learn("classifier.bias", self.published["classifier.bias"][rows] - torch.tensor([0, 1, 2, 2]))

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        x = self._layers(self.norm("embeddings", words), mask)
        return self.linear("classifier", functional.gelu(self.linear("pooler.dense", x[:, 0]))).float()

    def _layers(self, x: Tensor, mask: Tensor) -> Tensor:
        length = x.shape[1]
        distances = self.norm(
            "encoder", self.weight("encoder.rel_embeddings.weight")[256 - length : 256 + length]
        )
        steps = torch.arange(length)
        offsets = (steps[:, None] - steps[None, :] + length).expand(x.shape[0], HEADS, length, length)
        for layer in range(self.depth):
            at = f"encoder.layer.{layer}"
            query, key, value = (f"{at}.attention.self.{part}_proj" for part in ("query", "key", "value"))
            k, v = (_heads(self.linear(name, x)) for name in (key, value))
            far_q, far_k = (_heads(self.linear(name, distances[None])) for name in (query, key))
            scores = torch.gather(far_q @ k.transpose(2, 3), 2, offsets)
            if layer == self.depth - 1:  # Only the first token is read afterwards.
                x, scores, offsets = x[:, :1].contiguous(), scores[:, :, :1], offsets[:, :, :1]
            q = _heads(self.linear(query, x))
            scores = scores + q @ k.transpose(2, 3) + torch.gather(q @ far_k.transpose(2, 3), 3, offsets)
            x = self.finish_layer(at, x, scores / (3 * 64) ** 0.5, v, mask)
        return x


def untrained(model: BaseModel, kind: torch.dtype = _FASTEST) -> tuple[Network, CompiledTokenizer]:
    torch.manual_seed(SEED)
    tokenizer = Tokenizer.from_file(str(MODEL_FOLDER.verified(model, model.tokenizer)))
    tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
    network = Judge if model in (family.judge for family in FAMILIES) else Encoder
    return network(MODEL_FOLDER.verified(model, model.weights), kind), tokenizer.compile()


def padded(network: Network, sequences: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
    ids = nn.utils.rnn.pad_sequence([torch.tensor(ids) for ids in sequences], batch_first=True)
    mask = torch.arange(ids.shape[1]) < torch.tensor([len(ids) for ids in sequences])[:, None]
    words = network.look_up(ids)
    return words, mask.to(words.dtype)


def optimiser(parameters: Mapping[str, Tensor], rate: float, steps: int) -> Callable[[Tensor], None]:
    """Returns a function that takes one step on a loss. The rate warms up, then falls linearly to zero."""
    adam = torch.optim.AdamW(parameters.values(), rate, weight_decay=0.01, fused=True)
    schedule = LambdaLR(adam, lambda step: min((step + 1) / 30, 1) * (1 - step / steps))

    losses: list[float] = []

    def step(loss: Tensor) -> None:
        losses.append(loss.item())
        if len(losses) % 50 == 0:
            print(f"  step {len(losses)} of {steps}: loss {np.mean(losses[-50:]):.3f}", flush=True)
        loss.backward()
        nn.utils.clip_grad_norm_(parameters.values(), 1.0)
        adam.step()
        schedule.step()
        adam.zero_grad()

    return step
