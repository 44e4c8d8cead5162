"""The sentence encoder: the router uses it as published, and search uses it with our adapter."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from webapp.domain import digest, storable
from webapp.errors import ModelError
from webapp.models.catalog import ENGLISH, MULTILINGUAL, TRAINED, BaseModel
from webapp.models.folder import ModelFolder
from webapp.models.network import Floats, Network
from webapp.text.tokens import is_latin

WIDTH = 384
MODELS = (MULTILINGUAL.encoder, ENGLISH.encoder)
"""Best first: only the multilingual one finds a Russian memory for an English query."""
_MAX_CHARACTERS = 2000
_NONSENSE_COSINE = 0.3


def adapter_path(model: BaseModel) -> Path:
    return Path(__file__).parent / "trained" / f"search-{model.role}.npz"


def nonsense_path(model: BaseModel) -> Path:
    """The file that holds the mean direction of the search vectors of nonsense and small talk."""
    return Path(__file__).parent / "trained" / f"nonsense-{model.role}.npy"


class Encoder:
    def __init__(self, model: BaseModel, model_folder: ModelFolder) -> None:
        self.model = model
        # One thread: a query is too short to gain from more, and on a busy machine they are slower.
        self._network = Network(model, model_folder, TRAINED, threads=1)

    def can_read(self, text: str) -> bool:
        return self.model == MULTILINGUAL.encoder or is_latin(text)

    @cached_property
    def search_version(self) -> str:
        adapter = hashlib.sha256(adapter_path(self.model).read_bytes()).hexdigest()
        return digest(self.model.weights.sha256, adapter)

    def encode(self, texts: Sequence[str]) -> Floats:
        """For the router. These vectors must never change, or the weights that users trained would break."""
        return self._vectors(texts, None)

    def encode_for_search(self, texts: Sequence[str]) -> Floats:
        return self._vectors(texts, adapter_path(self.model))

    def encode_query(self, query: str) -> Floats:
        """Zeros for nonsense, which would be close to any memory that is mostly hashes, links or symbols."""
        vector: Floats = self.encode_for_search([query])[0]
        return (
            np.zeros_like(vector)
            if vector @ np.load(nonsense_path(self.model)) > _NONSENSE_COSINE
            else vector
        )

    def _vectors(self, texts: Sequence[str], adapter: Path | None) -> Floats:
        """Unit vectors, and zeros for a text in a script that the model does not read."""
        vectors = np.zeros((len(texts), WIDTH), np.float32)
        rows = np.flatnonzero([self.can_read(text) for text in texts])
        # The tokenizer rejects half a surrogate pair, which JSON allows.
        readable = [storable(texts[int(row)][:_MAX_CHARACTERS]) for row in rows]
        if readable:
            vectors[rows] = self._network.outputs(self.model.role, adapter, readable)
        return vectors


class EncoderLoader:
    """Loads the best encoder in the model folder, and switches when a better one is downloaded."""

    def __init__(self, model_folder: ModelFolder | None) -> None:
        self._model_folder = model_folder
        self._loaded: Encoder | None = None
        self._failed: dict[BaseModel, tuple[object, str]] = {}
        """The files' times when a model failed to load, and why. It is tried again once they change."""

    @property
    def problems(self) -> list[str]:
        return [cause for _, cause in self._failed.values()]

    def best(self) -> BaseModel | None:
        """The model that `load` would try. This loads nothing."""
        for model in MODELS:
            times = self._file_times(model)
            if model in self._failed and self._failed[model][0] != times:
                del self._failed[model]
            if times and model not in self._failed:
                return model
        return None

    def load(self) -> Encoder | None:
        while self._model_folder and (model := self.best()):
            if self._loaded and self._loaded.model == model:
                return self._loaded
            encoder = Encoder(model, self._model_folder)
            try:
                encoder.encode(["ready"])
                encoder.encode_for_search(["ready"])
                self._loaded = encoder
            except ModelError as error:
                self._failed[model] = self._file_times(model), str(error)
        return None

    def _file_times(self, model: BaseModel) -> list[int] | None:
        if self._model_folder is None:
            return None
        try:
            return [self._model_folder.path(model, file).stat().st_mtime_ns for file in model.files]
        except OSError:
            return None
