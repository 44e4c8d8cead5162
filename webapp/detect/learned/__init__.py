"""The model detector: a shortlist, a screen, and a judge that gives up early on hopeless pairs."""

import time
from collections.abc import Iterator, Sequence
from itertools import islice

from webapp.detect.job import Job, Judgement, Unsaved
from webapp.detect.learned.candidates import Wanted, candidates
from webapp.detect.learned.models import EXITS, Models
from webapp.detect.learned.verdict import Excerpt, decide, outdated_logit, outdone
from webapp.detect.ledger import Ledger
from webapp.detect.timeline import Judged, Place, Timeline

_CHUNK = 192
_SECONDS_BETWEEN_NEWS = 2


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
    chunk = list(islice(queue, _CHUNK))
    while chunk:
        job.on_step("judging", 0.2 + 0.8 * chunk[0].progress)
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
        chunk = list(islice(queue, _CHUNK))
        if chunk and time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_NEWS + len(best) / 500
            yield ledger.judged | found()
    ledger.settle(found())
    yield ledger.judged
