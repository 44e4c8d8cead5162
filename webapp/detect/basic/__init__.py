"""The detector that needs no model: shared words, alignment, negation and numbers."""

from functools import lru_cache

from webapp.detect import shortlist
from webapp.detect.basic.judge import judge
from webapp.detect.basic.statement import Statement
from webapp.detect.job import Judgement, OnStep
from webapp.detect.timeline import Judged, Timeline

_NEIGHBOURS = 6


def judge_all(timeline: Timeline, on_step: OnStep) -> Judged:
    on_step("finding neighbours", 0.05)
    sentences = shortlist.split(timeline.memories)

    @lru_cache(maxsize=20_000)
    def statement(index: int) -> Statement:
        return Statement(timeline.memories[sentences[index].place].text, sentences[index].tokens)

    pairs = sorted(set(shortlist.neighbours(sentences, shortlist.vectors(sentences), _NEIGHBOURS)))
    judged: dict[tuple[int, int], Judgement] = {}
    for done, (first, second) in enumerate(pairs):
        if done % 500 == 0:
            on_step("comparing", 0.3 + 0.7 * done / len(pairs))
        ordered = timeline.is_ordered(sentences[first].place, sentences[second].place)
        for old, new in [(first, second)] if ordered else [(first, second), (second, first)]:
            key = sentences[old].place, sentences[new].place
            judgement = judge(statement(old), statement(new))
            if judgement and (key not in judged or judgement.score > judged[key].score):
                judged[key] = judgement
    return judged
