"""The peak memory of a first inspection with the models, without waiting hours for the judge.

    python -m bench.peak [SIZE]

All of it is real, except that the judge reads one chunk of pairs in fifty, and the chunks between get the
same answers. The queue is in order of likelihood, so about as many findings come out.
"""

import sys
import tempfile
from collections.abc import Sequence
from itertools import count, cycle, islice
from pathlib import Path

from bench.scale import Setup, run

_ONE_IN = 50


def inspect_with_a_hurried_judge() -> None:
    from webapp.cli import main
    from webapp.detect.learned.models import Models

    really, chunks, answers = Models._run, count(), []

    def hurried(models: Models, pairs: Sequence, floors: Sequence) -> list[list[float]]:
        if next(chunks) % _ONE_IN == 0:
            answers[:] = really(models, pairs, floors)
        return list(islice(cycle(answers), len(pairs)))

    Models._run = hurried
    main(["inspect", "--json"])


def measure(size: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        setup = Setup(Path(scratch), size, "model")
        code = "from bench import peak; peak.inspect_with_a_hurried_judge()"
        first = run(sys.executable, "-c", code, env=setup.env)
        print(f"First inspection of {size:,}: at most {first.megabytes:,.0f} MB (target 2,000 at 100,000)")


if __name__ == "__main__":
    measure(int(sys.argv[1]) if sys.argv[1:] else 100_000)
