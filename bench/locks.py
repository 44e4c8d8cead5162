"""How long a purge of 1,000 holds Mnemon's write lock, beside a writer that never waits.

python -m bench.locks
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from unittest import mock

from bench import generated
from webapp.governance.actions import purge, restore
from webapp.governance.all_stores import read_stores
from webapp.governance.queries import purge_plan, trash
from webapp.governance.workspace import Workspace

AGENT = """
import select, sqlite3, sys
calls = failures = 0
print("ready", flush=True)
while not select.select([sys.stdin], [], [], 0.05)[0]:
    calls += 1
    db = sqlite3.connect(sys.argv[1], timeout=0)
    try:
        with db:
            db.execute("INSERT INTO oplog (operation, created_at) VALUES ('recall', 'now')")
    except sqlite3.OperationalError:
        failures += 1
    db.close()
print(f"{failures} of the agent's {calls} calls failed.")
"""
held: list[tuple[float, float]] = []


class Timed(sqlite3.Connection):
    """From having the lock to the end of the commit."""

    since = None

    def execute(self, statement, *values):
        cursor = super().execute(statement, *values)
        if statement == "BEGIN IMMEDIATE":
            self.since = time.perf_counter()
        return cursor

    def __exit__(self, *failure):
        super().__exit__(*failure)
        if self.since:
            held.append((self.since, time.perf_counter()))
            self.since = None


def measure(name: str, database: Path, work: Callable[[], object]) -> tuple[float, float]:
    """Returns the seconds in all, and those under the lock."""
    connect = sqlite3.connect

    def timed_connect(path, **options):
        return connect(path, **options, **({"factory": Timed} if "mnemon.db" in str(path) else {}))

    held.clear()
    os.sync()
    argv = [sys.executable, "-c", AGENT, database]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as agent:
        agent.stdout.readline()
        with mock.patch("sqlite3.connect", timed_connect):
            started = time.perf_counter()
            work()
            seconds = time.perf_counter() - started
        calls = agent.communicate()[0].strip()
    locked = sum(end - start for start, end in held)
    print(f"{name}: {seconds:.2f} s, {locked:.2f} s of it in {len(held):,} locks. {calls}")
    return seconds, locked


def bare_purge(database: Path, ids: list[str]) -> None:
    """The floor: what `forget` writes, in one transaction, with no check and no journal."""
    listed, values = "(SELECT value FROM json_each(?1))", (json.dumps(ids),)
    with closing(sqlite3.connect(database, isolation_level=None)) as db:
        for setting in ("synchronous = NORMAL", "wal_autocheckpoint = 0", "cache_size = -262144"):
            db.execute(f"PRAGMA {setting}")
        db.execute("BEGIN IMMEDIATE")
        with db:
            db.execute(f"UPDATE insights SET deleted_at = created_at WHERE id IN {listed}", values)
            db.execute(f"DELETE FROM edges WHERE source_id IN {listed} OR target_id IN {listed}", values)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        data_dir = Path(scratch) / "mnemon"
        database = generated.database(data_dir)
        os.environ.update(dict.fromkeys(("MNEMON_GC_HOME", "LIBREFANG_HOME", "HERMES_HOME"), scratch))
        generated.create(data_dir, 10_000)
        with closing(sqlite3.connect(database)) as db, db:
            db.execute("UPDATE insights SET importance = 3, access_count = 0")
            db.execute(
                "INSERT INTO edges SELECT new.id, old.id, 'supersedes', 1, '{}', new.created_at"
                " FROM insights old JOIN insights new ON new.rowid = old.rowid + 1 WHERE old.rowid % 10 = 1"
            )
        workspace = Workspace("bench", data_dir=data_dir)
        found = read_stores(workspace)
        ids = list(found.states[0].marks)
        plan = purge_plan.plan(found, [found.find(memory_id) for memory_id in ids])
        copy = shutil.copyfile(database, Path(scratch) / "copy-of-mnemon.db")
        floor = measure("Bare SQL", copy, lambda: bare_purge(copy, ids))
        ours = measure("Purge", database, lambda: purge.purge(workspace, plan.confirmed))
        entries = trash.restorable(workspace)
        measure("Restore", database, lambda: restore.restore(workspace, entries))
    print(f"A purge of {len(entries):,} takes {ours[0] / floor[0]:.1f} times as long as bare SQL,", end=" ")
    print(f"and holds the lock {ours[1] / floor[1]:.1f} times as long.")


if __name__ == "__main__":
    main()
