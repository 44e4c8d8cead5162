"""From the judge's numbers to a verdict with a reason."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from webapp.detect import explain
from webapp.detect.basic import describe
from webapp.detect.basic.alignment import Alignment, share, topical
from webapp.detect.basic.judge import repeats
from webapp.detect.basic.patterns import Change, find_change, named_replacement, run_of, same_measure
from webapp.detect.basic.statement import Kind, Statement, Term
from webapp.detect.job import Judgement
from webapp.detect.learned.models import Tuning
from webapp.detect.timeline import is_tied_to_its_day
from webapp.model import Span, Verdict
from webapp.text.network import Floats
from webapp.text.tokens import sentences, tokens

CLAIM, DOUBT = 0.55, 0.3
_SPELLED_OUT = 0.7
# A duplicate or a superseded memory can be purged in bulk, so doubt goes against both.
_DUPLICATE, _PARTIAL, _PARTIAL_WITH_A_REST = 0.85, 0.4, 0.06


@dataclass(frozen=True, slots=True)
class Excerpt:
    """The part of a memory that was judged."""

    memory: str
    span: Span

    @property
    def text(self) -> str:
        return self.memory[slice(*self.span)]

    def statements(self) -> list[Statement]:
        start, end = self.span
        spans = [(start + low, start + high) for low, high in sentences(self.text)] or [(start, end)]
        return [Statement(self.memory, tokens(self.memory, span)) for span in spans]


def outdated_logit(logits: Floats) -> float:
    compatible, superseded, partial, duplicate = logits
    return float(np.logaddexp(superseded, partial) - np.logaddexp(compatible, duplicate))


def _chance(logit: float) -> float:
    return float(1 / (1 + np.exp(-logit)))


def decide(old: Excerpt, new: Excerpt, logits: Floats, screen: float, tuning: Tuning) -> Judgement | None:
    if repeats(old.memory, new.memory):
        return describe.duplicate(old.memory, 0.99)
    same = _chance(logits[3] - np.logaddexp.reduce(logits[:3]))
    if same >= _DUPLICATE:
        return describe.duplicate(old.memory, same) if _nothing_is_left_out(old, new) else None
    score = _chance(float(np.dot(tuning.calibration, (outdated_logit(logits), screen, 0, 1))))
    if score < _SPELLED_OUT and _is_spelled_out(old, new):
        score = _SPELLED_OUT
    if score < DOUBT or old.text == new.text:
        return None
    pair, change = _what_changed(old, new)
    if score < CLAIM:
        return describe.judgement(pair, change, Verdict.CONFLICT, score)
    loses = _loses(old, pair, change, _chance(logits[2] - logits[1]))
    return describe.judgement(pair, change, Verdict.PARTIAL if loses else Verdict.SUPERSEDED, score, loses)


def outdone(judgement: Judgement, behind: float, tuning: Tuning) -> Judgement | None:
    """News usually replaces one memory, so a pair loses score when another old one fits it better."""
    if judgement.verdict is Verdict.DUPLICATE or behind <= 0:
        return judgement
    score = _chance(np.log(judgement.score / (1 - judgement.score)) + tuning.calibration[2] * behind)
    if score >= CLAIM:
        return replace(judgement, score=score)
    return replace(judgement, verdict=Verdict.CONFLICT, score=score, loses="") if score >= DOUBT else None


def _is_spelled_out(old: Excerpt, new: Excerpt) -> bool:
    """The new text itself names the old value as replaced, which outweighs the judge's doubt."""
    pairs = (Alignment(one, other) for other in new.statements() if other.retired for one in old.statements())
    return any((change := find_change(pair)) and change == named_replacement(pair) for pair in pairs)


def _nothing_is_left_out(old: Excerpt, new: Excerpt) -> bool:
    """The judge saw all of the old memory, and the new one has its every name and value."""
    said = {token.stem for token in tokens(new.memory)}
    exact = [term for s in old.statements() for term in s.terms if term.kind is not Kind.WORD]
    is_whole = old.text.strip() == old.memory.strip()
    return is_whole and not is_tied_to_its_day(old.memory) and all(term.stem in said for term in exact)


def _what_changed(old: Excerpt, new: Excerpt) -> tuple[Alignment, Change]:
    """The judge gives no reasons, so the words must: a known pattern, or else the parts that differ most."""
    pairs = [Alignment(one, other) for one in old.statements() for other in new.statements()]
    pairs.sort(key=lambda pair: (not pair.gone, -_closeness(pair)))
    for pair in pairs:
        if change := find_change(pair):
            return pair, change
    pair = pairs[0]
    rivals = _rival_values(pair)
    if rivals and len(pair.shared) >= 2:
        was, now = max(
            rivals, key=lambda rival: len(_around(pair.old, rival[0]) & _around(pair.new, rival[1]))
        )
        if _around(pair.old, was) & _around(pair.new, now) or len(rivals) == 1:
            return pair, Change(0, _values_from(was, pair.gone), _values_from(now, pair.came))
    gone, came = _in_closest_clause(pair.old, pair.gone, pair.new), pair.came
    return pair, Change(0, gone or pair.old.terms, came, is_reworded=True)


def _rival_values(pair: Alignment) -> list[tuple[Term, Term]]:
    return [(was, now) for was in pair.gone for now in pair.came if same_measure(pair, was, now)]


def _closeness(pair: Alignment) -> float:
    return len(pair.shared) + pair.new.announces_change / 2 + bool(pair.shared and _rival_values(pair))


def _around(statement: Statement, term: Term) -> set[str]:
    return {other.stem for other in statement.terms if 0 < abs(other.index - term.index) <= 2}


def _values_from(first: Term, terms: Sequence[Term]) -> list[Term]:
    return run_of([term for term in terms if term.kind.is_value and term.index >= first.index])


def _in_closest_clause(statement: Statement, terms: Sequence[Term], other: Statement) -> list[Term]:
    def closeness(clause: int) -> float:
        return share(topical([term for term in statement.terms if term.clause == clause]), other.stems)

    closest = max(sorted({term.clause for term in terms}), key=closeness, default=0)
    return [term for term in terms if term.clause == closest]


def _loses(old: Excerpt, pair: Alignment, change: Change, chance_of_partial: float) -> str:
    rest = list(describe.untouched(pair, change))
    if old.text.strip() != old.memory.strip():
        # The judge never saw the rest, so nothing says that it is outdated too.
        start, end = old.span
        return explain.remainder(
            old.memory, rest or [span for span in ((0, start), (end, len(old.memory))) if span[0] < span[1]]
        )
    if rest and chance_of_partial >= _PARTIAL_WITH_A_REST:
        return explain.remainder(old.memory, rest)
    if chance_of_partial >= _PARTIAL:
        # The rest shares a clause with the change, so show all but the changed words.
        cut = (
            explain.spans_of(old.memory, [term.token for term in change.gone])
            if not change.is_reworded
            else ()
        )
        edges = [0, *(edge for span in cut for edge in span), len(old.memory)]
        return explain.remainder(
            old.memory, [s for s in zip(edges[::2], edges[1::2], strict=True) if s[0] < s[1]]
        )
    return ""
