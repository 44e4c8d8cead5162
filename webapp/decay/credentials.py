"""The product's one detector of passwords, keys and card numbers in a text."""

from __future__ import annotations

import re
from functools import lru_cache  # Already loaded by `re`.

from . import sentences
from .secret_labels import find_by_label, mentions_secret
from .secret_patterns import find_by_pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    Span = tuple[int, int]

MASK = "••••••••"
_MIN_PIECE_LENGTH = 4


def find(text: str, *sources: str, known: Iterable[str] = ()) -> list[Span]:
    """The spans of the secrets, in order. If `text` quotes memories, pass their full texts as `sources`.

    Otherwise a secret is missed where the quotation leaves out its label, or holds only a part of it.
    `known` are secrets that were found elsewhere, and that this text may have without a label.
    """
    spans = list(_detect(text))
    for secret in secrets_in((text, *sources)).union(known):
        spans += _occurrences(text, secret, in_pieces=text not in sources and bool(sources))
    return _merged(spans)


def secrets_in(texts: Iterable[str]) -> set[str]:
    return {text[start:end] for text in texts for start, end in _detect(text)}


def mask(text: str, *sources: str, known: Iterable[str] = ()) -> str:
    pieces: list[str] = []
    at = 0
    for start, end in find(text, *sources, known=known):
        pieces += text[at:start], MASK
        at = end
    return "".join([*pieces, text[at:]])


def safe_sentences(message: str) -> Iterator[tuple[str, str]]:
    """Yields (sentence, label_before). `label_before` is the sentence before, if that mentioned a secret.

    A sentence that may hold a secret is left out, since a lost memory costs less than a stored password.
    """
    label_before = ""
    for sentence in sentences.split(mask(message)):
        is_label = mentions_secret(sentence)
        if MASK not in sentence and not is_label:
            yield sentence, label_before
        label_before = sentence if is_label else ""


@lru_cache(maxsize=16)  # A finding's quotations share two sources. Scanning them once is five times faster.
def _detect(text: str) -> tuple[Span, ...]:
    return tuple((start, end) for start, end in (*find_by_pattern(text), *find_by_label(text)) if start < end)


def _occurrences(text: str, secret: str, in_pieces: bool) -> Iterator[Span]:
    pieces = re.findall(rf"[^\W_]{{{_MIN_PIECE_LENGTH},}}", secret) if in_pieces else []
    for piece in {secret, *pieces}:
        start = text.find(piece)
        while start >= 0:
            end = start + len(piece)
            neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
            if not any(c.isascii() and c.isalnum() for c in neighbours):
                yield start, end
            start = text.find(piece, end)
    # A long quotation is cut, perhaps in the middle of the secret.
    for cut in re.finditer("…", text) if in_pieces else ():
        lengths = range(min(len(secret), cut.start()), _MIN_PIECE_LENGTH - 1, -1)
        if length := next((n for n in lengths if text.endswith(secret[:n], 0, cut.start())), 0):
            yield cut.start() - length, cut.start()


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] + 1:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
