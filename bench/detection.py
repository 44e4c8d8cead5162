"""How fast detection is, and how many outdated memories the shortlist pairs with a successor.

    python -m bench.detection speed FOLDER...    a first inspection, against embedding its texts with MiniLM
    python -m bench.detection length             two long notes, against two that are a tenth as long
    python -m bench.detection reach FOLDER...    the outdated memories that are shortlisted with a successor

A folder has memories.jsonl, with lines of {"store", "id", "text", "created_at"}. For `reach` it also has
gold.jsonl, with lines of {"store", "old", "new"}.
"""

import gc
import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from huggingface_hub import hf_hub_download

from webapp.detect import Detector, Job, would_lose
from webapp.detect.job import UnsavedCache
from webapp.detect.models import Models
from webapp.detect.shortlist import Shortlist
from webapp.domain import Memory
from webapp.models.catalog import ENGLISH, MULTILINGUAL
from webapp.models.folder import ModelFolder
from webapp.text.tokens import is_latin

SCHEMA = (Path(__file__).parents[1] / "webapp/demo/schema.sql").read_text()
BASELINE = """
import json, sys
import numpy as np, onnxruntime
from tokenizers import Padding, Tokenizer, Truncation
tokenizer = Tokenizer.from_file(sys.argv[1])
tokenizer.padding, tokenizer.truncation = Padding(), Truncation(512)
tokenizer, session = tokenizer.compile(), onnxruntime.InferenceSession(sys.argv[2])
texts = sorted(json.load(sys.stdin), key=len)
for start in range(0, len(texts), 32):
    ids = np.array([encoding.ids for encoding in tokenizer.encode_batch(texts[start : start + 32])])
    session.run(None, {"input_ids": ids, "attention_mask": (ids > 0) * 1, "token_type_ids": ids * 0})
"""


def rows_of(folders: list[str], name: str) -> list[dict]:
    return [json.loads(line) for folder in folders for line in Path(folder, name).read_bytes().splitlines()]


def _stores(folders: list[str]) -> dict[str, list[dict]]:
    stores = defaultdict(list)
    for row in sorted(rows_of(folders, "memories.jsonl"), key=lambda row: row["created_at"]):
        stores[row["store"]].append(row)
    return stores


def write_stores(stores: dict[str, list[dict]], data_dir: Path) -> None:
    columns, values = "id, content, created_at, updated_at", ":id, :text, :created_at, :created_at"
    for name, rows in stores.items():
        (folder := data_dir / "data" / name).mkdir(parents=True)
        with closing(sqlite3.connect(folder / "mnemon.db")) as db, db:
            db.executescript(SCHEMA)
            db.executemany(f"INSERT INTO insights ({columns}) VALUES ({values})", rows)


def _seconds(*argv: object, **options: object) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *map(str, argv)], check=True, stdout=subprocess.DEVNULL, **options)
    return time.perf_counter() - started


def speed(folders: list[str]) -> None:
    """Both sides run as whole processes, loading included."""
    stores = _stores(folders)
    texts = [row["text"] for rows in stores.values() for row in rows]
    files = [
        hf_hub_download("Xenova/all-MiniLM-L6-v2", name)
        for name in ("tokenizer.json", "onnx/model_quantized.onnx")
    ]
    with tempfile.TemporaryDirectory() as scratch:
        write_stores(stores, Path(scratch))
        env = os.environ | {
            name: f"{scratch}/{name}" for name in ("MNEMON_GC_HOME", "HERMES_HOME", "LIBREFANG_HOME")
        }
        _seconds("-m", "webapp", "models", "--fetch", "english", "--fetch", "multilingual", env=env)
        baseline = _seconds("-c", BASELINE, *files, input=json.dumps(texts).encode())
        print(f"{len(texts)} memories; baseline {baseline:.1f} s")
        for label, detector in (("first", "model"), ("repeat", "model"), ("basic", "basic")):
            took = _seconds(
                "-m", "webapp", "inspect", "--json", "--detector", detector, "--data-dir", scratch, env=env
            )
            print(f"{label:7}{took:6.1f} s {took / baseline:5.2f} x")


def _note(size: int, shape: str, shift: int) -> str:
    rng, lines, length = random.Random(0), [], 0
    while length < size:
        word = "".join(rng.choices("abdegiklmnoprstu", k=6))
        lines.append(shape.format(word, len(lines) + shift))
        length += len(lines[-1])
    return "".join(lines)


def length(_: list[str]) -> None:
    """The basic detector and the loss of a purge, on notes in which every value has changed."""
    for shape in ("The {} limit is {}. ", "- {} now keeps {} copies\n", "{} {} "):
        took = []
        for size in (800, 8_000, 80_000):
            old, new = (
                Memory(str(n), _note(size, shape, n), datetime(2026, n, 1, tzinfo=UTC)) for n in (1, 2)
            )
            gc.collect()  # Otherwise collecting the previous size's garbage would be timed with this one.
            started = time.process_time()
            Detector("basic", ModelFolder.at("")).find(Job([old, new]))
            would_lose(old.text, new.text)
            took.append(time.process_time() - started)
        print(f"{shape!r:28} 8,000 characters {took[1]:.2f} s; 80,000 take {took[2] / took[1]:.1f} x")


def reach(folders: list[str]) -> None:
    families = {True: Models(ENGLISH, ModelFolder.at("")), False: Models(MULTILINGUAL, ModelFolder.at(""))}
    listed, stores = set(), _stores(folders)
    for name, rows in stores.items():
        shortlist = Shortlist(dict(enumerate(row["text"] for row in rows)), UnsavedCache())
        shortlist.embed(families[all(is_latin(row["text"]) for row in rows)], UnsavedCache(), lambda _: None)
        for near in shortlist.neighbours(shortlist.affected_by(range(len(rows)))):
            for other in (*near.by_wording, *near.by_meaning):
                ids = frozenset(rows[shortlist.memory_of(row)]["id"] for row in (other, near.row))
                listed.add((name, ids))
    gold = [row for row in rows_of(folders, "gold.jsonl") if not row.get("ignore")]
    kept = [row for row in gold if (row["store"], frozenset((row["old"], row["new"]))) in listed]
    found, outdated = (len({(row["store"], row["old"]) for row in each}) for each in (kept, gold))
    each = len(listed) / sum(map(len, stores.values()))
    print(f"{found} of {outdated} outdated memories in reach, among {each:.0f} pairs for each memory")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, length, reach)}
    parts[sys.argv[1]](sys.argv[2:]) if sys.argv[1:2] and sys.argv[1] in parts else sys.exit(__doc__)
