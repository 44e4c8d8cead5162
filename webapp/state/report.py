"""What a report holds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from webapp.domain import Finding, Flag, Store

VANISHED, REMOVED = "vanished", "removed"
"""How a store has gone: by another program or a lost drive, or because the person stopped reading it."""


@dataclass(frozen=True)
class ListedFinding:
    """A finding as a report keeps it, with copies of both texts."""

    old: str
    new: str
    old_text: str
    new_text: str
    verdict: str
    score: float
    reason: str
    loses: str
    opinion: str
    is_new: bool
    resolution: str = ""
    """What became of a finding that was open in the previous report and no longer is."""
    stale: str = ""
    evidence: str = ""
    reader: str = ""
    correction: str = ""

    @classmethod
    def of(cls, f: Finding, is_new: bool) -> "ListedFinding":
        pair, judged = (f.old.id, f.new.id, f.old.text, f.new.text), (f.verdict, f.score, f.reason)
        return cls(
            *pair, *judged, f.loses, f.opinion, is_new, "", f.stale, f.evidence, f.reader, f.correction
        )

    @property
    def status(self) -> str:
        return "resolved" if self.resolution else "new" if self.is_new else "still open"


@dataclass(frozen=True)
class ListedFlag:
    """A flag as a report keeps it, with a copy of the text."""

    id: str
    text: str
    kind: str
    reason: str
    reader: str

    @classmethod
    def of(cls, flag: Flag) -> "ListedFlag":
        return cls(flag.memory.id, flag.memory.text, flag.kind, flag.reason, flag.reader)


@dataclass(frozen=True)
class StoreSummary:
    """One store's part of a report. It is saved as JSON, so a new field needs a default."""

    uid: str
    key: str
    kind: str
    name: str
    label: str
    path: str
    error: str | None = None
    tiers: dict[str, int] | None = None
    """None for a store that could not be read, which is not the same as an empty one."""
    experts: dict[str, dict[str, int]] = field(default_factory=dict)
    """How many memories each expert has in each tier."""
    previous: int | None = None
    """The last completed report that read this store."""
    open: int = 0
    new: int = 0
    resolutions: dict[str, int] = field(default_factory=dict)
    left_off: int = 0
    marked: int = 0
    faded: int = 0
    idle: int = 0
    flagged: int = 0
    """How many memories have a flag other than faded and idle."""
    flag_counts: dict[str, int] = field(default_factory=dict)
    """By kind, listed or not."""
    flags_left_off: int = 0
    nearly_full: dict[str, Any] | None = None
    """Set if near its cap: `used`, `limit`, `unit`, what the `stale` memories `frees`, and some `ids`."""
    orphans: list[str] = field(default_factory=list)
    returned: list[str] = field(default_factory=list)
    lapsed_protections: list[str] = field(default_factory=list)
    prunable_protections: list[str] = field(default_factory=list)
    vanished: int = 0
    vanished_ids: list[str] = field(default_factory=list)
    """The ids of the first hundred."""
    gone: str = ""
    """VANISHED or REMOVED, in the one report that says so."""
    is_back: bool = False
    """An earlier report named it as gone."""

    @classmethod
    def of(cls, store: Store) -> "StoreSummary":
        return cls(store.uid, store.key, store.kind, store.name, store.label, str(store.path))

    @property
    def still_open(self) -> int:
        return self.open - self.new

    @property
    def resolved(self) -> int:
        return sum(self.resolutions.values())

    @property
    def expert_totals(self) -> dict[str, int]:
        return {expert: sum(tiers.values()) for expert, tiers in self.experts.items()}

    @property
    def counts(self) -> dict[str, int]:
        """The columns of a report's table of stores."""
        tiers = {tier: (self.tiers or {}).get(tier, 0) for tier in ("superseded", "watch", "immune")}
        return tiers | {"marked": self.marked, "faded": self.faded, "idle": self.idle, "open": self.open}


@dataclass(frozen=True)
class Delivery:
    to: str
    """A folder, or a masked address."""
    error: str = ""


def folder_of(destination: str) -> Path | None:
    """None for an address."""
    return Path(destination) if Path(destination).is_absolute() else None


def is_within(scope: str, wider: str) -> bool:
    """Whether it is that scope, or that scope narrowed to one store."""
    return wider in (scope, scope.rpartition("\n")[0])


@dataclass(frozen=True)
class Report:
    id: int
    started_at: datetime
    finished_at: datetime | None
    via: str
    status: str
    """running, done, failed or interrupted."""
    detector: str
    note: str
    errors: list[str]
    missing_models: list[str]
    """The families of models that it needed and did not have."""
    stores: list[StoreSummary]
    second_opinion: str = ""
    deliveries: Sequence[Delivery] = ()
    trimmed: bool = False
    """Retention has removed its findings, and left its counts."""
    deep_inspection: str = ""
    """What the server read, and what it did not."""
    scope: str = ""
    """Where it looked for stores."""
    gone: Sequence[StoreSummary] = ()
    """The stores that have gone since they were last read. They are not among `stores`."""

    @property
    def readable(self) -> list[StoreSummary]:
        return [store for store in self.stores if not store.error]

    @property
    def has_counts(self) -> bool:
        return bool(self.readable or self.gone)

    @property
    def open(self) -> int:
        return sum(store.open for store in self.stores)

    @property
    def new(self) -> int:
        return sum(store.new for store in self.stores)

    @property
    def still_open(self) -> int:
        return self.open - self.new

    @property
    def resolutions(self) -> dict[str, int]:
        each = (Counter(store.resolutions) for store in (*self.stores, *self.gone))
        return dict(sum(each, Counter()).most_common())

    @property
    def resolved(self) -> int:
        return sum(self.resolutions.values())

    @property
    def totals(self) -> dict[str, int]:
        """By the status of a listed finding."""
        return {"new": self.new, "still open": self.still_open, "resolved": self.resolved}

    @property
    def undelivered(self) -> list[Delivery]:
        return [delivery for delivery in self.deliveries if delivery.error]

    @property
    def problems(self) -> list[str]:
        return self.errors + [store.error for store in self.stores if store.error]
