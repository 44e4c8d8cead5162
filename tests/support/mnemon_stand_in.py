"""Stands in for Mnemon's `--version`, `forget` and `link`, faults included.

STAND_IN_VERSION sets the release, STAND_IN_FAULT a way to go wrong, and STAND_IN_LOG a file of calls.
"""

import argparse
import json
import os
import sqlite3
import sys
import time
from pathlib import Path

VERSION = os.environ.get("STAND_IN_VERSION", "0.2.9")
FAULT = os.environ.get("STAND_IN_FAULT")
IS_NEW = VERSION >= "0.2.9"
NOW = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def fail(message):
    sys.exit(f"Error: {message}\nUsage:\n  mnemon [command] [flags]\n\n{message}")


def is_live(db, memory_id):
    return db.execute("SELECT 1 FROM insights WHERE id = ? AND deleted_at IS NULL", (memory_id,)).fetchone()


def log(db, operation, memory_id, detail):
    db.execute("INSERT INTO oplog VALUES (NULL, ?, ?, ?, ?)", (operation, memory_id, detail, NOW))


def forget(db, asked):
    (memory_id,) = asked.ids
    if not is_live(db, memory_id):
        fail(f"forget: insight {memory_id} not found or already deleted")
    if FAULT == "refuse-forget":
        fail("forget: disk I/O error")
    db.execute("UPDATE insights SET deleted_at = ?, updated_at = ? WHERE id = ?", (NOW, NOW, memory_id))
    if FAULT == "halfway":
        fail("forget: database is locked")
    db.execute("DELETE FROM edges WHERE ? IN (source_id, target_id)", (memory_id,))
    log(db, "forget", memory_id, "")
    return {"id": memory_id, "message": "Insight soft-deleted successfully", "status": "deleted"}


def link(db, asked):
    source, target = asked.ids
    if asked.type == "supersedes" and not IS_NEW:
        fail('invalid edge type "supersedes"; valid: temporal, semantic, causal, entity')
    for role, memory_id in (("source", source), ("target", target)):
        if not is_live(db, memory_id):
            fail(f"{role} insight {memory_id} not found")
    metadata = json.loads(asked.meta) | {"created_by": "claude"}
    if not all(isinstance(value, str) for value in metadata.values()):
        fail("invalid metadata JSON: json: cannot unmarshal bool into Go value of type string")
    if source == target:
        fail(f"create edge {source}→{target}: supersedes requires distinct insights")
    for ends in [(source, target)] if asked.type == "supersedes" else [(source, target), (target, source)]:
        values = (*ends, asked.type, asked.weight, json.dumps(metadata), NOW)
        db.execute("INSERT OR REPLACE INTO edges VALUES (?, ?, ?, ?, ?, ?)", values)
    log(db, "link", source, f"{source[:8]}→{target[:8]} type={asked.type} weight={asked.weight:.2f}")
    ends = {"source_id": source, "target_id": target}
    return {"edge_type": asked.type, "metadata": metadata, "status": "linked", "weight": asked.weight, **ends}


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--version", action="version", version=f"mnemon version {VERSION}")
    for flag, default in {
        "--data-dir": ".",
        "--store": "default",
        "--type": "semantic",
        "--meta": "{}",
    }.items():
        parser.add_argument(flag, default=default)
    parser.add_argument("--weight", type=float, default=0.5)
    parser.add_argument("command")
    parser.add_argument("ids", nargs="*")
    asked = parser.parse_args()
    with Path(os.environ["STAND_IN_LOG"]).open("a") as calls:
        print(json.dumps(sys.argv[1:]), file=calls)
    if FAULT == "hang":
        time.sleep(60)
    if FAULT == "pretend":
        return
    # Like Mnemon, it never waits for a lock.
    db = sqlite3.connect(Path(asked.data_dir, "data", asked.store, "mnemon.db"), 0, isolation_level=None)
    try:
        print(json.dumps({"forget": forget, "link": link}[asked.command](db, asked)))
    except sqlite3.OperationalError as error:
        fail(f"{'open database: migrate: backfill stored_at' if IS_NEW else asked.command}: {error}")


main()
