"""How right the flags are, and how much time they add to a basic inspection.

    python -m bench.flags FOLDER...

A folder has memories.jsonl and gold.jsonl, as for bench.detection, and stale.jsonl, with lines of
{"store", "id", "kind"}. A store of 10,000 generated memories is timed as well.
"""

import os
import statistics
import sys
import tempfile
from collections import defaultdict
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from bench import generated
from bench.detection import rows_of, write_stores
from bench.scale import run, say
from webapp.detect import flags
from webapp.domain import Memory

MAX_AGE_DAYS, ROUNDS, GENERATED = 30, 5, 10_000
INSPECT = "import sys; from webapp.cli import main; {}main(sys.argv[1:])"
NO_RULES = (
    "from types import ModuleType, SimpleNamespace as Fields; "
    "rules = sys.modules['webapp.governance.inspection.flagging'] = ModuleType('none'); "
    "rules.find_in_store = lambda *_: Fields(flags=[], paths={}); "
)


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
    """Whole processes, in turn with a baseline that never loads the rules."""
    seconds = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        write(data_dir := Path(scratch, "mnemon"))
        for round_, change in enumerate(("", NO_RULES) * ROUNDS):
            homes = ("HOME", "MNEMON_GC_HOME", "MNEMON_DATA_DIR", "HERMES_HOME", "LIBREFANG_HOME")
            env = os.environ | {home: f"{scratch}/{round_}/{home}" for home in homes}
            arguments = "inspect", "--json", "--detector", "basic", "--data-dir", data_dir
            seconds[change].append(
                run(sys.executable, "-c", INSPECT.format(change), *arguments, env=env).seconds
            )
    say(f"An inspection against one without flags, {name}", *map(statistics.median, seconds.values()))


def main(folders: list[str]) -> None:
    for folder in folders:
        for kind, (precision, recall) in quality(folder).items():
            print(f"{Path(folder).name:16}{kind:8}precision {precision:.2f}  recall {recall:.2f}")
    for folder in folders:
        speed(Path(folder).name, partial(write_stores, _stores(folder)))
    speed(f"{GENERATED:,}", partial(generated.create, size=GENERATED))


if __name__ == "__main__":
    main(sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
