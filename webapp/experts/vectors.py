"""Memories' vectors, worked out once and kept in the cache under digests of the model and the text."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from webapp.domain import digest
from webapp.errors import StateError
from webapp.experts.encoder import WIDTH, Encoder
from webapp.models.network import Floats
from webapp.state.cache import Section, StoreCache
from webapp.state.database import Database

_CHUNK = 256


class Vectors:
    def __init__(self, cache_file: Database, owner: str) -> None:
        self._cache_file, self._owner = cache_file, owner
        self._known: dict[str, bytes] = {}

    def of(self, texts: Sequence[str], encoder: Encoder) -> Floats:
        """`texts` is all that is recallable: what is kept for any other text is dropped."""
        keys = [digest(encoder.search_version, text) for text in texts]
        cache = StoreCache(self._cache_file, self._owner, Section.NUMBERS)
        saved = {key: cache.get(key) or self._known.get(key, b"") for key in keys}
        self._known = {key: value for key, value in saved.items() if len(value) == 2 * WIDTH}
        missing = [pair for pair in dict(zip(keys, texts, strict=True)).items() if pair[0] not in self._known]
        for start in range(0, len(missing), _CHUNK):
            chunk = dict(missing[start : start + _CHUNK])
            # Rounded as the cache holds them, so that a restart changes no score.
            vectors = encoder.encode_for_search(list(chunk.values())).astype("<f2")
            fresh = {key: vector.tobytes() for key, vector in zip(chunk, vectors, strict=True)}
            self._known |= fresh
            with suppress(StateError):  # Without a cache, the next start is only slower.
                cache.put(fresh)
        with suppress(StateError):
            cache.drop_unused()
        joined = b"".join(self._known[key] for key in keys)
        return np.frombuffer(joined, "<f2").reshape(-1, WIDTH).astype(np.float32)
