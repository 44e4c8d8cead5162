"""How long a purge of 1,000 holds Mnemon's write lock, beside a writer that never waits.

python -m bench.locks
"""

import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from unittest import mock

from bench import generated
from webapp.governance import purge
from webapp.governance.standing import survey
from webapp.governance.workspace import Workspace

AGENT = """
import select, sqlite3, sys
calls = failures = 0
while not select.select([sys.stdin], [], [], 0.05)[0]:
    calls += 1
    db = sqlite3.connect(sys.argv[1], timeout=0)
    try:
        with db:
            db.execute("INSERT INTO oplog (operation, created_at) VALUES ('recall', 'now')")
    except sqlite3.OperationalError:
        failures += 1
    db.close()
print(f"The agent's calls: {failures} of {calls} met our lock")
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


def main() -> None:
    connect = sqlite3.connect

    def timed_connect(path, **options):
        return connect(path, **options, **({"factory": Timed} if "mnemon.db" in str(path) else {}))

    with tempfile.TemporaryDirectory() as scratch:
        data_dir = Path(scratch) / "mnemon"
        os.environ.update(dict.fromkeys(("MNEMON_GC_HOME", "LIBREFANG_HOME", "HERMES_HOME"), scratch))
        generated.create(data_dir, 10_000)
        with closing(connect(generated.database(data_dir))) as db, db:
            db.execute("UPDATE insights SET importance = 3, access_count = 0")
            db.execute(
                "INSERT INTO edges SELECT new.id, old.id, 'supersedes', 1, '{}', new.created_at"
                " FROM insights old JOIN insights new ON new.rowid = old.rowid + 1 WHERE old.rowid % 10 = 1"
            )
        workspace = Workspace("bench", data_dir=data_dir)
        found = survey(workspace)
        plan = purge.plan(found, [found.find(memory_id) for memory_id in found.standings[0].marks])
        argv = [sys.executable, "-c", AGENT, generated.database(data_dir)]
        with subprocess.Popen(argv, stdin=subprocess.PIPE), mock.patch("sqlite3.connect", timed_connect):
            started = time.perf_counter()
            purged = len(purge.purge(workspace, plan.confirmed).done)
            seconds = time.perf_counter() - started
    holds = [(end - start) * 1000 for start, end in held]
    gaps = [(start - end) * 1000 for (_, end), (start, _) in pairwise(held)]
    print(f"Purged {purged:,} in {seconds:.1f} s, {sum(holds) / seconds / 10:.0f}% of it under the lock")
    print(f"Lock held: median {statistics.median(holds):.1f} ms, longest {max(holds):.1f} ms (target 20)")
    print(f"Gap between: median {statistics.median(gaps):.1f} ms, shortest {min(gaps):.1f} ms")


if __name__ == "__main__":
    main()
