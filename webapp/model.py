"""The product's words as data. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from webapp.decay.decisions import digest as digest

Span = tuple[int, int]
EXPERTS = ("identity", "knowledge", "projects", "preferences")


class Verdict(StrEnum):
    SUPERSEDED = "superseded"
    DUPLICATE = "duplicate"
    PARTIAL = "partial"
    CONFLICT = "conflict"

    @property
    def suggested(self) -> bool:
        """Whether the new memory leaves nothing of the old one worth keeping."""
        return self in (Verdict.SUPERSEDED, Verdict.DUPLICATE)


class Tier(StrEnum):
    IMMUNE = "immune"
    SUPERSEDED = "superseded"
    WATCH = "watch"


@dataclass(frozen=True, slots=True)
class Store:
    kind: str
    name: str
    label: str
    path: Path
    data_dir: Path
    local_name: str
    """The name within `data_dir`. `name` adds the workspace, where there is one."""

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.name}"

    @property
    def uid(self) -> str:
        """How our records know the store. Unlike its path, this survives Mnemon moving a flat store."""
        return f"{self.kind}:{self.local_name}@{self.data_dir}"


@dataclass(frozen=True, slots=True)
class Decay:
    """Strength that was `peak` at `anchor` and halves every `half_life_days`."""

    peak: float
    anchor: datetime
    half_life_days: float

    def at(self, moment: datetime) -> float:
        halvings = (moment - self.anchor).total_seconds() / 86_400 / self.half_life_days
        # An anchor centuries ahead would overflow a float.
        return float(self.peak * 0.5 ** max(halvings, -500))


@dataclass(frozen=True, slots=True)
class Memory:
    id: str
    text: str
    created_at: datetime | None = None
    last_used_at: datetime | None = None
    decay: Decay | None = None
    immunity: str = ""
    """Why the store's own rules make it immune, if they do."""
    details: tuple[tuple[str, object], ...] = ()
    peer: str = ""
    """Whose memory it is, where one store serves several people."""
    expert: str | None = None
    """Set only where the store itself has experts."""

    def strength(self, now: datetime) -> float | None:
        return self.decay.at(now) if self.decay else None


@dataclass(frozen=True, slots=True)
class Mark:
    old: str
    new: str
    by: str
    reason: str = ""
    at: datetime | None = None
    texts: str = ""
    """Digest of both texts when it was made. Other tools' marks have none."""
    loses: str = ""
    """On a partial finding: what a purge would lose."""


@dataclass(frozen=True, slots=True)
class Finding:
    old: Memory
    new: Memory
    verdict: Verdict
    score: float
    reason: str
    old_spans: tuple[Span, ...] = ()
    new_spans: tuple[Span, ...] = ()
    loses: str = ""

    @property
    def texts(self) -> str:
        return digest(self.old.text, self.new.text)


def dismissal(one: str, other: str) -> str:
    """The key under which "keep both" is remembered, whichever text came first."""
    return digest(*sorted((one, other)))


@dataclass(frozen=True, slots=True)
class Edge:
    """A store's link between two memories. Only that kind of store understands `data`."""

    source: str
    target: str
    data: str
    marks: str | None = None
    """The id that this edge marks as superseded, if it is a mark."""
    unmarked: str | None = None
    """`data` without the mark, if an ordinary edge lies under it."""


@dataclass(frozen=True, slots=True)
class Capture:
    """All that is needed to put a memory back."""

    id: str
    text: str
    record: str
    edges: tuple[Edge, ...] = ()


@dataclass(frozen=True, slots=True)
class Refusal:
    id: str
    reason: str


class StoreView(Protocol):
    """What the safety rules look at: a snapshot, or the store itself under its write lock."""

    def memory(self, memory_id: str) -> Memory | None:
        """The memory, if it is live."""

    def marks_on(self, old_id: str) -> Sequence[Mark]:
        """Recorded marks, lapsed ones included."""
