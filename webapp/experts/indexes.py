"""An index for each person, made again when the memories or the encoder change."""

from webapp.experts.encoder import Encoder
from webapp.experts.index import Index
from webapp.experts.recallable import Contents
from webapp.experts.vectors import Vectors


class Indexes:
    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors
        self._contents = Contents()
        self._encoder: Encoder | None = None
        self._by_person: dict[str, Index] = {}

    def of(self, person: str, contents: Contents, encoder: Encoder | None) -> Index:
        if contents is not self._contents or encoder is not self._encoder:
            self._by_person = self._made(contents, encoder)
            self._contents, self._encoder = contents, encoder
        return self._by_person.get(person) or Index((), None)

    def _made(self, contents: Contents, encoder: Encoder | None) -> dict[str, Index]:
        texts = [text for memories in contents.recallable.values() for _, text in memories]
        vectors = self._vectors.of(texts, encoder) if encoder else None
        made, start = {}, 0
        for person, memories in contents.recallable.items():
            theirs = None if vectors is None else vectors[start : start + len(memories)]
            made[person] = Index(memories, theirs, self._by_person.get(person))
            start += len(memories)
        return made
