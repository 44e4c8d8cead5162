"""The labelled stores, and which of them may be used for what."""

import json
import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path

from webapp.domain import Memory

FOLDER = Path(__file__).parent / "stores"
LABELS = ("superseded", "partial", "duplicate", "conflict")

# The weights in webapp/detect/verdict.py were fitted on these. No network is trained on them.
TUNING = (
    "en-dense-flatmates",
    "en-diary-budget",
    "en-diary-patent",
    "en-hard-streaming-operator",
    "en-musician",
    "en-platform-engineer",
    "en-property-manager",
    "ru-hard-relocated-teacher",
    "ru-shop-owner",
    "zh-hard-game-server-developer",
    "zh-teacher",
)
# Neither a network nor a weight is fitted on these.
VALIDATION = (
    "en-conference-organiser",
    "en-dense-siblings",
    "en-diary-booking-app",
    "en-diary-thesis",
    "en-hard-library-maintainer",
    "en-mobile-developer",
    "en-nurse",
    "ru-data-analyst",
    "ru-hard-mobile-dev",
    "ru-photographer",
    "zh-backend-developer",
    "zh-hard-sysadmin",
    "zh-young-parent",
)


@dataclass(frozen=True)
class LabelledStore:
    name: str
    texts: list[str]
    labels: dict[tuple[int, int], str]
    """By the positions of (old, new)."""
    is_drills: bool = False

    @property
    def language(self) -> str:
        return self.name[:2]

    @cached_property
    def memories(self) -> list[Memory]:
        start = datetime(2026, 1, 1, tzinfo=UTC)
        return [Memory(str(at), text, start + timedelta(days=at)) for at, text in enumerate(self.texts)]

    @cached_property
    def _chains(self) -> list[int]:
        chain = list(range(len(self.texts)))
        for old, new in self.labels:
            merged, kept = chain[new], chain[old]
            chain = [kept if member == merged else member for member in chain]
        return chain

    def related(self, old: int, new: int) -> bool:
        """Whether labels link the two, directly or not. An indirect pair is neither right nor wrong."""
        return self._chains[old] == self._chains[new]


def _rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


def read(path: Path) -> LabelledStore:
    rows = _rows(path)
    position = {row["id"]: at for at, row in enumerate(rows)}
    labels = {
        (position[old], position[row["id"]]): label
        for row in rows
        for label in LABELS
        for old in row.get(label, ())
    }
    return LabelledStore(path.stem, [row["text"] for row in rows], labels)


def split_of(name: str) -> str:
    return "tuning" if name in TUNING else "validation" if name in VALIDATION else "training"


def load(split: str) -> list[LabelledStore]:
    return [read(path) for path in sorted(FOLDER.glob("*.jsonl")) if split_of(path.stem) == split]


def drills(language: str) -> list[tuple[str, str, str]]:
    """As (old, new, label)."""
    paths = sorted((FOLDER.parent / "drills").glob(f"{language}-*.jsonl"))
    return [
        (row["old"], new, label)
        for path in paths
        for row in _rows(path)
        for label in (*LABELS, "compatible")
        for new in row.get(label, ())
    ]


def drills_as_stores(language: str, rng: random.Random) -> list[LabelledStore]:
    """Sixteen drills to a store, each with one successor and one look-alike."""
    groups: dict[str, dict[bool, list[str]]] = {}
    for old, new, label in drills(language):
        groups.setdefault(old, {True: [], False: []})[label != "compatible"].append(new)
    olds = [old for old in rng.sample(sorted(groups), len(groups)) if all(groups[old].values())]
    stores = []
    for start in range(0, len(olds), 16):
        texts = [t for old in olds[start : start + 16] for t in (old, *map(rng.choice, groups[old].values()))]
        labels = {(at, at + 1): "superseded" for at in range(0, len(texts), 3)}
        stores.append(LabelledStore(f"{language}-drills", texts, labels, is_drills=True))
    return stores


def swaps(language: str) -> list[dict]:
    return _rows(FOLDER.parent / "swaps" / f"{language}.jsonl")
