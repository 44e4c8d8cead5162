"""The model detector: a shortlist, a screen, and a judge that gives up early on hopeless pairs."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from webapp.detect.job import Job, Judgement, Unsaved
from webapp.detect.learned import screen
from webapp.detect.learned.models import EXITS, Models
from webapp.detect.learned.passages import passages
from webapp.detect.learned.verdict import Excerpt, decide, outdated_logit, outdone
from webapp.detect.ledger import Ledger
from webapp.detect.timeline import Judged, Place, Timeline
from webapp.text.network import Floats

_CHUNK = 192
_SECONDS_BETWEEN_NEWS = 2

Wanted = Callable[[Place, Place], bool]


@dataclass(frozen=True, slots=True)
class Candidate:
    places: tuple[Place, Place]
    old: Excerpt
    new: Excerpt
    features: Floats
    screen: float


def candidates(
    timeline: Timeline,
    models: Models,
    job: Job,
    places: Sequence[Place],
    unsettled: Collection[Place],
    wanted: Wanted,
) -> list[Candidate]:
    """The pairs among `places` that have an unsettled memory and pass the screen, likeliest first."""
    memories = [timeline.memories[place] for place in places]
    pieces = passages(memories)
    if len({piece.place for piece in pieces}) < 2:
        return []
    vectors = models.embed(
        [p.text for p in pieces], job.cache, lambda done: job.on_step("reading", 0.15 * done)
    )
    job.on_step("finding neighbours", 0.15)
    listed = screen.draw_up(
        pieces, vectors, [at for at, place in enumerate(places) if place in unsettled], job.cache
    )
    logits = listed.logits(models.tuning.screen)
    passed = (-logits).argsort(kind="stable")[: int((logits >= models.tuning.screen_floor).sum())]
    found: dict[object, Candidate] = {}
    for row, features in zip(passed, listed.features[passed], strict=True):
        first, second = (pieces[index] for index in listed.pairs[row])
        is_ordered = timeline.is_ordered(places[first.place], places[second.place])
        for old, new in [(first, second)] if is_ordered else [(first, second), (second, first)]:
            pair = places[old.place], places[new.place]
            if wanted(*pair):
                was, now = (Excerpt(memories[piece.place].text, piece.judged) for piece in (old, new))
                candidate = Candidate(pair, was, now, features, float(logits[row]))
                found.setdefault((pair, old.judged, new.judged), candidate)
    return list(found.values())


def judge_all(
    timeline: Timeline, models: Models, job: Job, places: Sequence[Place], wanted: Wanted
) -> Iterator[Judged]:
    """Yields all that is judged so far, every few seconds and at the end."""
    ledger, tuning = Ledger(timeline, places, job.cache, models.version), models.tuning
    queue = candidates(
        timeline, models, job, places, ledger.unsettled, lambda *pair: wanted(*pair) and ledger.is_open(*pair)
    )
    best: dict[tuple[Place, Place], tuple[Judgement, float, Excerpt]] = {}
    leads: dict[Excerpt, float] = {}

    def found() -> Judged:
        ranked = {pair: outdone(j, leads[new] - logit, tuning) for pair, (j, logit, new) in best.items()}
        return {pair: judgement for pair, judgement in ranked.items() if judgement}

    # Verdicts are saved only so that a long job can resume. Afterwards the ledger stands for them.
    verdicts, due = job.cache if ledger.fresh else Unsaved(), 0.0
    for start in range(0, len(queue), _CHUNK):
        job.on_step("judging", 0.2 + 0.8 * start / len(queue))
        chunk = queue[start : start + _CHUNK]
        floors = tuning.floors([candidate.screen for candidate in chunk])
        outputs = models.judge([(c.old.text, c.new.text) for c in chunk], floors, verdicts)
        for candidate, logits in zip(chunk, (output[EXITS:] for output in outputs), strict=True):
            if len(logits) and (
                judgement := decide(candidate.old, candidate.new, logits, candidate.screen, tuning)
            ):
                logit, rival = outdated_logit(logits), best.get(candidate.places)
                leads[candidate.new] = max(leads.get(candidate.new, logit), logit)
                if rival is None or judgement.score > rival[0].score:
                    best[candidate.places] = judgement, logit, candidate.new
        if time.monotonic() >= due and start + _CHUNK < len(queue):
            due = time.monotonic() + _SECONDS_BETWEEN_NEWS + len(best) / 500
            yield ledger.judged | found()
    ledger.settle(found())
    yield ledger.judged
