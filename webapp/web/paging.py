"""One page of a long list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from flask import request

Item = TypeVar("Item")


@dataclass(frozen=True)
class Page:
    total: int
    size: int
    argument: str = "page"
    """Its name in the address. Two lists on one page need different ones."""

    @property
    def last(self) -> int:
        return max(-(-self.total // self.size), 1)

    @property
    def number(self) -> int:
        """A list shrinks as it is worked through, so a page beyond its end means the last."""
        return min(max(request.args.get(self.argument, 1, type=int), 1), self.last)

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    def of(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[self.offset : self.offset + self.size]
