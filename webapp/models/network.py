"""A published model with our adapter merged in, run by onnxruntime."""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial, reduce
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from webapp.models.catalog import BaseModel
from webapp.models.folder import ModelFolder
from webapp.models.weights import Weights

Floats = NDArray[np.float32]
Arrays = dict[str, NDArray[Any]]

MAX_TOKENS = 128
"""Do not raise it: the graphs leave out the bucketing that DeBERTa applies to longer distances."""
_LOADERS = 2
_TOKENS_IN_A_BATCH = 640
_MOST_PADDING = 48
"""About what one more batch costs, in tokens."""
# Seven bits: without VNNI, x86 adds byte products in 16 bits, and full-range weights would overflow.
_LARGEST_WEIGHT = 63
# Rotating both inputs and weights by this orthogonal matrix keeps their product, and spreads out outliers.
HADAMARD = (reduce(np.kron, [np.array([[1, 1], [1, -1]])] * 5) / 32**0.5).astype(np.float32)


def is_rotated(weight: str) -> bool:
    """Only a feed-forward block's second layer is, as its inputs have outliers that 8 bits cannot hold."""
    return weight.endswith(".output.dense.weight") and "attention" not in weight


def _batches_by_length(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Batches inputs of similar length, since padding takes as long to run as text."""
    waiting = sorted(range(len(lengths)), key=lengths.__getitem__)
    while waiting:
        batch, padding = [waiting.pop()], 0
        longest = lengths[batch[0]]
        while waiting and len(batch) * longest < _TOKENS_IN_A_BATCH:
            padding += longest - lengths[waiting[-1]]
            if padding > _MOST_PADDING:
                break
            batch.append(waiting.pop())
        yield batch


def _padded(sequences: Sequence[NDArray[Any]]) -> tuple[Floats, Floats]:
    lengths = np.array([len(sequence) for sequence in sequences])
    mask = np.arange(lengths.max()) < lengths[:, None]
    x = np.zeros((*mask.shape, sequences[0].shape[1]), np.float32)
    x[mask] = np.concatenate(sequences)
    return x, mask.astype(np.float32)


class Network:
    """Loads nothing until it is used."""

    def __init__(self, model: BaseModel, model_folder: ModelFolder, trained: Path, threads: int = 0) -> None:
        """`trained` is the folder of graphs. With `threads` at 0, onnxruntime uses one for each core."""
        self._model, self._model_folder, self._trained, self._threads = model, model_folder, trained, threads
        self._sessions: dict[tuple[str, Path | None], Any] = {}

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(str(self._model_folder.verified(self._model, self._model.tokenizer)))
        tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
        return tokenizer.compile()

    @cached_property
    def _published(self) -> Weights:
        return Weights(self._model_folder.verified(self._model, self._model.weights))

    def outputs(
        self, graph: str, adapter: Path | None, inputs: Sequence[str | tuple[str, str]]
    ) -> list[Floats]:
        """A row for each input. With no `adapter`, it is the model as published."""
        ids = [encoding.ids for encoding in self._tokenizer.encode_batch(list(inputs))]
        used = np.array(sorted({word for row in ids for word in row}), np.int64)
        table = self._published.rows("embeddings.word_embeddings.weight", used)
        rows: dict[int, Floats] = {}
        for batch in _batches_by_length([len(row) for row in ids]):
            if (graph, adapter) not in self._sessions:
                self._sessions[graph, adapter] = self._session(graph, adapter)
            x, mask = _padded([table[used.searchsorted(ids[position])] for position in batch])
            outputs = self._sessions[graph, adapter].run(None, {"x": x, "mask": mask})[0]
            rows.update(zip(batch, outputs, strict=True))
        return [rows[position] for position in range(len(ids))]

    def _session(self, graph: str, adapter: Path | None) -> Any:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        # The weights that the graph needs. A suffix gives the form: ":int8", ":scale" or ":T" (transposed).
        names = json.loads((self._trained / f"{graph}.json").read_bytes())
        int8_names = [name.removesuffix(":int8") for name in names if name.endswith(":int8")]
        adapted: Arrays = {}
        if adapter:
            with np.load(adapter, allow_pickle=False) as saved:
                adapted = dict(saved)
        with ThreadPoolExecutor(_LOADERS) as pool:
            results = pool.map(partial(self._quantised, adapted), int8_names)
            quantised = dict(zip(int8_names, results, strict=True))
        arrays = []
        for name in names:
            weight, _, form = name.partition(":")
            if form in ("int8", "scale"):
                arrays.append(quantised[weight][form == "scale"])
            else:
                merged = self._merged(adapted, weight)
                arrays.append(np.ascontiguousarray(merged.T if form == "T" else merged))
        options = onnxruntime.SessionOptions()
        options.log_severity_level, options.intra_op_num_threads = 3, self._threads
        # Several sessions take turns, and an idle one's spinning threads would starve the one at work.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in arrays]
        options.add_external_initializers(names, values)
        model = (self._trained / f"{graph}.onnx").read_bytes()
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def _merged(self, adapted: Arrays, name: str) -> Floats:
        weight = (adapted[name] if name in adapted else self._published.whole(name)).astype(np.float32)
        layer = name.removesuffix(".weight")
        if f"{layer}.up" in adapted:
            up, down = (adapted[f"{layer}.{part}"].astype(np.float32) for part in ("up", "down"))
            weight += up @ down
        return weight

    def _quantised(self, adapted: Arrays, name: str) -> tuple[NDArray[np.int8], Floats]:
        weight = self._merged(adapted, name)
        if is_rotated(name):
            weight = (weight.reshape(-1, len(HADAMARD)) @ HADAMARD).reshape(weight.shape)
        scale = np.abs(weight).max(axis=1) / _LARGEST_WEIGHT
        weight /= scale[:, None]
        return np.ascontiguousarray(np.rint(weight, out=weight).astype(np.int8).T), scale
