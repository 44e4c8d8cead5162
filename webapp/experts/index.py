"""Ranks memories for a query by cosine similarity, helped by keywords."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from webapp.decay.keywords import fold, is_han
from webapp.domain import EXPERTS
from webapp.experts.terms import terms, weight
from webapp.models.network import Floats

FLOOR = 0.32
KEYWORD_FLOOR = 0.07
"""For a query or a memory that has no vector."""
KEYWORD_WEIGHT = 0.4
_EXACT = 2.0
_WHOLE_QUERY = 0.5
_NEAR_TIE = 0.12
_SPARE_CANDIDATES = 10


@dataclass(frozen=True)
class Hit:
    expert: str
    text: str
    score: float


def spelling(text: str) -> str:
    """The same for texts that differ only in case, spacing or a full stop at the end."""
    return " ".join(fold(text).split()).rstrip(".。")


class Index:
    def __init__(
        self, memories: Sequence[tuple[str, str]], vectors: Floats | None, earlier: "Index | None" = None
    ) -> None:
        """`memories` are (expert, text), oldest first. Texts that `earlier` has are not analysed again."""
        self._texts = [text for _, text in memories]
        self._experts = np.array([EXPERTS.index(expert) for expert, _ in memories], np.int8)
        known = earlier._analysed if earlier else {}
        self._analysed: dict[str, tuple[set[str], str]] = {
            text: known.get(text) or (terms(text), spelling(text)) for text in self._texts
        }
        self._terms = [self._analysed[text][0] for text in self._texts]
        self._rows_spelled: dict[str, list[int]] = defaultdict(list)
        self._rows_with: dict[str, list[int]] = defaultdict(list)
        for row, (text, own) in enumerate(zip(self._texts, self._terms, strict=True)):
            self._rows_spelled[self._analysed[text][1]].append(row)
            # A Chinese word of one character is found inside the pairs.
            for term in own.union(*(pair for pair in own if is_han(pair[0]))):
                self._rows_with[term].append(row)
        self._masses = np.array([math.fsum(map(self._rarity, own)) or 1 for own in self._terms])
        self._vectors = vectors
        if vectors is not None:
            self._has_vector = vectors.any(axis=1)

    def search(self, query: str, vector: Floats | None, top_k: int) -> dict[str, list[Hit]]:
        """For each expert that holds anything, its best memories above the floor."""
        asked = terms(query)
        scores = self._scores(query, asked, vector)
        found = {}
        for place, expert in enumerate(EXPERTS):
            if (own := self._experts == place).any():
                rows = np.flatnonzero(own & (scores > 0))[::-1]
                rows = rows[np.argsort(-scores[rows], kind="stable")][: top_k + _SPARE_CANDIDATES]
                ordered = self._newer_versions_first(rows.tolist(), scores, asked)[:top_k]
                found[expert] = [
                    Hit(expert, self._texts[row], round(float(scores[row]), 4)) for row in ordered
                ]
        return found

    def _rarity(self, term: str) -> float:
        holders = max(len(self._rows_with.get(term, ())), 1)
        return weight(term) * math.log1p((len(self._texts) + 1) / holders)

    def _scores(self, query: str, asked: set[str], vector: Floats | None) -> Floats:
        """Zero below the floor."""
        shared = np.zeros(len(self._texts))
        for term in sorted(asked):
            shared[self._rows_with.get(term, [])] += self._rarity(term)
        mass = math.fsum(map(self._rarity, asked)) or 1
        # Between the share of the query that is found, and a cosine, which alone would bury long notes.
        keywords = (shared / mass + shared / np.sqrt(mass * self._masses)) / 2
        scores = np.where(keywords >= KEYWORD_FLOOR, keywords, 0)
        if self._vectors is not None and vector is not None:
            # Not `@`: waking the linear algebra library's threads costs more than this product.
            helped = np.einsum("ij,j->i", self._vectors, vector) + KEYWORD_WEIGHT * keywords
            if not vector.any():  # What the encoder takes for nonsense may be a hash that a memory holds.
                helped = keywords * (keywords > _WHOLE_QUERY)
            scores = np.where(self._has_vector, helped * (helped >= FLOOR), scores)
        scores[self._rows_spelled.get(spelling(query), [])] = _EXACT
        return scores.round(4).astype(np.float32)

    def _newer_versions_first(self, rows: list[int], scores: Floats, asked: set[str]) -> list[int]:
        """Until a person has marked the old one, the later of two versions of a fact is the better guess."""

        def yields(old: int, new: int) -> bool:
            was, now = self._terms[old], self._terms[new]
            allowed = _NEAR_TIE if asked & was else _NEAR_TIE / 2
            return bool(
                new > old
                and scores[old] - scores[new] <= allowed
                and asked & was <= now
                and 3 * len(was & now) >= len(was | now) > 0
            )

        ordered: list[int] = []
        for row in rows:
            overtaken = (place for place, ahead in enumerate(ordered) if yields(ahead, row))
            ordered.insert(next(overtaken, len(ordered)), row)
        return ordered
