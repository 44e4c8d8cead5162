"""What each store's next report is compared with. It holds ids and digests, and no memory text."""

import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timedelta

from webapp.state.database import Database, stamp

_KEPT_FOR = timedelta(days=365)


def checksum(text: str) -> int:
    return zlib.crc32(text.encode())


@dataclass(frozen=True)
class UnsentNews:
    """What reports have found since the last notification. The lists hold memory ids."""

    findings: Sequence[str] = ()
    orphans: Sequence[str] = ()
    returned: Sequence[str] = ()
    vanished: int = 0
    secrets: Sequence[str] = ()

    def __bool__(self) -> bool:
        return bool(self.findings or self.orphans or self.returned or self.vanished or self.secrets)


@dataclass(frozen=True)
class Baseline:
    report: int | None = None
    live: Mapping[str, int] = field(default_factory=dict)
    """A checksum of each memory's text, by id."""
    open: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Every open finding, listed or not: its old id, then its new id and the digest of both texts."""
    orphans: Sequence[str] = ()
    returned: Sequence[str] = ()
    secrets: Sequence[str] = ()
    """The memories that are flagged as holding one."""
    unsent: UnsentNews = field(default_factory=UnsentNews)


@dataclass(frozen=True)
class Baselines:
    file: Database

    def get(self, store: str) -> Baseline:
        with self.file.reading() as db:
            row = db.execute("SELECT * FROM baselines WHERE store = ?", (store,)).fetchone()
        if row is None:
            return Baseline()
        saved = Baseline(row["report"], *json.loads(zlib.decompress(row["contents"])))
        return replace(saved, unsent=UnsentNews(**json.loads(row["untold"])))

    def advance(self, baselines: Mapping[str, Baseline], at: datetime) -> None:
        """Saves the baselines, and drops the data of stores that no inspection has read for a year."""
        rows = [
            (store, baseline.report, stamp(at), _packed(baseline), json.dumps(asdict(baseline.unsent)))
            for store, baseline in baselines.items()
        ]
        with self.file.writing() as db:
            db.executemany("INSERT OR REPLACE INTO baselines VALUES (?, ?, ?, ?, ?)", rows)
            for table in ("findings", "flags", "claims", "readings", "read_memories", "baselines"):
                db.execute(
                    f"DELETE FROM {table} WHERE store IN (SELECT store FROM baselines WHERE at < ?)",
                    (stamp(at - _KEPT_FOR),),
                )

    def confirm(self, earlier: int, report: int, at: datetime) -> None:
        """Moves the baselines on to a report that found nothing changed."""
        with self.file.writing() as db:
            db.execute(
                "UPDATE baselines SET report = ?, at = ? WHERE report = ?", (report, stamp(at), earlier)
            )

    def unsent(self, store: str) -> UnsentNews:
        with self.file.reading() as db:
            row = db.execute("SELECT untold FROM baselines WHERE store = ?", (store,)).fetchone()
        return UnsentNews(**json.loads(row[0])) if row else UnsentNews()

    def set_sent(self, stores: Sequence[str]) -> None:
        with self.file.writing() as db:
            db.executemany("UPDATE baselines SET untold = '{}' WHERE store = ?", [(s,) for s in stores])


def _packed(baseline: Baseline) -> bytes:
    contents = [baseline.live, baseline.open, baseline.orphans, baseline.returned, baseline.secrets]
    return zlib.compress(json.dumps(contents).encode(), level=1)
