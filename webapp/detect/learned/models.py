"""One family's encoder and judge, which work out only what the cache does not hold."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from webapp.detect.job import Cache
from webapp.model import digest
from webapp.text.catalog import TRAINED, BaseModel, Family
from webapp.text.network import Floats, Network
from webapp.text.shelf import Shelf

_CHUNK = 256


@dataclass(frozen=True)
class Tuning:
    """Numbers fitted on stores that no network was trained on."""

    screen: Sequence[float]
    """A weight for each feature, then a bias."""
    screen_floor: float
    early_floor: float
    """Both floors are logits. A pair below one goes no further."""
    early_trust: float
    """How much of the screen's logit is added to the first layers' guess."""
    calibration: Sequence[float]
    """Weights for the judge's logit, the screen's, and the lead of a rival old memory; then a bias."""


class Models:
    def __init__(self, family: Family, shelf: Shelf, trained: Path = TRAINED) -> None:
        self.family, self._trained = family, trained
        self._encoder, self._judge = (Network(model, shelf, trained) for model in family.models)

    @cached_property
    def tuning(self) -> Tuning:
        return Tuning(**json.loads((self._trained / "tuning.json").read_bytes())[self.family.name])

    @cached_property
    def _versions(self) -> dict[BaseModel, str]:
        def version(model: BaseModel) -> str:
            parts = [self._trained / f"{model.role}.npz", *sorted(self._trained.glob("*.onnx"))]
            return digest(
                model.weights.sha256, *(hashlib.sha256(part.read_bytes()).hexdigest() for part in parts)
            )

        return {model: version(model) for model in self.family.models}

    @cached_property
    def version(self) -> str:
        return digest(*self._versions.values(), repr(self.tuning))

    def embed(self, texts: Sequence[str], cache: Cache, on_progress: Callable[[float], None]) -> Floats:
        keys = {text: digest(self._versions[self.family.encoder], text) for text in texts}
        missing = sorted((text for text, key in keys.items() if cache.get(key) is None), key=len)
        for start in range(0, len(missing), _CHUNK):
            on_progress(start / len(missing))
            chunk = missing[start : start + _CHUNK]
            fresh: dict[str, bytes] = {}
            for positions, words, mask in self._encoder.batches(chunk):
                (vectors,) = self._encoder.run(self.family.encoder.role, words, mask)
                fresh |= {
                    keys[chunk[p]]: v.astype("<f2").tobytes() for p, v in zip(positions, vectors, strict=True)
                }
            cache.put(fresh)
        stored = b"".join(cache.get(keys[text]) or b"" for text in texts)
        return np.frombuffer(stored, "<f2").reshape(len(texts), -1).astype(np.float32)

    def judge(self, pairs: Sequence[tuple[str, str]], floors: Sequence[float], cache: Cache) -> list[Floats]:
        """For each (old, new): the first layers' guess and, if it reaches its floor, four logits."""
        keys = [digest(self._versions[self.family.judge], old, new) for old, new in pairs]

        def known(position: int) -> Floats:
            return np.frombuffer(cache.get(keys[position]) or b"", "<f4")

        missing = [
            p
            for p in range(len(pairs))
            if len(seen := known(p)) == 0 or (len(seen) == 1 and seen[0] >= floors[p])
        ]
        # The same two texts can come up twice, and the lower floor must then decide.
        missing = list({keys[p]: p for p in sorted(missing, key=lambda p: -floors[p])}.values())
        fresh: dict[str, bytes] = {}
        for batch, words, mask in self._judge.batches([pairs[p][::-1] for p in missing]) if missing else ():
            positions = np.array(missing)[batch]
            state, guesses = self._judge.run("judge-early", words, mask)
            fresh |= {
                keys[p]: guess.astype("<f4").tobytes() for p, guess in zip(positions, guesses, strict=True)
            }
            if (going_on := guesses >= np.array(floors)[positions]).any():
                (logits,) = self._judge.run("judge-late", state[going_on], mask[going_on])
                rows = np.column_stack([guesses[going_on], logits]).astype("<f4")
                fresh |= {keys[p]: row.tobytes() for p, row in zip(positions[going_on], rows, strict=True)}
        cache.put(fresh)
        return [known(position) for position in range(len(pairs))]
