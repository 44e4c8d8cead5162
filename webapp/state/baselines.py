"""What each store's next report is compared with. It holds ids and digests, and no memory text."""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from webapp.state import news
from webapp.state.database import Database, stamp
from webapp.state.news import NewsItem, Topic

_KEPT_FOR = timedelta(days=365)


def checksum(text: str) -> int:
    return zlib.crc32(text.encode())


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
    gone: str = ""
    """How the store went, if a report has said so. The rest is kept for the day that it comes back."""

    @property
    def unsettled(self) -> dict[Topic, Iterable[str]]:
        """The memories that can be news, for as long as they are listed here."""
        return {
            Topic.FINDING: self.open,
            Topic.SECRET: self.secrets,
            Topic.ORPHAN: self.orphans,
            Topic.RETURNED: self.returned,
        }


@dataclass(frozen=True)
class Baselines:
    file: Database

    def get(self, store: str) -> Baseline:
        with self.file.reading() as db:
            row = db.execute("SELECT * FROM baselines WHERE store = ?", (store,)).fetchone()
        if row is None:
            return Baseline()
        saved = Baseline(row["report"], *json.loads(zlib.decompress(row["contents"])))
        return replace(saved, gone=row["gone"])

    def present(self) -> set[str]:
        """The stores that an inspection has read, and that no report has named as gone since."""
        with self.file.reading() as db:
            return {store for (store,) in db.execute("SELECT store FROM baselines WHERE gone = ''")}

    def advance(
        self,
        baselines: Mapping[str, Baseline],
        gone: Mapping[str, str],
        found: Sequence[NewsItem],
        at: datetime,
    ) -> None:
        """Saves the baselines together with the news that leads to them, so that none is lost or doubled.

        It also drops the data of stores that no inspection has read for a year.
        """
        rows = [(store, each.report, stamp(at), _packed(each)) for store, each in baselines.items()]
        with self.file.writing() as db:
            db.executemany("INSERT OR REPLACE INTO baselines VALUES (?, ?, ?, ?, '', 0)", rows)
            db.executemany("UPDATE baselines SET gone = ?2 WHERE store = ?1", gone.items())
            for store, baseline in {**baselines, **dict.fromkeys(gone, Baseline())}.items():
                news.drop_settled(db, store, baseline.unsettled)
            news.add(db, found)
            for table in ("findings", "flags", "claims", "readings", "read_memories", "news", "baselines"):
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


def _packed(baseline: Baseline) -> bytes:
    contents = [baseline.live, baseline.open, baseline.orphans, baseline.returned, baseline.secrets]
    return zlib.compress(json.dumps(contents).encode(), level=1)
