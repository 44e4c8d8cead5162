"""Puts the secrets back into a text that was edited while they were masked."""

from collections.abc import Iterable
from itertools import pairwise

from webapp.decay.credentials import MASK, find
from webapp.domain import words_of

_LABEL_LENGTH = 60


def unmasked(edited: str, original: str, known: Iterable[str] = ()) -> str | None:
    """Each mask is told by the words before it. None if that leaves unclear which secret it stands for."""
    spans, pieces = find(original, known=known), edited.split(MASK)
    if not spans or MASK in original:
        return edited if not spans or edited.count(MASK) <= original.count(MASK) else None
    secrets = [original[start:end] for start, end in spans]
    labels = [original[earlier[1] : span[0]] for earlier, span in pairwise([(0, 0), *spans])]
    restored = pieces[0]
    for at, (before, after) in enumerate(pairwise(pieces)):
        likeness = [len(_last_words(before) & _last_words(label)) for label in labels]
        best = [index for index, score in enumerate(likeness) if score == max(likeness)]
        if len(pieces) == len(labels) + 1 and at in best:
            best = [at]
        if len({secrets[index] for index in best}) > 1:
            return None
        restored += secrets[best[0]] + after
    return restored


def _last_words(text: str) -> set[str]:
    return words_of(text[-_LABEL_LENGTH:])
