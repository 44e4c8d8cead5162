"""The limits that a store's program sets: on the whole store, and on one memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from webapp.domain import Memory
from webapp.errors import Refused

TEXT_UNITS = ("character", "byte")
_NEARLY_FULL = 0.8


def size_in_bytes(text: str) -> int:
    return len(text.encode())


@dataclass(frozen=True, slots=True)
class Capacity:
    used: int
    limit: int
    unit: str = "memory"
    """Or "line", "character" or "byte"."""
    separator: int = 0
    """The characters or bytes between two memories."""

    @property
    def measures_text(self) -> bool:
        return self.unit in TEXT_UNITS

    @property
    def is_nearly_full(self) -> bool:
        return self.used >= self.limit * _NEARLY_FULL

    def freed_by(self, texts: Sequence[str]) -> int:
        measure = size_in_bytes if self.unit == "byte" else len
        sizes = (measure(text) + self.separator if self.measures_text else 1 for text in texts)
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
