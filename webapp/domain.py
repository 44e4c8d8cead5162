"""The product's words as data. No I/O."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from webapp.decay.decisions import digest as digest

Span = tuple[int, int]
EXPERTS = ("identity", "knowledge", "projects", "preferences")
UNDATED = datetime.min.replace(tzinfo=UTC)
"""Sorts before every date."""


def storable(text: str) -> str:
    """JSON and command lines can hold half a surrogate pair, which no page or database can."""
    return text.encode("utf-8", "replace").decode()


def words_of(text: str) -> set[str]:
    """Chinese has no spaces, so each of its characters counts as a word."""
    return set(re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", text.casefold()))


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
    """The name within `data_dir`. `name` adds the workspace or profile, where there is one."""
    owner_ids: tuple[str, ...] = ()
    """The peers whose memories count as the owner's."""

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.name}"

    @property
    def uid(self) -> str:
        """How our records know the store. Unlike its path, this survives Mnemon moving a flat store."""
        return f"{self.kind}:{self.local_name}@{self.data_dir}"


def uid_parts(uid: str) -> tuple[str, str, Path]:
    """A store's kind, local name and data dir. An agent's id may hold an @, but no path separator."""
    kind, _, rest = uid.partition(":")
    head = re.split(r"[/\\]", rest, maxsplit=1)[0]
    name = head.rpartition("@")[0] or rest.partition("@")[0]
    return kind, name, Path(rest[len(name) + 1 :])


@dataclass(frozen=True, slots=True)
class Decay:
    """Strength that was `peak` at `anchor` and halves every `half_life_days`."""

    peak: float
    anchor: datetime
    half_life_days: float
    is_capped: bool = False
    """Whether it stays at `peak` before the anchor. Mnemon's goes on rising."""

    @property
    def most_doublings(self) -> float:
        return 0 if self.is_capped else 500  # An anchor centuries ahead would overflow a float.

    def at(self, moment: datetime) -> float:
        doublings = (self.anchor - moment).total_seconds() / 86_400 / self.half_life_days
        return float(self.peak * 2 ** min(doublings, self.most_doublings))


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
    is_protected: bool = False
    """By a protection that rides in its record."""
    first_seen: datetime | None = None
    """When we first read it, if its store has no date for this text."""
    older_words: frozenset[str] = frozenset()
    """Those that it shares with memories which went as it came. An edit may have left them alone."""

    def strength(self, now: datetime) -> float | None:
        return self.decay.at(now) if self.decay else None

    @property
    def age(self) -> tuple[datetime, datetime]:
        """Sorts the oldest first, with undated memories before all others."""
        return self.created_at or UNDATED, self.first_seen or UNDATED

    def is_older_than(self, other: "Memory") -> bool:
        """Only like is compared with like: a first sighting says nothing against a date of creation."""
        pairs = (self.created_at, other.created_at), (self.first_seen, other.first_seen)
        return any(ours and theirs and ours < theirs for ours, theirs in pairs)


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

    def fields(self) -> dict[str, str]:
        """As it is saved outside Mnemon, where its place says which memory it is on."""
        at = self.at.isoformat(timespec="microseconds") if self.at else ""
        return {name: getattr(self, name) for name in ("new", "by", "reason", "texts", "loses")} | {"at": at}

    @classmethod
    def from_fields(cls, old: str, saved: Mapping[str, object]) -> "Mark":
        def text(name: str) -> str:
            value = saved.get(name)
            return storable(value) if isinstance(value, str) else ""

        try:
            at = datetime.fromisoformat(text("at")).astimezone(UTC)
        except (ValueError, OverflowError):
            at = None
        # With no digest it would hold for whichever memory takes the id next.
        texts = text("texts") or "none"
        return cls(old, text("new"), text("by") or "another tool", text("reason"), at, texts, text("loses"))

    def as_edge(self) -> "Edge":
        return Edge(self.new, self.old, json.dumps(self.fields()), marks=self.old)

    @classmethod
    def from_edge(cls, edge: "Edge") -> "Mark":
        return cls.from_fields(edge.target, json.loads(edge.data) | {"new": edge.source})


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
    opinion: str = ""
    """A second opinion, with the name of the model that gave it."""
    stale: str = ""
    """The outdated phrase, exactly as the old text has it."""
    evidence: str = ""
    """The phrase of the new text that shows it."""

    @property
    def texts(self) -> str:
        return digest(self.old.text, self.new.text)


def dismissal_key(one: str, other: str) -> str:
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
    """Its marks, and those that it made. Other edges are in `record`."""


@dataclass(frozen=True, slots=True)
class Returning:
    """A purged memory on its way back into its store."""

    capture: Capture
    as_id: str
    purged_at: datetime


@dataclass(frozen=True, slots=True)
class Forgotten:
    """A memory that the agent dropped in its own turn, and that waits in the store's archive."""

    key: str
    memory_id: str
    text: str
    at: datetime
    why: str


@dataclass(frozen=True, slots=True)
class Capacity:
    """A store's size limit, in characters."""

    used: int
    limit: int
    separator: int

    def freed_by(self, texts: Sequence[str]) -> int:
        return min(sum(len(text) + self.separator for text in texts), self.used)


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
