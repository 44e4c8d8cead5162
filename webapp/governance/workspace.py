"""What every action needs: the settings, the stores, our state and the clock."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from webapp import files, stores
from webapp.domain import Store, uid_parts
from webapp.errors import Problem, StateError
from webapp.governance.memo import Memo
from webapp.settings import Settings, SettingsFile
from webapp.state import schemas
from webapp.state.decisions import Decisions
from webapp.state.findings import Findings
from webapp.state.journal import Journal
from webapp.state.journal_marks import JournalMarks
from webapp.state.log import Event, Log
from webapp.state.reports import Reports
from webapp.state.sightings import Sightings
from webapp.stores.base import Discovery, Snapshot


class Busy(Problem):
    """Another process or thread holds the lock."""


def _starts_its_agent_id(typed: str, store: Store) -> bool:
    start = typed.removeprefix("context-decay:")
    return store.kind == "context-decay" and len(start) >= 8 and store.name.startswith(start)


@dataclass
class Workspace:
    """Reads stores and cannot write to them: that takes `governance.writing`."""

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
        self.journal_marks = JournalMarks(journal)
        self.reports, self.findings = Reports(reports), Findings(reports)
        self.cache_file = schemas.cache_file(self.state_dir)
        self.memo = Memo()

    def settings(self) -> Settings:
        settings = self.settings_file.load()
        if self.data_dir:
            settings = replace(settings, data_dir=str(self.data_dir))
        return (
            replace(settings, cli_path="", hosts_dir=self.state_dir / "stores") if self.is_demo else settings
        )

    def discover(self) -> Discovery:
        found = stores.discover(self.settings())
        if self.store_key is None:
            return found
        named = [
            store
            for store in found.stores
            if self.store_key in (store.key, store.key.removeprefix("mnemon:"))
        ]
        named = named or [store for store in found.stores if store.label == self.store_key]
        named = named or [store for store in found.stores if _starts_its_agent_id(self.store_key, store)]
        if len(named) != 1:
            known = ", ".join(store.key for store in found.stores) or "none"
            raise Problem(
                " ".join([*found.errors, f"There is no store “{self.store_key}”. Stores found: {known}."])
            )
        return Discovery(named, (), found.places)

    def scope(self) -> str:
        """Tells apart the schedules and reports of different data dirs."""
        return "\n".join([*self.discover().places, self.store_key or ""]).strip()

    def store(self, uid: str) -> Store:
        for store in self.discover().stores:
            if store.uid == uid:
                return store
        kind, name, place = uid_parts(uid)
        raise Problem(f"The store {kind}:{name} of {place} is not among the stores found.")

    def store_anywhere(self, uid: str) -> Store:
        """Also one that the settings no longer point at."""
        with suppress(Problem):
            return self.store(uid)
        kind, name, place = uid_parts(uid)
        for path in filter(os.path.exists, stores.KINDS[kind].paths(place, name)):
            return Store(kind, name, name, path, place, name, self.settings().owners)
        raise Problem(f"The store {kind}:{name} is no longer in {place}.")

    def read(self, store: Store) -> Snapshot:
        """The store with what our state keeps for it."""
        snapshot = self.read_store_only(store)
        snapshot = self.memo.get(("dated", store.uid), snapshot, lambda: self._dated(store, snapshot))
        if stores.KINDS[store.kind].keeps_marks:
            return snapshot
        marks = self.journal_marks.by_old(store.uid, list(snapshot.memories))
        return self.memo.get(("marked", store.uid), (snapshot, marks), lambda: replace(snapshot, marks=marks))

    def read_store_only(self, store: Store) -> Snapshot:
        """Opens the store only if it has changed, since even a reader can briefly lock the agent out."""
        reader = self.memo.get(("reader", store.uid), store, lambda: stores.KINDS[store.kind].reader(store))
        fingerprint = reader.fingerprint()
        return self.memo.get(("snapshot", store.uid), fingerprint and (fingerprint, store), reader.read)

    def _dated(self, store: Store, snapshot: Snapshot) -> Snapshot:
        # A tool that overwrites a text leaves it the date of the old one.
        watched = [m for m in snapshot.memories.values() if m.created_at is None or snapshot.reuses_ids]
        dated = {m.id: m for m in Sightings(self.journal.file).date(store.uid, watched, self.now())}
        return replace(snapshot, memories={**snapshot.memories, **dated}) if dated else snapshot

    def notices(self) -> list[str]:
        return self.journal.file.notices() + self.reports.file.notices()

    def event(self, action: str, store: Store, memory_id: str, other_id: str = "") -> Event:
        return Event(self.now(), self.via, action, store.uid, store.key, memory_id, other_id)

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
