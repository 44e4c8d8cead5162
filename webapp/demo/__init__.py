"""A real Mnemon data dir of invented memories, with state of its own."""

import json
import shutil
import sqlite3
import uuid
from collections.abc import Mapping, Sequence
from contextlib import closing
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Any

from webapp.governance import inspect
from webapp.governance.workspace import Workspace
from webapp.model import digest

_HERE = Path(__file__).parent


def open_demo(real: Workspace) -> Workspace:
    """Shares only the settings with the real workspace, and ignores their dataDir and cliPath."""
    folder = real.state_dir / "demo"
    demo = Workspace(real.via, folder, real.settings_file, data_dir=folder / "mnemon", is_demo=True)
    if not (folder / "mnemon").exists():
        reset(demo)
    return demo


def reset(demo: Workspace) -> None:
    if not demo.is_demo:
        raise ValueError("Only the demo can be reset.")
    folder = demo.state_dir
    rows = [json.loads(line) for line in (_HERE / "memories.jsonl").read_text("utf-8").splitlines()]
    with demo.lock(inspect.LOCK, wait_seconds=60), demo.lock("change", wait_seconds=60):
        draft = folder / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        for name in {row["store"] for row in rows}:
            _write_store(
                draft / "data" / name / "mnemon.db", [row for row in rows if row["store"] == name], demo.now()
            )
        shutil.rmtree(folder / "mnemon", ignore_errors=True)
        for state_file in folder.glob("*.db"):
            state_file.unlink()
        draft.rename(folder / "mnemon")


def _write_store(path: Path, rows: Sequence[Mapping[str, Any]], now: datetime) -> None:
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
