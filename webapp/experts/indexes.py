"""A search index for each person, rebuilt when the memories or the encoder change."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from webapp.decay.credentials import mask
from webapp.domain import digest
from webapp.errors import StateError
from webapp.experts.contents import Contents
from webapp.experts.encoder import WIDTH, Encoder
from webapp.experts.index import Index
from webapp.models.network import Floats
from webapp.state.cache import Section, StoreCache
from webapp.state.database import Database

_BATCH_SIZE = 256
_FLOAT16 = np.dtype("<f2")


class Indexes:
    def __init__(self, cache_file: Database, cache_name: str) -> None:
        self._cache_file, self._cache_name = cache_file, cache_name
        self._contents = Contents()
        self._encoder: Encoder | None = None
        self._masked: dict[str, str] = {}
        self._by_person: dict[str, Index] = {}

    def of(self, person: str, contents: Contents, encoder: Encoder | None) -> Index:
        if contents is not self._contents or encoder is not self._encoder:
            texts = (text for memories in contents.searchable.values() for _, text in memories)
            masked = self._masked = {text: self._masked.get(text) or mask(text) for text in texts}
            vectors = self._vectors(masked.values(), encoder) if encoder else {}
            self._by_person = {name: Index(own, masked, vectors) for name, own in contents.searchable.items()}
            self._contents, self._encoder = contents, encoder
        return self._by_person.get(person) or Index((), {}, {})

    def _vectors(self, texts: Iterable[str], encoder: Encoder) -> dict[str, Floats]:
        """By text. Encodes what the cache lacks, and drops the cached vectors of memories that are gone."""
        keys = {text: digest(encoder.search_version, text) for text in texts}
        cache = StoreCache(self._cache_file, self._cache_name, Section.NUMBERS)
        packed = {text: cache.get(key) or b"" for text, key in keys.items()}
        missing = [text for text, raw in packed.items() if len(raw) != WIDTH * _FLOAT16.itemsize]
        for start in range(0, len(missing), _BATCH_SIZE):
            batch = missing[start : start + _BATCH_SIZE]
            # New vectors are rounded like cached ones, or scores would change after a restart.
            for text, vector in zip(batch, encoder.encode_for_search(batch).astype(_FLOAT16), strict=True):
                packed[text] = vector.tobytes()
            with suppress(StateError):  # Search works without a cache, only more slowly.
                cache.put({keys[text]: packed[text] for text in batch})
        with suppress(StateError):
            cache.drop_unused()
        return {text: np.frombuffer(raw, _FLOAT16).astype(np.float32) for text, raw in packed.items()}
