"""What a deep inspection hands to an agent, and whether the labelled pairs meet in it.

    python -m bench.deep stores FOLDER...    each store by itself: the text handed out, against its own
    python -m bench.deep large FOLDER...     the first 2,000 memories as one store: which pairs share a page

The folders are those of bench.detection. Set DETECTOR=basic to page without the encoder.
"""

import os
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from bench.detection import rows_of, write_stores
from webapp.display import to_json
from webapp.governance.workspace import Workspace
from webapp.mcp import tools
from webapp.mcp.deep_tools import READ
from webapp.settings import SettingsFile

LARGE = 2_000


def _read(stores: dict[str, list[dict]]) -> list[dict]:
    """Every page of every store."""
    replies = []
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HERMES_HOME=scratch, LIBREFANG_HOME=scratch)
        write_stores(stores, Path(scratch))
        workspace = Workspace(
            "bench", Path(scratch, "gc"), SettingsFile(Path(scratch, "gc.toml")), Path(scratch)
        )
        workspace.settings_file.save({"detector": os.environ.get("DETECTOR", "auto")})
        for name in stores:
            replies.append(tools.call(workspace, READ, {"store": name}))
            while cursor := replies[-1]["cursor"]:
                replies.append(tools.call(workspace, READ, {"store": name, "cursor": cursor}))
    own = sum(len(row["text"]) for rows in stores.values() for row in rows)
    texts = sum(len(memory["text"]) for reply in replies for memory in reply["memories"])
    whole = sum(len(to_json(reply)) for reply in replies)
    largest = max(len(to_json(reply, indent=2).encode()) for reply in replies)
    print(
        f"{len(replies)} pages, of up to {largest:,} bytes. Memory text {texts / own:.2f} x the stores' own, "
        f"whole replies {whole / own:.2f} x"
    )
    return replies


def stores(folders: list[str]) -> None:
    by_store = defaultdict(list)
    for row in rows_of(folders, "memories.jsonl"):
        by_store[row["store"]].append(row)
    _read(by_store)


def large(folders: list[str]) -> None:
    rows = [row | {"id": f"{row['store']}/{row['id']}"} for row in rows_of(folders, "memories.jsonl")[:LARGE]]
    started = time.perf_counter()
    pages = [{memory["id"] for memory in reply["memories"]} for reply in _read({"all": rows})]
    took, ids = time.perf_counter() - started, {row["id"] for row in rows}
    for folder in folders:
        gold = (row for row in rows_of([folder], "gold.jsonl") if not row.get("ignore"))
        pairs = [
            pair for g in gold if set(pair := (f"{g['store']}/{g['old']}", f"{g['store']}/{g['new']}")) <= ids
        ]
        met = [pair for pair in pairs if any(set(pair) <= page for page in pages)]
        found, outdated = (len({old for old, _ in each}) for each in (met, pairs))
        if pairs:
            print(f"{Path(folder).name}: {len(met)} of {len(pairs)} pairs, {found} of {outdated} outdated")
    print(f"{len(rows):,} memories, {took:.0f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (stores, large)}
    parts[sys.argv[1]](sys.argv[2:]) if sys.argv[1:2] and sys.argv[1] in parts else sys.exit(__doc__)
