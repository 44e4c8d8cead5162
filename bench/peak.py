"""The peak memory of a first inspection with the models, without waiting hours for the judge.

    python -m bench.peak [SIZE]

All of it is real, except that the judge reads one chunk of pairs in fifty, and the chunks between get the
same answers.
"""

import sys
import tempfile
from collections.abc import Sequence
from itertools import count, cycle, islice
from pathlib import Path

from bench.scale import Setup, run

_ONE_IN = 50


def inspect_with_a_sampled_judge() -> None:
    from webapp.cli import main
    from webapp.detect.models import Models

    real_judge, chunks, answers = Models.judge, count(), []

    def sampled(models: Models, pairs: Sequence, cache: object) -> list:
        if next(chunks) % _ONE_IN == 0 or not answers:
            answers[:] = real_judge(models, pairs, cache)
        return list(islice(cycle(answers), len(pairs)))

    Models.judge = sampled
    main(["inspect", "--json"])


def measure(size: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        setup = Setup(Path(scratch), size, "model")
        code = "from bench import peak; peak.inspect_with_a_sampled_judge()"
        first = run(sys.executable, "-c", code, env=setup.env)
        print(f"First inspection of {size:,}: at most {first.megabytes:,.0f} MB")


if __name__ == "__main__":
    measure(int(sys.argv[1]) if sys.argv[1:] else 100_000)
