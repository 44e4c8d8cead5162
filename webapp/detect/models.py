"""One family's encoder and judge, run only on the texts whose results are not cached."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from webapp.detect.job import Cache
from webapp.domain import digest
from webapp.models.catalog import TRAINED, BaseModel, Family
from webapp.models.folder import ModelFolder
from webapp.models.network import Floats, Network

_CHUNK = 256
JUDGE_GRAPH = "judge"


@dataclass(frozen=True, slots=True)
class LogOdds:
    """The judge's opinion of a pair."""

    outdated: float
    only_in_part: float
    """That some of the old text still holds, given that it is outdated."""

    @classmethod
    def of(cls, logits: Floats) -> "LogOdds":
        compatible, superseded, partial, duplicate = logits
        return cls(
            float(np.logaddexp(superseded, partial) - np.logaddexp(compatible, duplicate)),
            float(partial - superseded),
        )


class Models:
    def __init__(self, family: Family, model_folder: ModelFolder, trained: Path = TRAINED) -> None:
        self.family, self._trained = family, trained
        self._encoder, self._judge = (Network(model, model_folder, trained) for model in family.models)

    @cached_property
    def _versions(self) -> dict[BaseModel, str]:
        """Digests of each model's files. Cache keys include them, so retraining voids cached results."""
        versions = {}
        for model, graph in zip(self.family.models, (self.family.encoder.role, JUDGE_GRAPH), strict=True):
            parts = self._adapter(model), self._trained / f"{graph}.onnx"
            checksums = (hashlib.sha256(part.read_bytes()).hexdigest() for part in parts)
            versions[model] = digest(model.weights.sha256, *checksums)
        return versions

    @property
    def version(self) -> str:
        return digest(*self._versions.values())

    def _adapter(self, model: BaseModel) -> Path:
        return self._trained / f"{model.role}.npz"

    def embed(self, texts: Sequence[str], cache: Cache, on_progress: Callable[[float], None]) -> Floats:
        model = self.family.encoder
        keys = {text: digest(self._versions[model], text) for text in texts}
        missing = sorted((text for text, key in keys.items() if cache.get(key) is None), key=len)
        for start in range(0, len(missing), _CHUNK):
            on_progress(start / len(missing))
            chunk = missing[start : start + _CHUNK]
            vectors = self._encoder.outputs(model.role, self._adapter(model), chunk)
            cache.put({keys[text]: v.astype("<f2").tobytes() for text, v in zip(chunk, vectors, strict=True)})
        stored = b"".join(cache.get(keys[text]) or b"" for text in texts)
        return np.frombuffer(stored, "<f2").reshape(len(texts), -1).astype(np.float32)

    def judge(self, pairs: Sequence[tuple[str, str]], cache: Cache) -> list[LogOdds]:
        """Each pair is (old, new). The network was trained to read the new text first."""
        keys = {pair: digest(self._versions[self.family.judge], *pair) for pair in pairs}
        if missing := [pair for pair, key in keys.items() if cache.get(key) is None]:
            adapter = self._adapter(self.family.judge)
            logits = self._judge.outputs(JUDGE_GRAPH, adapter, [(new, old) for old, new in missing])
            cache.put({keys[p]: row.astype("<f4").tobytes() for p, row in zip(missing, logits, strict=True)})
        return [LogOdds.of(np.frombuffer(cache.get(keys[pair]) or b"", "<f4")) for pair in pairs]
