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
from webapp.text.network import Floats, Network, rebatched
from webapp.text.shelf import Shelf

_CHUNK = 256
_STAGES = ("judge-early", "judge-middle", "judge-late")
EXITS = len(_STAGES) - 1


@dataclass(frozen=True)
class Tuning:
    """Numbers fitted on stores that no network was trained on."""

    screen: Sequence[float]
    """A weight for each feature, then a bias."""
    screen_floor: float
    """A logit. A pair below a floor goes no further."""
    exits: Sequence[Sequence[float]]
    """For each of the judge's exits: a floor, and how much of the screen's logit is added to the guess."""
    calibration: Sequence[float]
    """Weights for the judge's logit, the screen's, and the lead of a rival old memory; then a bias."""

    def floors(self, screens: Sequence[float]) -> Floats:
        """For each of the screen's logits, the least guess that passes each exit."""
        floors, trusts = np.array(self.exits, np.float32).T
        return np.asarray(floors - np.outer(screens, trusts), np.float32)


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

    def judge(self, pairs: Sequence[tuple[str, str]], floors: Floats, cache: Cache) -> list[Floats]:
        """For each (old, new), and its row of floors: a guess at each exit, and then four logits.

        The numbers end at a guess that is below its floor.
        """
        keys = [digest(self._versions[self.family.judge], old, new) for old, new in pairs]

        def known(position: int) -> Floats:
            seen = np.frombuffer(cache.get(keys[position]) or b"", "<f4")
            below = [at for at, guess in enumerate(seen[:EXITS]) if guess < floors[position, at]]
            return seen[: below[0] + 1] if below else seen

        def goes_on(numbers: Floats, floor: Floats) -> bool:
            return len(numbers) == 0 or (len(numbers) <= EXITS and numbers[-1] >= floor[len(numbers) - 1])

        # The same two texts can come up twice, and the lower floors must then decide.
        missing: dict[str, tuple[tuple[str, str], Floats]] = {}
        for position, (key, floor) in enumerate(zip(keys, floors, strict=True)):
            if goes_on(known(position), floor):
                missing[key] = (
                    pairs[position],
                    np.minimum(floor, missing[key][1]) if key in missing else floor,
                )
        if missing:
            outputs = self._run(*zip(*missing.values(), strict=True))
            cache.put({k: np.array(o, "<f4").tobytes() for k, o in zip(missing, outputs, strict=True)})
        return [known(position) for position in range(len(pairs))]

    def _run(self, pairs: Sequence[tuple[str, str]], floors: Sequence[Floats]) -> list[list[float]]:
        outputs: list[list[float]] = [[] for _ in pairs]
        alive, batches = list(range(len(pairs))), self._judge.batches([pair[::-1] for pair in pairs])
        for stage, graph in enumerate(_STAGES):
            states: dict[int, Floats] = {}
            for batch, x, mask in batches:
                *state, numbers = self._judge.run(graph, x, mask)
                for row, position in enumerate(alive[at] for at in batch):
                    outputs[position] += numbers[row].tolist()
                    if state and numbers[row, 0] >= floors[position][stage]:
                        states[position] = state[0][row, mask[row] > 0]
            alive, batches = list(states), rebatched(list(states.values()))
        return outputs
