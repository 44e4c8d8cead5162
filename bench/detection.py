"""A first inspection, as a multiple of embedding the same texts with quantised all-MiniLM-L6-v2.

    python -m bench.detection [FILE.jsonl]

With no file it takes the dense English stores in training/. A file's lines are {"store", "text"}, oldest
first. Both sides run as whole processes, loading included.

    python -m bench.detection --growth

times the stages that must not grow with the square of a store.
"""

import json
import multiprocessing
import os
import random
import re
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

from training import corpus
from webapp.detect import Detector, Job
from webapp.detect.job import Unsaved
from webapp.detect.learned import screen
from webapp.detect.learned.passages import passages
from webapp.model import Memory
from webapp.text.shelf import Shelf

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


def seconds(*argv: object, **options: object) -> tuple[float, float]:
    """By the clock, and of CPU time."""
    started, before = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run([sys.executable, *map(str, argv)], check=True, stdout=subprocess.DEVNULL, **options)
    return time.perf_counter() - started, sum(os.times()[2:4]) - before


def _large_store(size: int) -> list[Memory]:
    """The English stores over and over, each time with other long words."""
    texts, start, memories = _english(), datetime(2026, 1, 1, tzinfo=UTC), []
    for number in range(size):
        lap, chance = number // len(texts), random.Random(number // len(texts))
        ending = "".join(chance.choices("bdfgkmptvz", k=2)) if lap else ""
        text = f"[{lap}] " + re.sub(r"[a-z]{6,}", rf"\g<0>{ending}", texts[number % len(texts)])
        memories.append(Memory(str(number), text, start + timedelta(minutes=number)))
    return memories


@cache
def _english() -> list[str]:
    return [text for path in sorted(corpus.FOLDER.glob("en-*.jsonl")) for text in corpus.read(path).texts]


def _basic(memories: list[Memory], _new: int, kept: Unsaved) -> None:
    Detector("basic", Shelf.at("")).find(Job(memories, cache=kept))


def _shortlist_and_screen(memories: list[Memory], new: int, kept: Unsaved) -> None:
    """With random vectors, which cost the search as much as real ones."""
    pieces = passages(memories)
    vectors = np.random.default_rng(0).standard_normal((len(pieces), 384), np.float32)
    vectors /= 384**0.5
    screen.draw_up(pieces, vectors, range(len(memories) - new, len(memories)), kept)


def _time_stage(stage: Callable[[list[Memory], int, Unsaved], None], size: int) -> None:
    memories, kept, took = _large_store(size + 10), Unsaved(), []
    stage(memories[-20:], 20, Unsaved())  # Imports are no part of the growth.
    for given, new in ((memories[:size], size), (memories, 10)):
        started = time.thread_time()
        stage(given, new, kept)
        took.append(time.thread_time() - started)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{stage.__name__[1:]:21}{size:8,}{took[0]:7.1f} s; ten more {took[1]:5.2f} s; peak {peak:5.0f} MB")


def growth() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for stage in (_basic, _shortlist_and_screen):
        for size in (1_000, 10_000, 100_000):
            process = multiprocessing.get_context("spawn").Process(target=_time_stage, args=(stage, size))
            process.start()
            process.join()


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
        print(f"{len(texts)} memories; baseline {baseline[0]:.1f} s, {baseline[1]:.1f} s of CPU")
        for label, detector in (("first", "model"), ("repeat", "model"), ("basic", "basic")):
            took = seconds(
                "-m", "webapp", "inspect", "--json", "--detector", detector, "--data-dir", scratch, env=env
            )
            clock, cpu = (ours / theirs for ours, theirs in zip(took, baseline, strict=True))
            print(f"{label:7}{took[0]:6.1f} s {clock:5.1f} x, {took[1]:6.1f} s of CPU {cpu:5.1f} x")


if __name__ == "__main__":
    growth() if "--growth" in sys.argv else main(sys.argv[1:])
