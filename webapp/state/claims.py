"""What models have said about memories, once checked: in deep inspections and as second opinions."""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields
from enum import StrEnum

from webapp.domain import Span, StoreView, digest
from webapp.state.database import Database


class ClaimKind(StrEnum):
    FINDING = "finding"
    DISPUTE = "dispute"
    """A reader says that a finding is wrong."""
    FLAG = "flag"
    OPINION = "opinion"
    """The answer to our question about one doubtful pair."""


@dataclass(frozen=True)
class Claim:
    kind: ClaimKind
    old: str
    new: str
    """For a flag, the same id as `old`."""
    texts: str
    """A digest of both texts. The claim lapses when either changes."""
    reader: str
    said: str
    """The model's own verdict, or the kind of flag."""
    reason: str
    correction: str = ""
    verdict: str = ""
    """For a finding, the verdict that our checks allow."""
    loses: str = ""
    spans: tuple[Span, ...] = ()
    """For a finding, the stale words in the old text and the evidence in the new."""

    def holds(self, view: StoreView) -> bool:
        old, new = view.memory(self.old), view.memory(self.new)
        return bool(old and new and digest(old.text, new.text) == self.texts)


_COLUMNS = ", ".join(field.name for field in fields(Claim))


@dataclass(frozen=True)
class Claims:
    file: Database

    def current(self, store: str, view: StoreView) -> list[Claim]:
        """In the order in which they were made."""
        return [claim for claim in self._all(store).values() if claim.holds(view)]

    def add(self, store: str, claims: Sequence[Claim]) -> None:
        """A new finding replaces any dispute of that pair, and any finding the other way round."""
        with self.file.writing() as db:
            for claim in claims:
                if claim.kind is ClaimKind.FINDING:
                    db.executemany(
                        "DELETE FROM claims WHERE store = ? AND kind = ? AND old = ? AND new = ?",
                        [
                            (store, ClaimKind.DISPUTE, claim.old, claim.new),
                            (store, ClaimKind.FINDING, claim.new, claim.old),
                        ],
                    )
                row = store, *astuple(claim)[:-1], json.dumps(claim.spans)
                places = ", ".join("?" * len(row))
                db.execute(f"INSERT OR REPLACE INTO claims (store, {_COLUMNS}) VALUES ({places})", row)

    def drop_lapsed(self, store: str, view: StoreView) -> list[Claim]:
        """They quote texts that are gone. Returns what was dropped."""
        lapsed = {row: claim for row, claim in self._all(store).items() if not claim.holds(view)}
        if lapsed:
            with self.file.writing() as db:
                db.executemany("DELETE FROM claims WHERE id = ?", [(row,) for row in lapsed])
        return list(lapsed.values())

    def version(self) -> tuple[int, int]:
        """Differs after any claim is added or dropped."""
        with self.file.reading() as db:
            count, last = db.execute("SELECT COUNT(*), MAX(id) FROM claims").fetchone()
        return count, last or 0

    def _all(self, store: str) -> dict[int, Claim]:
        with self.file.reading() as db:
            query = f"SELECT id, {_COLUMNS} FROM claims WHERE store = ? ORDER BY id"
            rows = db.execute(query, (store,)).fetchall()
        return {
            row_id: Claim(ClaimKind(kind), *plain, tuple(map(tuple, json.loads(spans))))  # type: ignore[call-arg]
            for row_id, kind, *plain, spans in rows
        }
