"""Reads parts of a safetensors file. With mmap, the whole model would count towards our memory use."""

import json
from collections.abc import Iterable
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from webapp.errors import ModelError

_TYPES: dict[str, np.dtype[Any]] = {"F16": np.dtype("<f2"), "F32": np.dtype("<f4")}


class Weights:
    def __init__(self, path: Path) -> None:
        self._path = path
        size = int.from_bytes(self._read([0], 8), "little")
        self._layout = {
            name.removeprefix("deberta."): (
                8 + size + about["data_offsets"][0],
                _TYPES[about["dtype"]],
                about["shape"],
            )
            for name, about in json.loads(self._read([8], size)).items()
            if about.get("dtype") in _TYPES
        }

    def whole(self, name: str) -> NDArray[Any]:
        start, kind, shape = self._layout[name]
        return np.frombuffer(self._read([start], prod(shape) * kind.itemsize), kind).reshape(shape)

    def rows(self, name: str, rows: NDArray[np.int64]) -> NDArray[Any]:
        start, kind, (_, width) = self._layout[name]
        size = width * kind.itemsize
        return np.frombuffer(self._read((start + rows * size).tolist(), size), kind).reshape(-1, width)

    def _read(self, starts: Iterable[int], size: int) -> bytes:
        pieces = []
        try:
            with self._path.open("rb") as file:
                for start in starts:
                    file.seek(start)
                    pieces.append(file.read(size))
        except OSError as error:
            raise ModelError(f"{self._path} cannot be read: {error.strerror}.") from error
        if any(len(piece) < size for piece in pieces):
            raise ModelError(f"{self._path} is damaged: it is cut short.")
        return b"".join(pieces)
