"""A first inspection, as a multiple of embedding the same texts with quantised all-MiniLM-L6-v2.

    python -m bench.detection [FILE.jsonl]

With no file it takes the dense English stores in training/. A file's lines are {"store", "text"}, oldest
first. Both sides run as whole processes, loading included.
"""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from huggingface_hub import hf_hub_download

from training import corpus

SCHEMA = (Path(__file__).parents[1] / "webapp/demo/schema.sql").read_text()
BASELINE = """
import json, sys
import numpy as np, onnxruntime
from tokenizers import Padding, Tokenizer
tokenizer = Tokenizer.from_file(sys.argv[1])
tokenizer.padding = Padding()
tokenizer, session = tokenizer.compile(), onnxruntime.InferenceSession(sys.argv[2])
texts = sorted(json.load(sys.stdin), key=len)
for start in range(0, len(texts), 32):
    ids = np.array([encoding.ids for encoding in tokenizer.encode_batch(texts[start : start + 32])])
    session.run(None, {"input_ids": ids, "attention_mask": (ids > 0) * 1, "token_type_ids": ids * 0})
"""


def read_stores(arguments: list[str]) -> dict[str, list[str]]:
    if not arguments:
        return {path.stem: corpus.read(path).texts for path in corpus.FOLDER.glob("en-dense-*.jsonl")}
    stores = defaultdict(list)
    rows = [json.loads(line) for line in Path(arguments[0]).read_text("utf-8").splitlines()]
    for row in sorted(rows, key=lambda row: row.get("created_at", "")):
        stores[row["store"]].append(row["text"])
    return stores


def write_store(path: Path, texts: list[str]) -> None:
    path.parent.mkdir(parents=True)
    at = "strftime('%Y-%m-%dT%H:%M:%SZ', '2026-01-01', ?1 || ' hours')"
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(SCHEMA)
        db.executemany(
            f"INSERT INTO insights (id, content, created_at, updated_at) VALUES (?1, ?2, {at}, {at})",
            enumerate(texts),
        )


def seconds(*argv: object, **options: object) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *map(str, argv)], check=True, stdout=subprocess.DEVNULL, **options)
    return time.perf_counter() - started


def main(arguments: list[str]) -> None:
    stores = read_stores(arguments)
    texts = [text for store in stores.values() for text in store]
    files = [
        hf_hub_download("Xenova/all-MiniLM-L6-v2", name)
        for name in ("tokenizer.json", "onnx/model_quantized.onnx")
    ]
    with tempfile.TemporaryDirectory() as scratch:
        for name, store in stores.items():
            write_store(Path(scratch, "data", name, "mnemon.db"), store)
        env = os.environ | {"MNEMON_GC_HOME": f"{scratch}/home"}
        seconds("-m", "webapp", "models", "--fetch", "english", env=env)
        baseline = min(seconds("-c", BASELINE, *files, input=json.dumps(texts).encode()) for _ in range(2))
        print(f"{len(texts)} memories; baseline {baseline:.1f} s")
        for label, detector in (("first", "model"), ("repeat", "model"), ("basic", "basic")):
            took = seconds(
                "-m", "webapp", "inspect", "--json", "--detector", detector, "--data-dir", scratch, env=env
            )
            print(f"{label:7}{took:6.1f} s {took / baseline:5.1f} x")


if __name__ == "__main__":
    main(sys.argv[1:])
