"""What all of governance works with: the settings, the stores, our own files and the clock."""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from webapp import display, files, stores
from webapp.domain import Mark, Memory, Store, digest, uid_parts, words_of
from webapp.errors import Problem, Refused, StateError
from webapp.settings import Settings, SettingsFile
from webapp.state import schemas
from webapp.state.baselines import Baselines
from webapp.state.claims import Claims
from webapp.state.decisions import Decisions
from webapp.state.deliveries import Deliveries
from webapp.state.edits import Edits
from webapp.state.erasure import Erasure
from webapp.state.findings import Findings
from webapp.state.flags import Flags
from webapp.state.journal import Action, Journal, State
from webapp.state.journal_marks import JournalMarks
from webapp.state.log import Event, Log
from webapp.state.news import News
from webapp.state.readings import Readings
from webapp.state.relocation import Relocation
from webapp.state.reports import Reports
from webapp.state.sightings import Sightings
from webapp.stores.base import Discovery, Snapshot
from webapp.text.tokens import fold

Value = TypeVar("Value")


class Busy(Problem):
    """Another process or thread holds the lock."""


class Memo:
    """Keeps one value for each name, until the version of what it came from changes."""

    def __init__(self) -> None:
        self._known: dict[Hashable, tuple[object, Any]] = {}
        self._last_used: dict[Hashable, float] = {}
        self._locks: dict[Hashable, threading.Lock] = defaultdict(threading.Lock)

    def get(self, name: Hashable, version: object, compute: Callable[[], Value]) -> Value:
        """A `version` of None means that it is unknown, so the value is computed again."""
        with self._locks[name]:
            self._last_used[name] = time.monotonic()
            known = self._known.get(name)
            if version is None or known is None or known[0] != version:
                known = self._known[name] = (version, compute())
            value: Value = known[1]
            return value

    def forget_if_idle(self, name: Hashable, seconds: float) -> None:
        if name in self._known and time.monotonic() - self._last_used[name] > seconds:
            self._known.pop(name, None)

    def clear(self) -> None:
        self._known.clear()


@dataclass
class Workspace:
    """It reads stores, and cannot write to them: only `actions.writers` can."""

    via: str
    """The front end, for the log and for marks."""
    state_dir: Path = field(default_factory=files.state_dir)
    settings_file: SettingsFile = field(default_factory=lambda: SettingsFile(files.settings_path()))
    data_dir: Path | None = None
    """Overrides the dataDir setting."""
    store_key: str | None = None
    """Narrows everything to one store."""
    is_demo: bool = False
    now: Callable[[], datetime] = lambda: datetime.now(UTC)

    def __post_init__(self) -> None:
        journal, reports = schemas.journal_file(self.state_dir), schemas.reports_file(self.state_dir)
        self.journal, self.decisions, self.log = Journal(journal), Decisions(journal), Log(journal)
        self.journal_marks, self.edits = JournalMarks(journal), Edits(journal)
        self.reports, self.findings, self.flags = Reports(reports), Findings(reports), Flags(reports)
        self.claims, self.readings = Claims(reports), Readings(reports)
        self.cache_file = schemas.cache_file(self.state_dir)
        self.baselines, self.news, self.deliveries = Baselines(reports), News(reports), Deliveries(reports)
        self.erasure = Erasure(journal, reports, self.cache_file)
        self.relocation = Relocation(journal, reports, self.cache_file)
        self.memo = Memo()

    def settings(self) -> Settings:
        settings = self.settings_file.load()
        if self.data_dir:
            settings = replace(settings, data_dir=str(self.data_dir))
        if self.is_demo:
            return replace(settings, cli_path="", added=(), hosts_dir=self.state_dir / "stores")
        return settings

    def discover(self) -> Discovery:
        found = stores.discover(self.settings())
        if self.store_key is None:
            return found
        typed = self.store_key
        named = [s for s in found.stores if typed == s.key or stores.KINDS[s.kind].is_alias(typed, s)]
        named = named or [store for store in found.stores if store.label == typed]
        named = named or [store for store in found.stores if fold(typed) in map(fold, stores.names_of(store))]
        if len(named) > 1:
            keys = display.some([store.key for store in named], most=20)
            raise Problem(f"“{typed}” fits {len(named)} stores. Give one of their keys: {keys}.")
        if not named:
            known = display.some([store.key for store in found.stores], most=20) or "none"
            raise Problem(
                " ".join(
                    [
                        *found.errors,
                        f"There is no store “{typed}”. Stores found: {known}. Any other must be added first.",
                    ]
                )
            )
        return Discovery(named, (), found.places)

    def narrowed(self, store_key: str | None) -> "Workspace":
        """For a store that an agent names. The person's own --store is a limit that it cannot widen."""
        if not store_key or not store_key.strip():
            return self
        narrower = replace(self, store_key=store_key.strip())
        if self.store_key and narrower.discover().stores != self.discover().stores:
            raise Refused(f"Only the store {self.discover().stores[0].key} is open to you.")
        return narrower

    def narrowed_uids(self) -> list[str] | None:
        """The stores that --store or --data-dir leaves in view. None without them, when all records count."""
        return [store.uid for store in self.discover().stores] if self.store_key or self.data_dir else None

    def scope(self) -> str:
        """Tells apart the schedules and reports of different data dirs."""
        return "\n".join([*self.discover().places, self.store_key or ""]).strip()

    def store(self, uid: str) -> Store:
        for store in self.discover().stores:
            if store.uid == uid:
                return store
        raise Problem(f"The store {stores.whereabouts(uid)} is not among the stores found.")

    def store_anywhere(self, uid: str) -> Store:
        """Like `store`, but it also finds one that the settings no longer point at."""
        with suppress(Problem):
            return self.store(uid)
        kind, name, place = uid_parts(uid)
        for path in filter(os.path.exists, stores.KINDS[kind].paths(place, name)):
            return Store(kind, name, name, path, place, name, self.settings().owners)
        raise Problem(f"The store {stores.whereabouts(uid)} is no longer there.")

    def read(self, store: Store) -> Snapshot:
        """The store, with the dates and marks that our journal keeps for it."""
        # Read the marks first. A mark that a restore adds after we read the store would look abandoned.
        marks = [] if stores.KINDS[store.kind].keeps_retirements else self.journal_marks.all(store.uid)
        snapshot = self.read_store_only(store)
        return self.memo.get(("read", store), (snapshot, marks), lambda: self._merge(store, snapshot, marks))

    def read_store_only(self, store: Store) -> Snapshot:
        """Opens the store only if it has changed, since even a reader can briefly lock the agent out."""
        reader = stores.KINDS[store.kind].reader(store)
        fingerprint = reader.fingerprint()
        return self.memo.get(("snapshot", store.uid), fingerprint and (fingerprint, store), reader.read)

    def _merge(self, store: Store, snapshot: Snapshot, marks: list[Mark]) -> Snapshot:
        live, reuses_ids = snapshot.memories, stores.KINDS[store.kind].reuses_ids
        # Where ids are reused, a new text can keep the date of the one that it overwrote.
        undated = [memory for memory in live.values() if memory.created_at is None or reuses_ids]
        dated = {m.id: m for m in Sightings(self.journal.file).date(store.uid, undated, self.now())}
        for entry in self.journal.of_store(store.uid, Action.CORRECT):
            memory = dated.get(entry.successor_id) or live.get(entry.successor_id)
            if memory and digest(memory.text) == entry.successor_digest and entry.state is not State.RESTORED:
                # Once the old text is erased, no word is known to be new.
                kept_words = frozenset(words_of(memory.text) & words_of(entry.text or memory.text))
                dated[memory.id] = replace(memory, corrected_at=entry.at, older_words=kept_words)
        self._follow_protections(store, live)
        # Forget the mark on a deleted memory, or it would apply again if the agent restated that text.
        abandoned = [
            mark for mark in marks if mark.old not in live and (mark.new in live or mark.is_retirement)
        ]
        self.journal_marks.change(store.uid, remove=abandoned)
        by_old = {old: list(own) for old, own in snapshot.marks.items()}
        for mark in marks:
            by_old.setdefault(mark.old, []).append(mark)
        return replace(snapshot, memories={**live, **dated}, marks=by_old)

    def _follow_protections(self, store: Store, live: Mapping[str, Memory]) -> None:
        """A protection stays with its words when the agent rewords their heading or moves them (rule 4)."""
        if not (text_key := stores.KINDS[store.kind].text_key):
            return
        protected = self.decisions.protected(store.uid)
        lapsed = protected - live.keys()
        # A correction that is under way carries its own protection.
        for gone in sorted(
            lapsed and lapsed - {i for e in self.journal.unsettled() for i in (e.memory_id, e.successor_id)}
        ):
            for heir in (i for i in live if text_key(i) == text_key(gone) and i not in protected):
                self.decisions.set_protected(True, self.event("protect", store, heir, note="carried over"))
                self.decisions.set_protected(False, self.event("unprotect", store, gone, note="carried over"))

    def notices(self) -> list[str]:
        return self.journal.file.notices() + self.reports.file.notices()

    def event(self, action: str, store: Store, memory_id: str, other_id: str = "", note: str = "") -> Event:
        return Event(self.now(), self.via, action, store.uid, store.key, memory_id, other_id, note)

    @contextmanager
    def lock(self, name: str, wait_seconds: float) -> Iterator[None]:
        """Held across processes and threads, and released by the system if we die."""
        lock = FileLock(self.state_dir / f"{name}.lock", mode=0o600)
        try:
            files.make_private_dir(self.state_dir)
            lock.acquire(timeout=wait_seconds)
        except Timeout:
            raise Busy(f"Another {name} is still under way. Try again in a moment.") from None
        except OSError as error:
            raise StateError(f"{self.state_dir} cannot be used: {error.strerror}.") from error
        try:
            yield
        finally:
            lock.release()
