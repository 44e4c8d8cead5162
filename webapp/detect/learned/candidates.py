"""The pairs that pass the screen, in the order in which the judge reads them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from webapp.detect.job import Job
from webapp.detect.learned import screen
from webapp.detect.learned.models import Models
from webapp.detect.learned.passages import Passage, passages
from webapp.detect.learned.verdict import Excerpt
from webapp.detect.timeline import Place, Timeline
from webapp.text.network import Floats

Wanted = Callable[[Place, Place], bool]


@dataclass(frozen=True, slots=True)
class Candidate:
    places: tuple[Place, Place]
    old: Excerpt
    new: Excerpt
    features: Floats
    screen: float
    progress: float
    """The share of the queue that came before it."""


def _screened(pieces: Sequence[Passage], asked: Sequence[int], models: Models, job: Job) -> screen.Shortlist:
    """Apart from `candidates`, so that the vectors and the whole shortlist are let go before judging."""
    vectors = models.embed(
        [p.text for p in pieces], job.cache, lambda done: job.on_step("reading", 0.15 * done)
    )
    job.on_step("finding neighbours", 0.15)
    listed = screen.draw_up(pieces, vectors, asked, job.cache)
    logits = listed.logits(models.tuning.screen)
    passed = (-logits).argsort(kind="stable")[: int((logits >= models.tuning.screen_floor).sum())]
    # The sentences of a short memory are all judged as the whole of it, so their best pair will do.
    numbers: dict[object, int] = {}
    excerpts = np.array([numbers.setdefault((p.place, p.judged), len(numbers)) for p in pieces])
    _, firsts = np.unique(excerpts[listed.pairs[passed]] @ (len(numbers), 1), return_index=True)
    kept = passed[np.sort(firsts)]
    return screen.Shortlist(listed.pairs[kept], listed.features[kept])


def candidates(
    timeline: Timeline,
    models: Models,
    job: Job,
    places: Sequence[Place],
    unsettled: Collection[Place],
    wanted: Wanted,
) -> Iterator[Candidate]:
    """The pairs among `places` that have an unsettled memory and pass the screen, likeliest first."""
    memories = [timeline.memories[place] for place in places]
    pieces = passages(memories)
    if len({piece.place for piece in pieces}) < 2:
        return
    listed = _screened(pieces, [at for at, place in enumerate(places) if place in unsettled], models, job)
    for row, logit in enumerate(listed.logits(models.tuning.screen)):
        first, second = (pieces[index] for index in listed.pairs[row])
        is_ordered = timeline.is_ordered(places[first.place], places[second.place])
        for old, new in [(first, second)] if is_ordered else [(first, second), (second, first)]:
            pair = places[old.place], places[new.place]
            if wanted(*pair):
                was, now = (Excerpt(memories[piece.place].text, piece.judged) for piece in (old, new))
                yield Candidate(pair, was, now, listed.features[row], float(logit), row / len(listed.pairs))
