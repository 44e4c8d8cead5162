"""The model detector: a shortlist, a screen, the judge's first layers, and then the rest of it."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from webapp.detect.job import Job, Judgement
from webapp.detect.learned import screen
from webapp.detect.learned.models import Models
from webapp.detect.learned.passages import passages
from webapp.detect.learned.verdict import Excerpt, decide, outdated_logit, outdone
from webapp.detect.timeline import Judged, Place, Timeline

_CHUNK = 96
_SECONDS_BETWEEN_NEWS = 2

Wanted = Callable[[Place, Place], bool]


@dataclass(frozen=True)
class Candidate:
    places: tuple[Place, Place]
    old: Excerpt
    new: Excerpt
    features: Sequence[float]
    screen: float


def candidates(
    timeline: Timeline, models: Models, job: Job, places: Sequence[Place], wanted: Wanted
) -> list[Candidate]:
    """The pairs among `places` that pass the screen, likeliest first."""
    memories = [timeline.memories[place] for place in places]
    pieces = passages(memories)
    if len({piece.place for piece in pieces}) < 2:
        return []
    vectors = models.embed(
        [p.text for p in pieces], job.cache, lambda done: job.on_step("reading", 0.15 * done)
    )
    job.on_step("finding neighbours", 0.15)
    listed = screen.draw_up(pieces, vectors)
    logits = listed.logits(models.tuning.screen)
    found: dict[object, Candidate] = {}
    for row in (-logits).argsort(kind="stable")[: int((logits >= models.tuning.screen_floor).sum())]:
        first, second = (pieces[index] for index in listed.pairs[row])
        is_ordered = timeline.is_ordered(places[first.place], places[second.place])
        for old, new in [(first, second)] if is_ordered else [(first, second), (second, first)]:
            pair = places[old.place], places[new.place]
            if wanted(*pair):
                was, now = (Excerpt(memories[piece.place].text, piece.judged) for piece in (old, new))
                candidate = Candidate(pair, was, now, listed.features[row].tolist(), float(logits[row]))
                found.setdefault((pair, old.judged, new.judged), candidate)
    return list(found.values())


def judge_all(
    timeline: Timeline, models: Models, job: Job, places: Sequence[Place], wanted: Wanted
) -> Iterator[Judged]:
    """Yields all that is judged so far, every few seconds and at the end."""
    queue, tuning = candidates(timeline, models, job, places, wanted), models.tuning
    best: dict[tuple[Place, Place], tuple[Judgement, float, Excerpt]] = {}
    due = 0.0
    leads: dict[Excerpt, float] = {}
    for start in range(0, len(queue), _CHUNK):
        job.on_step("judging", 0.2 + 0.8 * start / len(queue))
        chunk = queue[start : start + _CHUNK]
        floors = [tuning.early_floor - tuning.early_trust * candidate.screen for candidate in chunk]
        outputs = models.judge([(c.old.text, c.new.text) for c in chunk], floors, job.cache)
        for candidate, floor, output in zip(chunk, floors, outputs, strict=True):
            if output[0] >= floor and (
                judgement := decide(candidate.old, candidate.new, output[1:], candidate.screen, tuning)
            ):
                logit, rival = outdated_logit(output[1:]), best.get(candidate.places)
                leads[candidate.new] = max(leads.get(candidate.new, logit), logit)
                if rival is None or judgement.score > rival[0].score:
                    best[candidate.places] = judgement, logit, candidate.new
        if time.monotonic() < due and start + _CHUNK < len(queue):
            continue
        due = time.monotonic() + _SECONDS_BETWEEN_NEWS + len(best) / 500
        ranked = {pair: outdone(j, leads[new] - logit, tuning) for pair, (j, logit, new) in best.items()}
        yield {pair: judgement for pair, judgement in ranked.items() if judgement}
