"""One search of a store, with a family of models or with none: from its statements to judged pairs."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from webapp.detect import explain, loss, verdict
from webapp.detect.candidates import Candidates
from webapp.detect.incremental import EarlierJudgements
from webapp.detect.job import Job
from webapp.detect.models import Models
from webapp.detect.shortlist import Neighbours, Shortlist
from webapp.detect.timeline import Judged, Place, Timeline
from webapp.detect.verdict import Case, Ruling

Wanted = Callable[[Place, Place], bool]

_CHUNK = 128
_SECONDS_BETWEEN_NEWS = 2


class Search:
    """Among the memories at `places`, for the pairs that are `wanted` and that the cache has not settled."""

    def __init__(
        self, timeline: Timeline, job: Job, places: Sequence[Place], wanted: Wanted, models: Models | None
    ) -> None:
        self._timeline, self._job, self._wanted, self._models = timeline, job, wanted, models
        self._ledger = EarlierJudgements(
            timeline, places, job.judgements, models.version if models else "basic"
        )
        self._shortlist = Shortlist({place: timeline.memories[place].text for place in places}, job.cache)
        self._candidates = Candidates(self._shortlist, timeline)
        self._recurring = self._shortlist.index.recurring_frames()
        self._rulings: dict[tuple[Place, Place], list[Ruling]] = defaultdict(list)
        self._checked_for_repeats: set[tuple[Place, Place]] = set()
        self._duplicates: Judged = {}

    def run(self) -> Iterator[Judged]:
        """Yields all that is judged so far, every few seconds and at the end."""
        job, shortlist, ledger = self._job, self._shortlist, self._ledger
        if self._models:
            shortlist.embed(self._models, job.cache, lambda done: job.on_step("reading", 0.3 * done))
        job.on_step("finding neighbours", 0.3)
        asked = shortlist.affected_by(ledger.unsettled)
        neighbours, due = shortlist.neighbours(asked), time.monotonic() + _SECONDS_BETWEEN_NEWS
        for done in range(0, len(asked), _CHUNK):
            job.on_step("comparing", 0.35 + 0.65 * done / len(asked))
            self._weigh([verdict.without_siblings(list(self._cases(n))) for n in islice(neighbours, _CHUNK)])
            if (started := time.monotonic()) >= due:
                yield self._without_lists(ledger.judged | self._found())
                # Showing findings early may take a tenth of the time at most.
                due = time.monotonic() + max(_SECONDS_BETWEEN_NEWS, 10 * (time.monotonic() - started))
        ledger.settle(self._found())
        yield self._without_lists(ledger.judged)

    def _cases(self, near: Neighbours) -> Iterator[Case]:
        shortlist, timeline = self._shortlist, self._timeline
        renamed = dict(self._candidates.renamed_by(near.row))
        for other in dict.fromkeys([*renamed, *near.by_wording, *near.by_meaning]):
            is_ordered = timeline.is_ordered(shortlist.place(other), shortlist.place(near.row))
            for old, new in [(other, near.row)] if is_ordered else [(other, near.row), (near.row, other)]:
                pair = shortlist.place(old), shortlist.place(new)
                if not (self._wanted(*pair) and self._ledger.is_open(*pair)) or self._is_duplicate(old, new):
                    continue
                evidence = renamed.get(old) or self._candidates.between(old, new, near)
                frame = int(shortlist.index.frames[old])
                if evidence and (evidence.is_announced or frame not in self._recurring):
                    olds, news = map(shortlist.statements, pair)
                    in_one_sitting, cosine = timeline.in_one_sitting(*pair), shortlist.cosine(old, new)
                    yield Case(pair, evidence, olds, news, in_one_sitting, cosine, frame)

    def _is_duplicate(self, old: int, new: int) -> bool:
        """Of two statements' memories. Each pair of memories that shares a frame is checked once."""
        shortlist, frames = self._shortlist, self._shortlist.index.frames
        pair = shortlist.place(old), shortlist.place(new)
        if frames[old] == frames[new] and pair not in self._checked_for_repeats:
            self._checked_for_repeats.add(pair)
            olds, news = map(shortlist.statements, pair)
            if span := loss.repeated_in(olds, news):
                self._duplicates[pair] = explain.duplicate(olds[0].source, news[0].excerpt(span))
        return pair in self._duplicates

    def _weigh(self, rivals: Sequence[Sequence[Case]]) -> None:
        """Each group holds the cases of one new statement."""
        asked = [case for cases in rivals for case in cases if self._models and case.suits_the_judge]
        odds = self._models.judge([case.texts for case in asked], self._job.cache) if self._models else []
        answers = dict(zip(asked, odds, strict=True))
        for cases in rivals:
            for ruling in verdict.rulings(cases, answers):
                self._rulings[ruling.case.places].append(ruling)

    def _found(self) -> Judged:
        return {
            pair: verdict.judgement(rulings) for pair, rulings in self._rulings.items()
        } | self._duplicates

    def _without_lists(self, judged: Judged) -> Judged:
        """A frame may have come to recur since a pair was judged."""
        return {
            pair: judgement for pair, judgement in judged.items() if judgement.frame not in self._recurring
        }
