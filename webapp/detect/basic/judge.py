"""From a change between two sentences to a verdict on two memories."""

from functools import lru_cache

from webapp.detect import explain
from webapp.detect.basic import describe
from webapp.detect.basic.alignment import Alignment
from webapp.detect.basic.patterns import find_change
from webapp.detect.basic.statement import Statement
from webapp.detect.job import Judgement
from webapp.detect.timeline import is_tied_to_its_day
from webapp.model import Verdict
from webapp.text.tokens import sentences, tokens

_DOUBTFUL_SCORE = 0.45
_MOST = 40


def judge(old: Statement, new: Statement) -> Judgement | None:
    if repeats(old.text, new.text):
        return describe.duplicate(old.text, 0.97)
    pair = Alignment(old, new)
    change = find_change(pair)
    if change is None:
        return None
    if change.doubtful:
        return describe.judgement(pair, change, Verdict.CONFLICT, _DOUBTFUL_SCORE)
    loses = explain.remainder(old.text, describe.untouched(pair, change))
    return describe.judgement(
        pair, change, Verdict.PARTIAL if loses else Verdict.SUPERSEDED, change.score, loses
    )


def repeats(old: str, new: str) -> bool:
    """Every sentence of the old text stands whole in the new one."""
    if old.strip().rstrip(".。!")[1:] not in new or is_tied_to_its_day(old):
        return False
    theirs = {new[start:end].rstrip(".。!").casefold() for start, end in sentences(new)}
    return all(old[start:end].rstrip(".。!").casefold() in theirs for start, end in sentences(old))


@lru_cache(maxsize=4096)
def would_lose(old: str, new: str) -> str:
    """What is plainly left over when `new` replaces `old`, for a pair that no finding speaks of."""
    olds, news = (
        [Statement(text, tokens(text, span)) for span in sentences(text)[:_MOST]] for text in (old, new)
    )
    if repeats(new, old):
        return explain.remainder(
            old, [span for span in sentences(old) if not repeats(old[slice(*span)], new)]
        )
    found = (judgement for one in olds for other in news if (judgement := judge(one, other)))
    return min((j.loses for j in found if j.verdict is not Verdict.CONFLICT), key=len, default="")
