"""The detector's findings in each store as of its last inspection, without their texts."""

import json
from collections.abc import Container, Sequence
from dataclasses import dataclass

from webapp.domain import Finding, StoreView, Verdict, digest
from webapp.state.database import Database

_PLAIN_FIELDS = ("verdict", "score", "reason", "loses", "opinion", "stale", "evidence")


@dataclass(frozen=True)
class Findings:
    file: Database

    def current(self, store: str, view: StoreView, only: Container[str] | None = None) -> dict[str, Finding]:
        """By old id. A finding lapses once either memory is gone or changed."""
        with self.file.reading() as db:
            rows = db.execute("SELECT * FROM findings WHERE store = ? ORDER BY rowid", (store,)).fetchall()
        found = {}
        for row in (row for row in rows if only is None or row["old"] in only):
            old, new = view.memory(row["old"]), view.memory(row["new"])
            if old and new and digest(old.text, new.text) == row["texts"]:
                old_spans, new_spans = (tuple(map(tuple, spans)) for spans in json.loads(row["spans"]))
                values = {name: row[name] for name in _PLAIN_FIELDS}
                values["verdict"] = Verdict(row["verdict"])
                found[old.id] = Finding(old, new, old_spans=old_spans, new_spans=new_spans, **values)
        return found

    def replace(self, store: str, findings: Sequence[Finding]) -> None:
        rows = [
            [store, f.old.id, f.new.id, f.texts_digest, json.dumps([f.old_spans, f.new_spans])]
            + [getattr(f, name) for name in _PLAIN_FIELDS]
            for f in findings
        ]
        columns = ("store", "old", "new", "texts", "spans", *_PLAIN_FIELDS)
        insert = f"INSERT INTO findings ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        with self.file.writing() as db:
            db.execute("DELETE FROM findings WHERE store = ?", (store,))
            db.executemany(insert, rows)
