"""Large Mnemon stores. Each block is one of our English stores, retold as another project's notes."""

import itertools
import json
import random
import re
import shutil
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

ROOT = Path(__file__).parents[1]
EDGES_EACH = 20
_SYLLABLES = "ba co di fe gu ha jo ki lu me no pi ra so tu ve wi xa yo zu".split()
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}")


def _texts(rng: random.Random) -> Iterator[str]:
    def name() -> str:
        return "".join(rng.choices(_SYLLABLES, k=3)).capitalize()

    for path in itertools.cycle(sorted((ROOT / "training/stores").glob("en-*.jsonl"))):
        project, shift, names = name(), rng.randrange(1, 90), {}
        for line in path.read_text("utf-8").splitlines():
            text = _NAME.sub(
                lambda found, names=names: names.setdefault(found[0], name()), json.loads(line)["text"]
            )
            yield f"{project}: " + re.sub(r"\d+", lambda found, shift=shift: str(int(found[0]) + shift), text)


def database(data_dir: Path) -> Path:
    return data_dir / "data/default/mnemon.db"


def create(data_dir: Path, size: int) -> None:
    """With the schema and indexes of a real store."""
    database(data_dir).parent.mkdir(parents=True)
    shutil.copyfile(database(ROOT / "tests/samples/mnemon/five-edge-types"), database(data_dir))
    with closing(sqlite3.connect(database(data_dir))) as db, db:
        for table in ("edges", "insights", "oplog"):
            db.execute(f"DELETE FROM {table}")
    grow(data_dir, size, days=365)


def grow(data_dir: Path, more: int, days: float = 0) -> None:
    with closing(sqlite3.connect(database(data_dir))) as db, db:
        db.execute("PRAGMA cache_size = -1000000")
        ids = [row[0] for row in db.execute("SELECT id FROM insights ORDER BY rowid")]
        rng, now = random.Random(len(ids)), datetime.now(UTC)
        for done, text in enumerate(itertools.islice(_texts(random.Random(0)), len(ids), len(ids) + more)):
            at = f"{now - timedelta(days * (1 - done / more), seconds=more - done):%Y-%m-%dT%H:%M:%SZ}"
            ids.append(str(uuid.UUID(int=rng.getrandbits(128), version=4)))
            db.execute(
                "INSERT INTO insights (id, content, importance, access_count, created_at, updated_at)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                (ids[-1], text, rng.choice((1, 2, 2, 3, 3, 3, 3, 4)), int(rng.expovariate(1)), at, at),
            )
            near = ids[-200:-1]
            db.executemany(
                "INSERT INTO edges VALUES (?, ?, 'semantic', 0.8, '{}', ?)",
                [(ids[-1], other, at) for other in rng.sample(near, min(EDGES_EACH, len(near)))],
            )


def first_id(data_dir: Path) -> str:
    with closing(sqlite3.connect(database(data_dir))) as db:
        return db.execute("SELECT id FROM insights ORDER BY rowid").fetchone()[0]
