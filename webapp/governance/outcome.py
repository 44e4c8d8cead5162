"""What an action on several memories did. One refusal never stops the rest."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from webapp.errors import Problem
from webapp.model import Refusal


@dataclass
class Outcome:
    done: list[str] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    batch: str | None = None

    @contextmanager
    def attempt(self, memory_id: str) -> Iterator[None]:
        """Records a problem in the block as a refusal of this memory."""
        try:
            yield
        except Problem as problem:
            self.refused.append(Refusal(memory_id, str(problem)))

    def besides(self, earlier: "Outcome") -> "Outcome":
        return Outcome(earlier.done + self.done, earlier.refused + self.refused, self.batch)
