"""One search of a store, with a family of models or with none: from its statements to judged pairs."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from webapp.detect import explain, loss, verdict
from webapp.detect.candidates import renamed_by, strongest_evidence
from webapp.detect.incremental import EarlierJudgements
from webapp.detect.job import Job
from webapp.detect.models import Models
from webapp.detect.shortlist import Neighbours, Shortlist
from webapp.detect.timeline import Judgements, Position, Timeline
from webapp.detect.verdict import Candidate, Scored

PairFilter = Callable[[Position, Position], bool]

_CHUNK = 128
_SECONDS_BETWEEN_YIELDS = 2


class Search:
    """Judges the wanted pairs among the memories at `positions`, other than those judged before."""

    def __init__(
        self,
        timeline: Timeline,
        job: Job,
        positions: Sequence[Position],
        is_wanted: PairFilter,
        models: Models | None,
    ) -> None:
        self._timeline, self._job, self._is_wanted, self._models = timeline, job, is_wanted, models
        version = models.version if models else "basic"
        memories = {position: timeline.memories[position] for position in positions}
        self._earlier = EarlierJudgements(memories, job.judgements, version)
        self._shortlist = Shortlist({position: each.text for position, each in memories.items()}, job.cache)
        self._recurring = self._shortlist.index.recurring_templates()
        self._accepted: dict[tuple[Position, Position], list[Scored]] = defaultdict(list)
        self._checked_for_repeats: set[tuple[Position, Position]] = set()
        self._duplicates: Judgements = {}

    def run(self) -> Iterator[Judgements]:
        """Yields all that is judged so far, every few seconds and at the end."""
        job, shortlist, earlier = self._job, self._shortlist, self._earlier
        if self._models:
            shortlist.embed(self._models, job.cache, lambda done: job.on_step("reading", 0.3 * done))
        job.on_step("finding neighbours", 0.3)
        rows = shortlist.affected_by(earlier.pending)
        neighbours, due = shortlist.neighbours(rows), time.monotonic() + _SECONDS_BETWEEN_YIELDS
        for done in range(0, len(rows), _CHUNK):
            job.on_step("comparing", 0.35 + 0.65 * done / len(rows))
            self._score([list(self._candidates(near)) for near in islice(neighbours, _CHUNK)])
            if (started := time.monotonic()) >= due:
                yield self._without_lists(earlier.judged | self._found())
                # Showing findings early may take a tenth of the time at most.
                due = time.monotonic() + max(_SECONDS_BETWEEN_YIELDS, 10 * (time.monotonic() - started))
        earlier.save(self._found())
        yield self._without_lists(earlier.judged)

    def _candidates(self, near: Neighbours) -> Iterator[Candidate]:
        shortlist, timeline = self._shortlist, self._timeline
        renamed = dict(renamed_by(shortlist, timeline, near.row))
        for other in dict.fromkeys([*renamed, *near.by_wording, *near.by_meaning]):
            is_ordered = timeline.is_ordered(shortlist.memory_of(other), shortlist.memory_of(near.row))
            for old, new in [(other, near.row)] if is_ordered else [(other, near.row), (near.row, other)]:
                pair = shortlist.memory_of(old), shortlist.memory_of(new)
                is_due = self._is_wanted(*pair) and self._earlier.needs_judging(*pair)
                if not is_due or self._is_duplicate(old, new):
                    continue
                evidence = renamed.get(old) or strongest_evidence(shortlist, old, new, near)
                template = int(shortlist.index.templates[old])
                if evidence and (evidence.is_announced or template not in self._recurring):
                    olds, news = map(shortlist.statements, pair)
                    together, cosine = timeline.written_together(*pair), shortlist.cosine(old, new)
                    yield Candidate(pair, evidence, olds, news, together, cosine, template)

    def _is_duplicate(self, old: int, new: int) -> bool:
        """Whether the new row's memory repeats the old row's. Only rows with one template are checked."""
        shortlist, templates = self._shortlist, self._shortlist.index.templates
        pair = shortlist.memory_of(old), shortlist.memory_of(new)
        if templates[old] == templates[new] and pair not in self._checked_for_repeats:
            self._checked_for_repeats.add(pair)
            olds, news = map(shortlist.statements, pair)
            if span := loss.repeated_in(olds, news):
                self._duplicates[pair] = explain.duplicate(olds[0].source, news[0].excerpt(span))
        return pair in self._duplicates

    def _score(self, groups: Sequence[Sequence[Candidate]]) -> None:
        """Each group holds the candidates of one new statement. The judge reads all groups in one batch."""
        groups = [verdict.without_list_entries(group) for group in groups]
        asked = [each for group in groups for each in group if self._models and each.suits_the_judge]
        odds = self._models.judge([each.texts for each in asked], self._job.cache) if self._models else []
        answers = dict(zip(asked, odds, strict=True))
        for group in groups:
            for scored in verdict.accepted(group, answers):
                self._accepted[scored.candidate.positions].append(scored)

    def _found(self) -> Judgements:
        return {pair: verdict.judgement(each) for pair, each in self._accepted.items()} | self._duplicates

    def _without_lists(self, judged: Judgements) -> Judgements:
        """Drops cached judgements whose template has since turned out to be that of a list or a log."""
        return {pair: each for pair, each in judged.items() if each.template not in self._recurring}
