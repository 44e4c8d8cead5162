"""Inspections, pages and start-up on large stores, each as a ratio to a baseline in the same run.

python -m bench.scale [--detector basic|model] [SIZE...]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from itertools import cycle, pairwise
from pathlib import Path
from urllib.parse import urlsplit

from bench import generated

COMMAND = str(Path(sys.executable).with_name("mnemon-gc"))
FLOOR = """
import numpy, sqlite3, sys
db = sqlite3.connect(f"file:{sys.argv[1]}?mode=ro", uri=True)
rows = db.execute("SELECT * FROM insights WHERE deleted_at IS NULL").fetchall()
for end in ("source_id", "target_id"):
    dict(db.execute(f"SELECT {end}, COUNT(*) FROM edges GROUP BY {end}"))
"""
WORDS = ("port", "the", "deploy+friday", "postgres", "e", "no+such+words", "backup", "moved+to")
PAGES = (
    *("/", "/review", "/review/marked", "/memories", "/memories?order=newest&page=9", "/memories?q={word}"),
    *("/memories/detail?store=mnemon:default&id={id}", "/reports", "/reports/1", "/insights"),
    *("/insights/experts", "/trash", "/trash/log", "/settings"),
)


@dataclass
class Run:
    seconds: float
    megabytes: float


def run(*argv: object, env: dict[str, str] | None = None) -> Run:
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, argv)), stdout=subprocess.DEVNULL, env=env)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{argv} failed.")
    return Run(
        time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    )


def medians(times: int, *runs: Callable[[], Run]) -> list[float]:
    """Taken in turns, so that both sides meet the same noise."""
    rounds = [[each().seconds for each in runs] for _ in range(times)]
    return [statistics.median(side) for side in zip(*rounds, strict=True)]


def say(work: str, value: float, baseline: float) -> None:
    print(
        f"{work:<58}{value / baseline:7.2f} ×  ({value:.3f} s / {baseline:.3f} s)",
        flush=True,
    )


class Setup:
    def __init__(self, folder: Path, size: int, detector: str) -> None:
        self.data_dir, self.home, self.size = folder / "mnemon", folder / "gc", size
        # Apart, or each process that we start would count the memory for this as its own peak.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(generated.create, self.data_dir, size).result()
        homes = {"MNEMON_GC_HOME": self.home, "MNEMON_DATA_DIR": self.data_dir}
        homes |= {"LIBREFANG_HOME": folder / "none", "HERMES_HOME": folder / "none"}
        self.env = os.environ | {name: str(path) for name, path in homes.items()}
        run(COMMAND, "settings", f"detector={detector}", env=self.env)

    def inspect(self) -> Run:
        return run(COMMAND, "inspect", "--json", env=self.env)

    def inspect_ten_more(self) -> Run:
        generated.grow(self.data_dir, 10)
        return self.inspect()

    def floor(self) -> Run:
        return run(sys.executable, "-c", FLOOR, generated.database(self.data_dir))


class Client:
    def __init__(self, link: str, memory_id: str) -> None:
        address = urlsplit(link)
        self._connection, self._headers = HTTPConnection(address.netloc), {}
        self._memory_id, self._words = memory_id, cycle(WORDS)
        self._connection.request("GET", f"/?{address.query}")
        reply = self._connection.getresponse()
        reply.read()
        self._headers = {"Cookie": reply.getheader("Set-Cookie", "").partition(";")[0]}

    def ask(self, path: str, method: str = "GET") -> bytes:
        self._connection.request(method, path, headers=self._headers)
        reply = self._connection.getresponse()
        if reply.status >= 300:
            sys.exit(f"{path} answered {reply.status}.")
        return reply.read()

    def is_inspecting(self) -> bool:
        return b"<progress" in self.ask("/inspection?watching=1")

    def seconds(self, page: str) -> float:
        started = time.perf_counter()
        self.ask(page.format(word=next(self._words), id=self._memory_id))
        return time.perf_counter() - started


def p95s(*clients: Client) -> list[dict[str, float]]:
    """Taken in turns, so that all meet the same noise."""
    times = [{page: [] for page in PAGES} for _ in clients]
    for _ in range(200):
        for page in PAGES:
            for client, taken in zip(clients, times, strict=True):
                taken[page].append(client.seconds(page))
    return [{page: statistics.quantiles(taken[page], n=20)[-1] for page in PAGES} for taken in times]


@contextmanager
def serving(setup: Setup) -> Iterator[tuple[Client, int]]:
    argv = [COMMAND, "serve", "--no-browser", "--port", "0"]
    with subprocess.Popen(
        argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, env=setup.env
    ) as server:
        try:
            client = Client(server.stdout.readline().split()[-1], generated.first_id(setup.data_dir))
            while client.is_inspecting():
                time.sleep(0.2)
            yield client, server.pid
        finally:
            server.terminate()


def say_worst(work: str, pages: dict[str, float], baseline: dict[str, float]) -> None:
    worst = max(PAGES, key=lambda page: pages[page] / baseline[page])
    say(f"{work}: {worst[:22]}", pages[worst], baseline[worst])


def measure_pages(smallest: Setup, largest: Setup) -> None:
    with serving(smallest) as (small, _), serving(largest) as (large, server):
        baseline, idle = p95s(small, large)
        say_worst(f"Worst page p95, {largest.size:,} to {smallest.size:,}", idle, baseline)
        search = "/memories?q={word}"
        say(f"Search p95, {largest.size:,} to {smallest.size:,}", idle[search], baseline[search])
        resident = int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(server)])) / 2**10
        print(f"An idle server at {largest.size:,}, after an inspection: {resident:,.0f} MB")
        generated.grow(largest.data_dir, 1)
        say("First page after a write, to the same page unchanged", large.seconds("/review"), idle["/review"])
        for cache in largest.home.glob("cache*"):
            cache.unlink()
        large.ask("/inspection", "POST")
        (busy,) = p95s(large)
        if not large.is_inspecting():
            print("The inspection ended before the pages were measured, which flatters the next figure.")
        say_worst("Worst page p95, inspecting to idle", busy, idle)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--detector", choices=("basic", "model"), default="basic")
    parser.add_argument("sizes", nargs="*", type=int, default=[1_000, 10_000, 100_000])
    options = parser.parse_args()
    helping = medians(21, lambda: run(COMMAND, "--help"), lambda: run(sys.executable, "-c", "import click"))
    say("mnemon-gc --help, to importing Click", *helping)
    with tempfile.TemporaryDirectory() as scratch:
        setups, firsts = [], {}
        for size in options.sizes:
            setups.append(setup := Setup(Path(scratch) / str(size), size, options.detector))
            first = firsts[size] = setup.inspect()
            print(f"First inspection of {size:,}: {first.seconds:.1f} s, at most {first.megabytes:,.0f} MB")
            say(f"Repeat inspection of {size:,}, to the floor", *medians(7, setup.inspect, setup.floor))
            (grown,) = medians(5, setup.inspect_ten_more)
            say(f"After 10 new memories in {size:,}, to the first", grown, first.seconds)
        for smaller, larger in pairwise(firsts):
            say(
                f"First inspection, {larger:,} to {smaller:,}",
                firsts[larger].seconds,
                firsts[smaller].seconds,
            )
        measure_pages(setups[0], setups[-1])


if __name__ == "__main__":
    main()
