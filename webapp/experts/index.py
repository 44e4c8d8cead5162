"""Ranks memories for a query by cosine similarity, helped by keywords."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from webapp.decay.keywords import fold, is_han
from webapp.display import one_line
from webapp.domain import EXPERTS
from webapp.experts.terms import terms, weight
from webapp.models.network import Floats

MIN_SCORE = 0.32
MIN_KEYWORD_SCORE = 0.07
"""Applies instead of MIN_SCORE when the query or the memory has no vector."""
KEYWORD_WEIGHT = 0.4
_EXACT_MATCH_SCORE = 2.0
_MIN_KEYWORD_SCORE_FOR_NONSENSE = 0.5
_NEAR_TIE = 0.12
_SPARE_CANDIDATES = 10


@dataclass(frozen=True)
class Hit:
    expert: str
    text: str
    score: float


def _normalised(text: str) -> str:
    """The same for texts that differ only in case, spacing or a full stop at the end."""
    return one_line(fold(text)).rstrip(".。")


class Index:
    def __init__(
        self, memories: Sequence[tuple[str, str]], masked: Mapping[str, str], vectors: Mapping[str, Floats]
    ) -> None:
        """`memories` are (expert, text), oldest first. `vectors` is by masked text, and may be empty.

        Only the masked texts are searched, or a hit would tell an agent that it had guessed a secret.
        """
        self._texts = [text for _, text in memories]
        searched = [masked[text] for text in self._texts]
        self._experts = np.array([EXPERTS.index(expert) for expert, _ in memories], np.int8)
        self._terms = [terms(text) for text in searched]
        self._rows_by_text: dict[str, list[int]] = defaultdict(list)
        self._rows_by_term: dict[str, list[int]] = defaultdict(list)
        for row, (text, own) in enumerate(zip(searched, self._terms, strict=True)):
            self._rows_by_text[_normalised(text)].append(row)
            # Chinese terms are pairs of characters. Index each character too, for words of only one.
            for term in own.union(*(pair for pair in own if is_han(pair[0]))):
                self._rows_by_term[term].append(row)
        self._idf_sums = np.array([math.fsum(map(self._idf, own)) or 1 for own in self._terms])
        self._vectors = np.array([vectors[text] for text in searched]) if vectors else None

    def search(self, query: str, vector: Floats | None, top_k: int) -> dict[str, list[Hit]]:
        """For each expert that holds anything, its best memories that reach the minimum score."""
        query_terms = terms(query)
        scores = self._scores(query, query_terms, vector)
        found = {}
        for position, expert in enumerate(EXPERTS):
            if (own := self._experts == position).any():
                rows = np.flatnonzero(own & (scores > 0))[::-1]
                rows = rows[np.argsort(-scores[rows], kind="stable")][: top_k + _SPARE_CANDIDATES]
                ordered = self._newer_versions_first(rows.tolist(), scores, query_terms)[:top_k]
                found[expert] = [
                    Hit(expert, self._texts[row], round(float(scores[row]), 4)) for row in ordered
                ]
        return found

    def _idf(self, term: str) -> float:
        frequency = max(len(self._rows_by_term.get(term, ())), 1)
        return weight(term) * math.log1p((len(self._texts) + 1) / frequency)

    def _scores(self, query: str, query_terms: set[str], vector: Floats | None) -> Floats:
        """One for each memory, and zero where it is below the minimum."""
        shared = np.zeros(len(self._texts))
        for term in sorted(query_terms):
            shared[self._rows_by_term.get(term, [])] += self._idf(term)
        idf_sum = math.fsum(map(self._idf, query_terms)) or 1
        # Average the share of the query that is found with a cosine, which alone ranks long notes too low.
        keywords = (shared / idf_sum + shared / np.sqrt(idf_sum * self._idf_sums)) / 2
        scores = np.where(keywords >= MIN_KEYWORD_SCORE, keywords, 0)
        if self._vectors is not None and vector is not None:
            # einsum, because `@` wakes the BLAS threads, which costs more than this product.
            combined = np.einsum("ij,j->i", self._vectors, vector) + KEYWORD_WEIGHT * keywords
            if not vector.any():  # The query looks like nonsense, but may be a hash that a memory holds.
                combined = keywords * (keywords > _MIN_KEYWORD_SCORE_FOR_NONSENSE)
            scores = np.where(self._vectors.any(axis=1), combined * (combined >= MIN_SCORE), scores)
        scores[self._rows_by_text.get(_normalised(query), [])] = _EXACT_MATCH_SCORE
        return scores.round(4).astype(np.float32)

    def _newer_versions_first(self, rows: list[int], scores: Floats, query_terms: set[str]) -> list[int]:
        """Of two versions of a fact with nearly equal scores, the newer is more likely to be true."""

        def is_older_version(old: int, new: int) -> bool:
            old_terms, new_terms = self._terms[old], self._terms[new]
            allowed = _NEAR_TIE if query_terms & old_terms else _NEAR_TIE / 2
            return bool(
                new > old
                and scores[old] - scores[new] <= allowed
                and query_terms & old_terms <= new_terms
                and 3 * len(old_terms & new_terms) >= len(old_terms | new_terms) > 0
            )

        ordered: list[int] = []
        for row in rows:
            overtaken = (position for position, ahead in enumerate(ordered) if is_older_version(ahead, row))
            ordered.insert(next(overtaken, len(ordered)), row)
        return ordered
