"""How right the flags are, and how much time they add to a basic inspection.

    python -m bench.flags FOLDER...

A folder has memories.jsonl and gold.jsonl, as for bench.detection, and stale.jsonl, with lines of
{"store", "id", "kind"}. A store of 10,000 generated memories is timed as well.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from bench import generated
from bench.detection import rows_of, write_stores
from bench.scale import COMMAND, run, say
from webapp.detect import flags
from webapp.domain import Memory

MAX_AGE_DAYS, ROUNDS, GENERATED = 30, 3, 10_000
# In a process of its own, so that compiling the rules counts too. An inspection loads the detector anyway.
FLAGS_ALONE = """
import datetime, pathlib, sqlite3, sys, time, webapp.detect
from webapp.domain import Memory
stores = [
    [Memory(id, text, datetime.datetime.fromisoformat(at)) for id, text, at in rows]
    for path in pathlib.Path(sys.argv[1]).glob("data/*/mnemon.db")
    for rows in [sqlite3.connect(path).execute("SELECT id, content, created_at FROM insights")]
]
started = time.perf_counter()
from webapp.detect import flags
for memories in stores:
    flags.find(memories, None)
print(time.perf_counter() - started)
"""


def _stores(folder: str) -> dict[str, list[dict]]:
    stores = defaultdict(list)
    for row in rows_of([folder], "memories.jsonl"):
        stores[row["store"]].append(row)
    return stores


def quality(folder: str) -> dict[str, tuple[float, float]]:
    """Precision and recall. A flag on a memory that is stale in another way is neither right nor wrong."""
    labels = {(row["store"], row["old"]): "outdated" for row in rows_of([folder], "gold.jsonl")}
    # An ignored pair has no direction.
    labels |= {(row["store"], row["new"]): "" for row in rows_of([folder], "gold.jsonl") if row.get("ignore")}
    labels |= {(row["store"], row["id"]): row["kind"] for row in rows_of([folder], "stale.jsonl")}
    flagged, figures = defaultdict(set), {}
    for store, rows in _stores(folder).items():
        memories = [Memory(row["id"], row["text"], datetime.fromisoformat(row["created_at"])) for row in rows]
        for flag in flags.find(memories, None).flags:
            if flag.is_due(datetime.now(UTC), MAX_AGE_DAYS):
                flagged[flag.kind].add((store, flag.memory.id))
    for kind in ("status", "junk"):
        wanted = {key for key, label in labels.items() if label == kind}
        right, wrong = len(flagged[kind] & wanted), len(flagged[kind] - set(labels))
        figures[kind] = right / max(right + wrong, 1), right / max(len(wanted), 1)
    return figures


def speed(name: str, write: partial[None]) -> None:
    """The baseline is a first basic inspection, less the time of its flags."""
    alone, whole = [], []
    with tempfile.TemporaryDirectory() as scratch:
        write(data_dir := Path(scratch, "mnemon"))
        for round_ in range(ROUNDS):
            homes = ("HOME", "MNEMON_GC_HOME", "MNEMON_DATA_DIR", "HERMES_HOME", "LIBREFANG_HOME")
            env = os.environ | {home: f"{scratch}/{round_}/{home}" for home in homes}
            alone.append(
                float(subprocess.check_output([sys.executable, "-c", FLAGS_ALONE, data_dir], env=env))
            )
            inspect = COMMAND, "inspect", "--json", "--detector", "basic", "--data-dir", data_dir
            whole.append(run(*inspect, env=env).seconds)
    took = statistics.median(alone)
    say(f"Flags against the rest of an inspection, {name}", took, statistics.median(whole) - took)


def main(folders: list[str]) -> None:
    for folder in folders:
        for kind, (precision, recall) in quality(folder).items():
            print(f"{Path(folder).name:16}{kind:8}precision {precision:.2f}  recall {recall:.2f}")
    for folder in folders:
        speed(Path(folder).name, partial(write_stores, _stores(folder)))
    speed(f"{GENERATED:,}", partial(generated.create, size=GENERATED))


if __name__ == "__main__":
    main(sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
