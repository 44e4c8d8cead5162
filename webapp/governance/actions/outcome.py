"""What an action on several memories did. One refusal never stops the rest."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from webapp.domain import Mark, Refusal, Store
from webapp.errors import Problem
from webapp.outbound import change_requests


def new_batch(now: datetime) -> str:
    return f"{now:%Y%m%d}-{secrets.token_hex(4)}"


@dataclass
class Outcome:
    done: list[str] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    batch: str | None = None
    notes: list[str] = field(default_factory=list)
    """Anything else that the person should be told."""
    unmarked: list[Mark] = field(default_factory=list)
    """The marks that a restore removed."""
    requests: list[change_requests.Request] = field(default_factory=list)
    """The confirmed changes to stores that we never write. They are not `done`."""
    is_interrupted: bool = False

    @property
    def requested(self) -> list[str]:
        return [request.memory.id for request in self.requests]

    @property
    def messages(self) -> dict[Store, str]:
        """What the person pastes to each store's agent."""
        return change_requests.messages(self.requests)

    @contextmanager
    def attempt(self, memory_id: str) -> Iterator[None]:
        """Records a problem in the block as a refusal of this memory."""
        try:
            yield
        except Problem as problem:
            self.refused.append(Refusal(memory_id, str(problem)))

    @contextmanager
    def until_interrupted(self) -> Iterator[None]:
        """Ctrl-C ends the block, and the person still hears what was done."""
        try:
            yield
        except KeyboardInterrupt:
            self.is_interrupted = True

    def refuse(self, memory_ids: Iterable[str], reason: object) -> None:
        self.refused += [Refusal(memory_id, str(reason)) for memory_id in memory_ids]

    def add(self, later: "Outcome") -> None:
        self.done += later.done
        self.refused += later.refused
        self.notes += later.notes
        self.unmarked += later.unmarked
        self.requests += later.requests

    def after(self, earlier: "Outcome") -> "Outcome":
        whole = Outcome(batch=self.batch, is_interrupted=self.is_interrupted)
        whole.add(earlier)
        whole.add(self)
        return whole
