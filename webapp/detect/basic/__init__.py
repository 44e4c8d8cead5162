"""The detector that needs no model: shared words, alignment, negation and numbers."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from webapp.detect import shortlist
from webapp.detect.basic.judge import judge
from webapp.detect.basic.statement import Statement
from webapp.detect.job import Cache, Job
from webapp.detect.ledger import Ledger
from webapp.detect.timeline import Judged, Timeline
from webapp.text.tokens import tokens

_NEIGHBOURS = 6
_BLOCK = 500


def _pairs(sentences: Sequence[shortlist.Sentence], ledger: Ledger, cache: Cache) -> shortlist.Rows:
    wording = shortlist.Wording(sentences, cache)
    rows = wording.rows_of(ledger.unsettled)
    asked = range(len(sentences)) if wording.are_most(rows) else {*rows, *wording.partners(rows)}
    pairs = wording.neighbours(np.fromiter(asked, np.int64), _NEIGHBOURS)
    return shortlist.distinct(pairs[np.isin(pairs, rows).any(axis=1)])


def judge_all(timeline: Timeline, job: Job) -> Judged:
    job.on_step("finding neighbours", 0.05)
    sentences = shortlist.split(timeline.memories)
    if not sentences:
        return {}
    ledger = Ledger(timeline, range(len(timeline.memories)), job.cache, "basic")

    @lru_cache(maxsize=150_000)
    def statement(row: int) -> Statement:
        text = timeline.memories[sentences[row].place].text
        return Statement(text, tokens(text, sentences[row].span))

    pairs = _pairs(sentences, ledger, job.cache)
    found: Judged = {}
    for start in range(0, len(pairs), _BLOCK):
        job.on_step("comparing", 0.3 + 0.7 * start / len(pairs))
        for first, second in pairs[start : start + _BLOCK].tolist():
            ordered = timeline.is_ordered(sentences[first].place, sentences[second].place)
            for old, new in [(first, second)] if ordered else [(first, second), (second, first)]:
                key = sentences[old].place, sentences[new].place
                judgement = judge(statement(old), statement(new)) if ledger.is_open(*key) else None
                if judgement and (key not in found or judgement.score > found[key].score):
                    found[key] = judgement
    ledger.settle(found)
    return ledger.judged
