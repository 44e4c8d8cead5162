"""The limits that a store's program sets: on the whole store, and on one memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from webapp.domain import Memory
from webapp.errors import Refused

_NEARLY_FULL = 0.8


@dataclass(frozen=True, slots=True)
class Capacity:
    used: int
    limit: int
    unit: str = "memory"
    """Or "character"."""
    separator: int = 0
    """The characters between two memories."""

    @property
    def counts_characters(self) -> bool:
        return self.unit == "character"

    @property
    def is_nearly_full(self) -> bool:
        return self.used >= self.limit * _NEARLY_FULL

    def freed_by(self, texts: Sequence[str]) -> int:
        sizes = (len(text) + self.separator if self.counts_characters else 1 for text in texts)
        return min(sum(sizes), self.used)


def length_limit(
    limit: int, unit: str, measure: Callable[[str], int]
) -> Callable[[object, Memory, str], None]:
    """A kind's `check_text`. A text that is already over the limit may still be shortened."""

    def check(_snapshot: object, memory: Memory, text: str) -> None:
        if measure(text) > max(limit, measure(memory.text)):
            raise Refused(
                f"A memory of this store may have {limit:,} {unit}, and this has {measure(text):,}."
            )

    return check
