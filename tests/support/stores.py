"""Real Mnemon databases for tests, read and changed by plain SQL rather than by the product."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "samples"
START = datetime(2026, 1, 1, tzinfo=UTC)
HARD_CASES, HARD_CASES_2 = (
    [json.loads(line) for line in (SAMPLES / name).read_text("utf-8").splitlines()]
    for name in ("hard-cases.jsonl", "hard-cases-2.jsonl")
)


class Db:
    def __init__(self, path, ids=None):
        self.path = path
        self.ids = ids or {}

    def __getitem__(self, short_name):
        return self.ids[short_name]

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.path)) as db, db:
            return db.execute(statement, values).fetchall()

    def add(self, memory_id, text, **columns):
        (count,) = self.sql("SELECT COUNT(*) FROM insights")[0]
        at = f"{START + timedelta(days=count):%Y-%m-%dT%H:%M:%SZ}"
        row = {"id": memory_id, "content": text, "created_at": at, "updated_at": at, **columns}
        self.sql(
            f"INSERT INTO insights ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", *row.values()
        )

    def add_all(self, rows):
        """Each row is an id, a text and a date."""
        with closing(sqlite3.connect(self.path)) as db, db:
            db.executemany(
                "INSERT INTO insights (id, content, created_at, updated_at) VALUES (?1, ?2, ?3, ?3)", rows
            )

    def link(self, source, target, edge_type="semantic", metadata="{}", weight=1.0):
        values = source, target, edge_type, weight, metadata
        self.sql("INSERT INTO edges VALUES (?, ?, ?, ?, ?, '2026-02-01T00:00:00Z')", *values)

    def supersede(self, old, new):
        self.link(new, old, "supersedes")

    def forget(self, memory_id):
        self.sql("UPDATE insights SET deleted_at = '2026-03-01T00:00:00Z' WHERE id = ?", memory_id)
        self.sql("DELETE FROM edges WHERE ? IN (source_id, target_id)", memory_id)

    def edit(self, memory_id, text):
        self.sql("UPDATE insights SET content = ? WHERE id = ?", text, memory_id)

    @property
    def live(self):
        return {row[0] for row in self.sql("SELECT id FROM insights WHERE deleted_at IS NULL")}

    @property
    def rows(self):
        return self.sql("SELECT * FROM insights ORDER BY id")

    @property
    def edges(self):
        return set(self.sql("SELECT * FROM edges"))

    @property
    def native_marks(self):
        """As (old, new)."""
        return set(self.sql("SELECT target_id, source_id FROM edges WHERE edge_type = 'supersedes'"))


def copy_sample(name, data_dir):
    """Returns each store of the copy by its name."""
    shutil.copytree(SAMPLES / "mnemon" / name, data_dir, dirs_exist_ok=True)
    flat = data_dir / "mnemon.db"
    return {
        store: Db(flat if flat.exists() else data_dir / "data" / store / "mnemon.db", labels["ids"])
        for store, labels in expected(name, "labels.json").items()
    }


def expected(sample, file_name):
    return json.loads((SAMPLES / "mnemon" / f"{sample}.expected" / file_name).read_text("utf-8"))


def empty_store(data_dir, name="default", sample="five-edge-types"):
    """A store with a sample's schema and no rows."""
    path = data_dir / "data" / name / "mnemon.db"
    path.parent.mkdir(parents=True)
    shutil.copyfile(SAMPLES / "mnemon" / sample / "data" / "default" / "mnemon.db", path)
    db = Db(path)
    for table in ("edges", "insights", "oplog"):
        db.sql(f"DELETE FROM {table}")
    return db


def contents(folder):
    """Every file and folder, with its bytes, leaving out SQLite's sidecars."""
    paths = (path for path in folder.rglob("*") if not path.name.endswith(("-wal", "-shm")))
    return {path: path.is_file() and path.read_bytes() for path in paths}


def files_holding(home, text):
    return [path.name for path, held in contents(home).items() if held and text.encode() in held]
