"""The product's main types: stores, memories, findings and marks. There is no I/O here."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from webapp.decay.decisions import digest as digest

Span = tuple[int, int]
PERSON = "you"
EXPERTS = ("identity", "knowledge", "projects", "preferences")
FLAG_KINDS = ("secret", "expired", "status", "dead-path", "unloaded", "junk")
"""The most urgent first."""
UNDATED = datetime.min.replace(tzinfo=UTC)
"""Sorts before every date."""
DISPUTED_SCORE = 0.05
"""The score of a finding that a model has called wrong. The detector gives none so low."""


def storable(text: str) -> str:
    """Replaces lone surrogates, which JSON and command lines can hold but pages and databases cannot."""
    return text.encode("utf-8", "replace").decode()


def words_of(text: str) -> set[str]:
    """Chinese has no spaces, so each of its characters counts as a word."""
    return set(re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", text.casefold()))


def without_heading(heading: str, text: str) -> str:
    return text.removeprefix(f"{heading}:").lstrip() if heading else text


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
        """The store's id in our own files. It stays the same if its tool moves it within `data_dir`."""
        return f"{self.kind}:{self.local_name}@{self.data_dir}"


def uid_parts(uid: str) -> tuple[str, str, Path]:
    """A store's kind, local name and data dir. An agent's id may hold an @, but no path separator."""
    kind, _, rest = uid.partition(":")
    head = re.split(r"[/\\]", rest, maxsplit=1)[0]
    name = head.rpartition("@")[0] or rest.partition("@")[0]
    return kind, name, Path(rest[len(name) + 1 :])


class Certainty(StrEnum):
    """How well a store's record fixes a date. The value is what a sentence says before the date."""

    EXACT = "on"
    ESTIMATE = "about"
    AT_LATEST = "on or before"


@dataclass(frozen=True, slots=True)
class Decay:
    """Strength that was `peak` at `anchor` and halves every `half_life_days`."""

    peak: float
    anchor: datetime
    half_life_days: float
    is_capped: bool = False
    """Whether strength is limited to `peak` at times before the anchor."""
    unchanged_since: datetime | None = None
    """Set if nothing but time has changed the strength since this moment, which is before the anchor."""
    is_past_estimated: bool = False
    """Whether `peak` depends on things that may have changed since the anchor, at times not recorded."""

    @property
    def start(self) -> datetime:
        """The record does not tell what the strength was before this."""
        return self.unchanged_since or self.anchor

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
    """Whether its own record holds a protection. Other protections are in the journal."""
    first_seen: datetime | None = None
    """When we first read it, if its store has no date for this text."""
    older_words: frozenset[str] = frozenset()
    """If it may be an edited memory: the words that were there before the edit, and so are not new."""
    corrected_at: datetime | None = None
    scope: str = ""
    """Where it applies, if not everywhere: a git branch, for example."""
    file: str = ""
    """Its file, relative to the store, where a store has several."""
    heading: str = ""
    """The headings or the entity that it stands under. `text` opens with this, and no write changes it."""
    summaries: tuple[tuple[str, str], ...] = ()
    """The lines in which its store repeats it, by name, such as its index line."""
    takes_summaries: bool = False
    """Whether a purge of it removes those too."""
    begun_at: datetime | None = None
    """Set if `created_at` is the time of a rewrite: the first version's date. It may keep those words."""
    position: int | None = None
    """Set if it is about the entity in `heading`: its place in that entity's list, which grows at the end."""
    is_unused: bool = False
    """Whether its store shows that it was never used. `last_used_at` is then its creation."""
    use_certainty: Certainty | None = Certainty.EXACT
    """Of `last_used_at`. None if it was used at some unknown time after that."""

    @property
    def body(self) -> str:
        return without_heading(self.heading, self.text)

    @property
    def purged_summaries(self) -> tuple[tuple[str, str], ...]:
        return self.summaries if self.takes_summaries else ()

    @property
    def audience(self) -> tuple[str, str]:
        """Only memories with the same audience can outdate each other."""
        return self.peer, self.scope

    def strength(self, now: datetime) -> float | None:
        return self.decay.at(now) if self.decay else None

    @property
    def age(self) -> tuple[datetime, datetime, int]:
        """Sorts the oldest first, with undated memories before all others."""
        return self.created_at or UNDATED, self.first_seen or UNDATED, self.position or 0

    def as_last_written(self) -> "Memory":
        """Dated by its correction, if it has one. By its first date, older memories would outdate that."""
        if self.corrected_at is None:
            return self
        is_dated = self.created_at is not None
        return replace(
            self,
            created_at=self.corrected_at if is_dated else None,
            first_seen=None if is_dated else self.corrected_at,
            begun_at=None,
        )

    def is_of_another_entity(self, other: "Memory") -> bool:
        return self.position is not None and self.heading != other.heading

    def is_older_than(self, other: "Memory") -> bool:
        """A creation date is never compared with a first sighting, which may be much later than creation."""
        if self.is_of_another_entity(other):
            return False
        if not (self.position is None or other.position is None or self.corrected_at or other.corrected_at):
            # The two disagree after an edit in place, or when a text was deleted and said again.
            return self.position < other.position and self.age < other.age
        pairs = (self.created_at, other.begun_at or other.created_at), (self.first_seen, other.first_seen)
        return any(ours and theirs and ours < theirs for ours, theirs in pairs)


@dataclass(frozen=True, slots=True)
class Mark:
    """The recorded decision that memory `old` is superseded by `new`. A retirement has one id as both."""

    old: str
    new: str
    by: str
    reason: str = ""
    at: datetime | None = None
    texts_digest: str = ""
    """A digest of both texts when the mark was made. Other tools' marks have none."""
    loses: str = ""
    """What a purge would lose, if the finding was partial."""
    is_by_person: bool = False

    @property
    def is_retirement(self) -> bool:
        """Only a person retires. Another tool's link from a memory to itself is no mark."""
        return self.old == self.new and self.is_by_person and bool(self.texts_digest)

    def fields(self) -> dict[str, str]:
        """The stored form. It has no `old`, since it is saved with that memory."""
        at = self.at.isoformat(timespec="microseconds") if self.at else ""
        names = {"new": self.new, "by": self.by, "reason": self.reason}
        return names | {"texts": self.texts_digest, "loses": self.loses, "at": at}

    @classmethod
    def from_fields(cls, old: str, saved: Mapping[str, object]) -> "Mark":
        def text(name: str) -> str:
            value = saved.get(name)
            return storable(value) if isinstance(value, str) else ""

        try:
            at = datetime.fromisoformat(text("at")).astimezone(UTC)
        except (ValueError, OverflowError):
            at = None
        by = text("by") or "another tool"
        # Without a digest, the mark would apply to any later memory that takes the id. "none" fits no text.
        texts = text("texts") or "none"
        return cls(old, text("new"), by, text("reason"), at, texts, text("loses"), names_the_person(by))

    def as_edge(self) -> "Edge":
        return Edge(self.new, self.old, json.dumps(self.fields()), marks=self.old)

    @classmethod
    def from_edge(cls, edge: "Edge") -> "Mark":
        return cls.from_fields(edge.target, json.loads(edge.data) | {"new": edge.source})


def names_the_person(by: str) -> bool:
    """Decodes a stored mark's author, which we write as "you (front end)" when the person made it."""
    return by.partition(" (")[0] == PERSON


@dataclass(frozen=True, slots=True)
class Finding:
    """The claim, by the detector or by a model, that `new` outdates or repeats `old`."""

    old: Memory
    new: Memory
    verdict: Verdict
    score: float
    reason: str
    old_spans: tuple[Span, ...] = ()
    new_spans: tuple[Span, ...] = ()
    loses: str = ""
    opinion: str = ""
    """What a model said of it, with the model's name."""
    stale: str = ""
    """The outdated phrase, exactly as the old text has it."""
    evidence: str = ""
    """The phrase of the new text that shows it."""
    reader: str = ""
    """Who reported it in a deep inspection. Empty if only the detector found it."""
    correction: str = ""
    """The reader's proposal for the whole of the old text."""
    is_paraphrase: bool = False
    """The reader calls it a duplicate, and the words do not prove that."""

    @property
    def label(self) -> str:
        """The verdict, or a plainer word for a conflict in which nothing disagrees."""
        return (
            "disputed" if self.is_disputed else "possible duplicate" if self.is_paraphrase else self.verdict
        )

    @property
    def is_disputed(self) -> bool:
        return self.score <= DISPUTED_SCORE

    @property
    def texts_digest(self) -> str:
        return digest(self.old.text, self.new.text)


@dataclass(frozen=True, slots=True)
class Flag:
    """A reason to look at one memory, which has no successor. It never marks, and changes no tier."""

    memory: Memory
    kind: str
    reason: str
    reader: str = ""
    """Who reported it in a deep inspection. Empty if our own rules found it."""
    correction: str = ""
    spans: tuple[Span, ...] = ()
    """The flagged words. Empty if the flag is about the whole memory."""
    since: datetime | None = None
    """When a status was written, or when a date passes."""

    @property
    def key(self) -> str:
        """The key under which "keep" is remembered."""
        return digest(self.kind, self.memory.text)

    def due_at(self, max_age_days: float) -> float:
        """The Unix time from which it is shown."""
        waits_days = max_age_days if self.kind == "status" else 0
        return self.since.timestamp() + waits_days * 86_400 if self.since else -math.inf

    def is_due(self, now: datetime, max_age_days: float) -> bool:
        return self.due_at(max_age_days) < now.timestamp()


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
    """`data` without the mark, if the mark was added to an ordinary edge."""


@dataclass(frozen=True, slots=True)
class Capture:
    """All that is needed to put a memory back."""

    id: str
    text: str
    record: str
    edges: tuple[Edge, ...] = ()
    """The marks on it, and those that name it as successor. Other edges are in `record`."""


@dataclass(frozen=True, slots=True)
class Returning:
    """A purged memory on its way back into its store."""

    capture: Capture
    as_id: str
    purged_at: datetime


@dataclass(frozen=True, slots=True)
class Forgotten:
    """A memory that the agent dropped by itself, and that can be restored from the store's archive."""

    key: str
    memory_id: str
    text: str
    at: datetime
    why: str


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
