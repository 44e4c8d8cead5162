"""Times the installed hooks against an empty interpreter: `python -m bench.hooks [--python PATH]`.

Each call is a whole process in the daemon's cleared environment, on a fresh copy of a store of 100 memories.
The cases take turns, so that a busy machine slows them alike. Exits 1 when a hook takes over MAX_RATIO.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import timedelta
from itertools import product
from pathlib import Path

from webapp.decay import hooks, storefile, times
from webapp.install import librefang

MAX_RATIO = 3.0
ENVIRONMENT = {"PATH": os.defpath, "HOME": os.devnull, "PYTHONIOENCODING": "utf-8"}
TOOLS = "Redis Kafka Postgres Grafana Terraform Ansible Nginx Django Celery Sentry".split()
SERVICES = "billing search photo ledger export login mailing reporting shipping pricing".split()
FACTS = [f"We decided to run {tool} behind the {name} service." for tool, name in product(TOOLS, SERVICES)]


def after_turn(*said: str) -> dict:
    turns = ((("user", text), ("assistant", "Noted. " * 40)) for text in said)
    messages = [{"role": role, "content": text} for turn in turns for role, text in turn]
    return {"type": "after_turn", "agent_id": "bench", "messages": messages}


def ingest(message: str) -> dict:
    return {"type": "ingest", "agent_id": "bench", "message": message, "peer_id": None}


# Every case writes the store. after_turn gets 60 messages, adds a memory, and archives what is over the cap.
CASES = {
    "ingest, English": ingest("Which queue is behind the billing service? I prefer short answers."),
    "ingest, Russian and Chinese": ingest("Что работает за billing? Я люблю краткие ответы. 我喜欢绿茶。"),
    "after_turn, English": after_turn(*FACTS[-29:], "I prefer short answers."),
    "after_turn, Russian and Chinese": after_turn(*FACTS[-29:], "Я люблю краткие ответы. 我喜欢绿茶。"),
}


def cpu_so_far() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(argv: list, request: dict) -> tuple[float, float]:
    """CPU and wall seconds."""
    stdin = json.dumps(request).encode()
    cpu, wall = cpu_so_far(), time.perf_counter()
    subprocess.run(argv, input=stdin, env=ENVIRONMENT, capture_output=True, check=True)
    return cpu_so_far() - cpu, time.perf_counter() - wall


def measure(python: str, home: Path, rounds: int) -> dict[str, list[float]]:
    plugin, folder = librefang.install(home).path, storefile.data_folder(home)
    for request in (ingest(" ".join(FACTS)), after_turn(*FACTS)):
        hooks.answer(request["type"], json.dumps(request).encode(), folder, times.now() - timedelta(days=1))
    store = Path(storefile.store_path(folder, "bench"))
    assert len(storefile.read(store).memories) == len(FACTS)
    fresh = store.read_bytes()
    samples = {name: [] for name in ("empty interpreter", *CASES)}
    for _ in range(rounds + 1):
        samples["empty interpreter"].append(timed([python, "-c", "pass"], {}))
        for name, request in CASES.items():
            store.write_bytes(fresh)
            if said := request.get("messages"):
                hooks.answer("ingest", json.dumps(ingest(said[-2]["content"])).encode(), folder, times.now())
            before = store.read_bytes()
            samples[name].append(timed([python, plugin / "hooks" / f"{request['type']}.py"], request))
            assert store.read_bytes() != before
    # The first round compiles the bytecode, as only the first call after an install does.
    return {
        name: [statistics.median(c) for c in zip(*runs[1:], strict=True)] for name, runs in samples.items()
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--python", default=sys.executable, help="The interpreter that the daemon would find."
    )
    parser.add_argument("--rounds", type=int, default=40)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        # Start-up hooks among installed packages would slow the baseline, and flatter every ratio.
        subprocess.run([arguments.python, "-m", "venv", "--without-pip", f"{scratch}/bare"], check=True)
        medians = measure(f"{scratch}/bare/bin/python", Path(scratch), arguments.rounds)
    empty_cpu, empty_wall = medians["empty interpreter"]
    print(f"{'':32}{'CPU ms':>8}{'ratio':>7}{'wall ms':>9}{'ratio':>7}")
    for name, (cpu, wall) in medians.items():
        print(f"{name:32}{cpu * 1000:8.1f}{cpu / empty_cpu:7.2f}{wall * 1000:9.1f}{wall / empty_wall:7.2f}")
    return int(any(cpu >= MAX_RATIO * empty_cpu for cpu, _ in medians.values()))


if __name__ == "__main__":
    sys.exit(main())
