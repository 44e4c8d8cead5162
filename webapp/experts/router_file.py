"""What the router has learned, in a NumPy archive that holds numbers only and is never unpickled."""

import io
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from webapp import files
from webapp.domain import EXPERTS
from webapp.errors import StateError
from webapp.experts.encoder import WIDTH
from webapp.experts.router import Router, SparseWeights

VERSION = 1
_PREFIX = "meaning-"  # Of the arrays that hold `Router.vector_weights`.
_MAX_BYTES = 4 << 20


class _Damaged(StateError):
    pass


class RouterFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    def load(self) -> tuple[Router, str]:
        """The router and an empty string. If the file cannot be used, an untrained router and the cause."""
        try:
            return self._read(), ""
        except StateError as error:
            return Router(), str(error)

    def update(self, change: Callable[[Router], Router | None]) -> bool:
        """Saves the changed router, if `change` gives one, and says whether it did.

        It reads again under a lock, or the dashboard and the agent would overwrite each other's training.
        """
        with files.locked(self.path.with_suffix(".lock"), 5, self.path, StateError):
            try:
                router = self._read()
            except _Damaged:
                self.path.rename(self.path.with_name(f"{self.path.name}.damaged-{time.time_ns()}"))
                router = Router()
            if changed := change(router):
                files.write_atomically(self.path, _to_npz(changed))
        return changed is not None

    def _read(self) -> Router:
        try:
            with self.path.open("rb") as opened:
                raw = opened.read(_MAX_BYTES)
        except (FileNotFoundError, NotADirectoryError):
            return Router()
        except OSError as error:
            raise StateError(f"{self.path} cannot be read: {error.strerror}.") from error
        try:
            with np.load(io.BytesIO(raw), allow_pickle=False) as archive:
                if sum(entry.file_size for entry in archive.zip.infolist()) > _MAX_BYTES:
                    raise ValueError("too large")
                arrays = dict(archive)
            if int(arrays["version"]) <= VERSION:
                return _from_arrays(arrays)
        except Exception as error:  # Damage reaches us as any of a dozen errors from zipfile, zlib and NumPy.
            raise _Damaged(f"{self.path} is damaged. The next example sets it aside.") from error
        raise StateError(f"{self.path} was written by a newer Mnemon GC. Upgrade to use it.")


def _to_npz(router: Router) -> bytes:
    buffer, topics = io.BytesIO(), router.topic_weights
    arrays: dict[str, Any] = {_PREFIX + name: weights for name, weights in router.vector_weights.items()}
    arrays["undo_keys"] = np.array([key for key, _ in router.undoable], np.uint32)
    arrays["undo_steps"] = np.array([step for _, step in router.undoable], np.float32).reshape(
        -1, len(EXPERTS)
    )
    np.savez(buffer, version=VERSION, **arrays, examples=router.examples, keys=topics.keys, rows=topics.rows)
    return buffer.getvalue()


def _from_arrays(arrays: dict[str, np.ndarray]) -> Router:
    keys, rows, examples = arrays["keys"], arrays["rows"], arrays["examples"]
    vector_weights = {name.removeprefix(_PREFIX): a for name, a in arrays.items() if name.startswith(_PREFIX)}
    undo_keys = arrays.get("undo_keys", np.zeros(0, np.uint32))
    undo_steps = arrays.get("undo_steps", np.zeros((0, len(EXPERTS)), np.float32))
    is_valid = (
        (keys.dtype.name, keys.ndim, rows.shape) == ("uint32", 1, (len(keys), len(EXPERTS)))
        and (examples.dtype.kind, examples.shape) == ("i", (len(EXPERTS),))
        and (undo_keys.dtype.name, undo_keys.ndim) == ("uint32", 1)
        and undo_steps.shape == (len(undo_keys), len(EXPERTS))
        and all(weights.shape == (WIDTH, len(EXPERTS)) for weights in vector_weights.values())
        and all((np.abs(weights) < 1e6).all() for weights in (rows, undo_steps, *vector_weights.values()))
    )
    if not is_valid:
        raise ValueError("not a router")
    undoable = tuple(zip(undo_keys.tolist(), undo_steps, strict=True))
    return Router(SparseWeights(keys, rows), vector_weights, tuple(examples.tolist()), undoable)
