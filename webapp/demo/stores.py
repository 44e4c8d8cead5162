"""Writes the demo's memories as each kind of store's own tool would."""

import json
import sqlite3
import uuid
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Any

from webapp import files
from webapp.decay import archive, decisions, formula, keywords, records, storefile
from webapp.domain import EXPERTS, digest
from webapp.stores import hermes_entries
from webapp.stores.mome.folder import MomeFolder, new_record

Rows = Sequence[Mapping[str, Any]]
_HERE = Path(__file__).parent
_AGENT = "5d0c8e1a-7b42-4f19-a6c3-92e0b7d41f68"


def write_all(folder: Path, now: datetime) -> None:
    by_store = defaultdict(list)
    for line in (_HERE / "memories.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        by_store[row["store"]].append(row)
    _write_context_decay(folder / "librefang", by_store.pop("librefang"), now)
    _write_mome(folder / "hermes", by_store.pop("mome"), now)
    for name in ("MEMORY.md", "USER.md"):
        entries = hermes_entries.SEPARATOR.join(row["text"] for row in by_store.pop(name))
        files.write_atomically(folder / "hermes" / "memories" / name, entries)
    for name, rows in by_store.items():
        _write_mnemon(folder / "mnemon" / "data" / name / "mnemon.db", rows, now)


def _write_context_decay(home: Path, rows: Rows, now: datetime) -> None:
    with storefile.edit(storefile.store_path(storefile.data_folder(home), _AGENT)) as store:
        for row in rows:
            age = timedelta(days=row["days_ago"], hours=1)
            record = records.new(
                store.next_id(), row["text"], list(keywords.keywords(row["text"])), "", now - age
            )
            for use in range(1, row["recalls"] + 1):
                records.use(record, formula.INITIAL_CONFIDENCE, now - age / (1 + use))
            decisions.set_field(record, "protected", row.get("protected") and digest(row["text"]))
            store.add(record)
        faded = [
            (r, archive.PRUNED) for r in store.memories if records.strength(r, now) < formula.PRUNE_BELOW
        ]
        archive.drop(store, faded, now - timedelta(hours=3))
        store.save()


def _write_mome(home: Path, rows: Rows, now: datetime) -> None:
    for expert in EXPERTS:
        facts = [
            new_record(row["text"]) | {"timestamp": (now - timedelta(days=row["days_ago"])).timestamp()}
            for row in rows
            if row["expert"] == expert
        ]
        MomeFolder.of(home).write(expert, facts)


def _write_mnemon(path: Path, rows: Rows, now: datetime) -> None:
    def time(days_ago: float) -> str:
        return f"{now - timedelta(days=days_ago, hours=1):%Y-%m-%dT%H:%M:%SZ}"

    ids = [str(uuid.UUID(digest(row["store"], str(place)), version=4)) for place, row in enumerate(rows)]
    by_text = {row["text"]: memory_id for memory_id, row in zip(ids, rows, strict=True)}
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript((_HERE / "schema.sql").read_text("utf-8"))
        add_edge = "INSERT INTO edges VALUES (?, ?, ?, 1.0, ?, ?)"
        for memory_id, row in zip(ids, rows, strict=True):
            created = time(row["days_ago"])
            recalled = time(row["days_ago"] / (1 + row["recalls"]) ** 2) if row["recalls"] else None
            db.execute(
                "INSERT INTO insights (id, content, category, importance, access_count, created_at,"
                " updated_at, last_accessed_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    memory_id,
                    row["text"],
                    row["category"],
                    row["importance"],
                    row["recalls"],
                    created,
                    created,
                    recalled,
                ),
            )
            if successor := row.get("marked_by"):
                db.execute(add_edge, (by_text[successor], memory_id, "supersedes", "{}", time(0)))
        db.executemany(
            add_edge, [(earlier, later, "temporal", "{}", time(0)) for earlier, later in pairwise(ids)]
        )
