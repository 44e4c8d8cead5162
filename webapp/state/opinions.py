"""Second opinions already given. They quote memories, so they are kept where an erase reaches them."""

import json
from dataclasses import dataclass
from typing import Any

from webapp.domain import Finding, StoreView
from webapp.state.database import Database


@dataclass(frozen=True)
class Opinions:
    file: Database

    def current(self, store: str, view: StoreView) -> dict[str, dict[str, Any]]:
        """Answers by the digest of their question. Those about memories that are gone are dropped."""
        with self.file.writing() as db:
            rows = db.execute("SELECT rowid, * FROM opinions WHERE store = ?", (store,)).fetchall()
            gone = {row["rowid"] for row in rows if not (view.memory(row["old"]) and view.memory(row["new"]))}
            db.executemany("DELETE FROM opinions WHERE rowid = ?", [(rowid,) for rowid in gone])
        return {row["question"]: json.loads(row["answer"]) for row in rows if row["rowid"] not in gone}

    def add(self, store: str, finding: Finding, question: str, answer: dict[str, Any]) -> None:
        with self.file.writing() as db:
            db.execute(
                "INSERT OR REPLACE INTO opinions VALUES (?, ?, ?, ?, ?)",
                (store, finding.old.id, finding.new.id, question, json.dumps(answer, ensure_ascii=False)),
            )
