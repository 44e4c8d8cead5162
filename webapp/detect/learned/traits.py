"""What the words of two passages say about them as a pair, as numbers for the screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import log

from webapp.detect.basic.alignment import topical
from webapp.detect.basic.lexicon import Role
from webapp.detect.basic.statement import Kind, Statement
from webapp.detect.shortlist import Rows
from webapp.text.network import Floats
from webapp.text.tokens import tokens

FEATURES = 19
_BLOCK = 20_000
_CUES = (Role.CHANGE, Role.END, Role.MAYBE, Role.EVENT, Role.ADDITION, Role.HISTORY)


@dataclass(frozen=True, slots=True)
class _Traits:
    """In tuples, as sets would take four times the memory."""

    stems: tuple[str, ...]
    topic: tuple[str, ...]
    names: tuple[str, ...]
    values: tuple[str, ...]
    cues: tuple[bool, ...]

    @classmethod
    def of(cls, text: str) -> "_Traits":
        statement = Statement(text, words := tokens(text))
        terms = statement.terms
        return cls(
            stems=tuple(token.stem for token in words if token.stem[-1:].isalnum()),
            topic=tuple({term.stem for term in topical(terms)}),
            names=tuple({term.stem for term in terms if term.kind is Kind.NAME}),
            values=tuple({term.stem for term in terms if term.kind.is_value}),
            cues=tuple(statement.has(role) for role in _CUES),
        )


def _in_common(old: tuple[str, ...], new: tuple[str, ...]) -> int:
    return len(set(old).intersection(new)) if old and new else 0


def _same_start(old: tuple[str, ...], new: tuple[str, ...]) -> int:
    count = 0
    for one, other in zip(old, new, strict=False):
        if one != other:
            break
        count += 1
    return count


def _features(old: _Traits, new: _Traits) -> tuple[float, ...]:
    topic, names = _in_common(old.topic, new.topic), _in_common(old.names, new.names)
    values = _in_common(old.values, new.values)
    return (
        topic / (len(old.topic) or 1),
        topic / (len(new.topic) or 1),
        values < min(len(old.values), len(new.values)),
        names < min(len(old.names), len(new.names)),
        values > 0,
        names > 0,
        bool(old.values) != bool(new.values),
        _same_start(old.stems, new.stems) / (min(len(old.stems), len(new.stems)) or 1),
        log(1 + len(old.stems)),
        log(1 + len(new.stems)),
        *new.cues,
        old.cues[0],
        *old.cues[2:4],
    )


def compare(texts: Sequence[str], pairs: Rows, out: Floats) -> None:
    """Fills a row of `out` for each pair of positions in `texts`."""
    traits = cache(lambda row: _Traits.of(texts[row]))
    for start in range(0, len(pairs), _BLOCK):
        block = slice(start, start + _BLOCK)
        out[block] = [_features(traits(old), traits(new)) for old, new in pairs[block].tolist()]
