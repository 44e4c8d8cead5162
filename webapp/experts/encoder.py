"""The published sentence encoder, without the adapter that tunes it to find supersession."""

from collections.abc import Sequence

import numpy as np

from webapp.errors import ModelError
from webapp.model import storable
from webapp.text.catalog import ENGLISH, MULTILINGUAL, TRAINED, BaseModel
from webapp.text.network import Floats, Network
from webapp.text.shelf import Shelf
from webapp.text.tokens import is_latin

WIDTH = 384
MODELS = (MULTILINGUAL.encoder, ENGLISH.encoder)
"""Best first: only the multilingual one finds a Russian memory for an English query."""
_LONGEST = 2000


class Encoder:
    def __init__(self, model: BaseModel, shelf: Shelf) -> None:
        self.model = model
        # A query is too short to share out, and on a busy machine more threads are slower.
        self._network = Network(model, shelf, TRAINED, adapted=False, threads=1)

    def reads(self, text: str) -> bool:
        return self.model == MULTILINGUAL.encoder or is_latin(text)

    def encode(self, texts: Sequence[str]) -> Floats:
        """Unit vectors, and zeros for a text in a script that the model does not read."""
        vectors = np.zeros((len(texts), WIDTH), np.float32)
        rows = np.flatnonzero([self.reads(text) for text in texts])
        # The tokenizer rejects half a surrogate pair, which JSON allows.
        readable = [storable(texts[int(row)][:_LONGEST]) for row in rows]
        if readable:
            vectors[rows] = self._network.outputs(self.model.role, readable)
        return vectors


class EncoderChoice:
    """The best encoder on the shelf. One that is fetched later is taken up without a restart."""

    def __init__(self, shelf: Shelf | None) -> None:
        self._shelf = shelf
        self._loaded: Encoder | None = None
        self._failed: dict[BaseModel, tuple[object, str]] = {}

    @property
    def problems(self) -> list[str]:
        return [cause for _, cause in self._failed.values()]

    def best(self) -> BaseModel | None:
        """Loads nothing."""
        for model in MODELS:
            stamp = self._stamp(model)
            if model in self._failed and self._failed[model][0] != stamp:
                del self._failed[model]
            if stamp and model not in self._failed:
                return model
        return None

    def load(self) -> Encoder | None:
        while self._shelf and (model := self.best()):
            if self._loaded and self._loaded.model == model:
                return self._loaded
            encoder = Encoder(model, self._shelf)
            try:
                encoder.encode(["ready"])
                self._loaded = encoder
            except ModelError as error:
                self._failed[model] = self._stamp(model), str(error)
        return None

    def _stamp(self, model: BaseModel) -> list[int] | None:
        if self._shelf is None:
            return None
        try:
            return [self._shelf.path(model, file).stat().st_mtime_ns for file in model.files]
        except OSError:
            return None
