"""From evidence, and the judge's view of it, to a verdict on two memories."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import exp, log

from webapp.detect import explain, loss
from webapp.detect.evidence import Basis, Evidence
from webapp.detect.job import Judgement
from webapp.detect.language import lexicon, tasks
from webapp.detect.language.phrases import unaccounted
from webapp.detect.language.terms import Kind
from webapp.detect.models import Odds
from webapp.detect.timeline import CONFLICT_SCORE, Place
from webapp.domain import Verdict
from webapp.text.statements import Statement

# The log-odds that the judge must pass. Below zero it only vetoes what the words show.
_BARS = {Basis.CLOSING: -2.0, Basis.DENIAL: -2.0, Basis.PATTERN: -2.0, Basis.SWAP: 1.0, Basis.REWORDING: 1.6}
_SURE, _CLEAR = 2.0, 1.0
"""To vouch for a purge, the judge must give these log-odds, and a rewording pass its bar by so much."""


@dataclass(frozen=True, eq=False)
class Case:
    """Evidence between two statements, with what is known of their memories."""

    places: tuple[Place, Place]
    evidence: Evidence
    olds: Sequence[Statement]
    news: Sequence[Statement]
    in_one_sitting: bool
    cosine: float
    frame: int

    @property
    def needs_the_judge(self) -> bool:
        return self.evidence.basis in (Basis.SWAP, Basis.REWORDING)

    @property
    def suits_the_judge(self) -> bool:
        """It cannot follow a to-do or a name through technical notes, and would veto the true ones."""
        if self.evidence.basis in (Basis.CLOSING, Basis.DENIAL):
            return len(self.olds) == 1 and not tasks.is_ticked(self.evidence.pair.new)
        return self.evidence.basis is not Basis.RENAME

    @property
    def texts(self) -> tuple[str, str]:
        """What the judge reads. A reworded statement may need the rest of its memory to make sense."""
        old, new = self.evidence.pair.old, self.evidence.pair.new
        if self.evidence.basis is not Basis.REWORDING:
            return _with_subject(old.statement), _with_subject(new.statement)
        olds = self.olds if old.word_at(0) in lexicon.PRONOUNS else [old.statement]
        news = self.news if new.is_brief else [new.statement]
        return " ".join(each.text for each in olds), " ".join(each.text for each in news)


def _with_subject(statement: Statement) -> str:
    return ": ".join([*statement.subject[-1:], statement.text])


@dataclass(frozen=True)
class Ruling:
    case: Case
    score: float
    is_sure: bool
    """Whether the whole outdated phrase is shown to be replaced, so that it could be purged."""


def without_siblings(cases: Sequence[Case]) -> list[Case]:
    """Of one new statement's cases. Entries of one sitting belong together, unless they tell of a change."""
    bare = {
        frozenset(case.places) for case in cases if case.in_one_sitting and not case.evidence.is_announced
    }
    is_list = len(bare) > 1

    def is_sibling(case: Case) -> bool:
        evidence = case.evidence
        if evidence.basis is Basis.REWORDING:
            return case.in_one_sitting and not evidence.pair.new.announces_change
        if evidence.basis is Basis.SWAP and case.in_one_sitting:
            return is_list or any(term.kind is Kind.WORD for term in evidence.change.gone)
        return is_list and not evidence.is_announced

    return [case for case in cases if not is_sibling(case)]


def rulings(cases: Sequence[Case], answers: Mapping[Case, Odds]) -> Iterator[Ruling]:
    """Those of one new statement's cases that stand."""
    best = max((answers[case].outdated for case in cases if case in answers), default=0)
    shown = {
        c for c in cases if not c.needs_the_judge and not unaccounted(c.evidence.pair, c.evidence.change)
    }
    for case in cases:
        evidence, odds, is_shown = case.evidence, answers.get(case), case in shown
        if shown and not is_shown and evidence.basis in (Basis.PATTERN, Basis.REWORDING):
            continue  # The news fits another statement word for word, so it is about that one.
        if odds is None:
            yield Ruling(case, evidence.change.score, is_shown and not evidence.may_be_narrower)
        elif (margin := odds.outdated + _support(case, best - odds.outdated) - _BARS[evidence.basis]) > 0:
            is_vouched_for = odds.outdated >= _SURE and odds.only_in_part < 0 and _is_plain(case, margin)
            is_sure = (is_shown or is_vouched_for) and not evidence.may_be_narrower
            yield Ruling(case, min(1 / (1 + exp(-margin / 2)), 0.99), is_sure)


def _is_plain(case: Case, margin: float) -> bool:
    """A pattern may differ in a verb. A rewording needs a clear pass, one subject, and more than a "not"."""
    evidence, pair = case.evidence, case.evidence.pair
    if evidence.basis is Basis.PATTERN:
        return len(unaccounted(pair, evidence.change)) <= 1
    if evidence.basis is not Basis.REWORDING:
        return True
    if not pair.has_common_subject:
        return False
    is_told = evidence.is_announced or pair.new.opens_in_the_past or not evidence.change.is_reworded
    return margin >= _CLEAR and (tasks.is_done(pair.new) if tasks.is_open(pair.old) else is_told)


def _support(case: Case, behind: float) -> float:
    """What else speaks for a rewording or against it, in log-odds. `behind` is a rival pair's lead."""
    if case.evidence.basis is not Basis.REWORDING:
        return 0
    pair = case.evidence.pair
    return (
        1.4 * pair.new.announces_change
        + 0.8 * pair.new.hints_at_change
        + 1.5 * tasks.is_open(pair.old)
        + 0.5 * min(len(pair.shared), 3)
        + 3 * (case.cosine - 0.55)
        - 0.9 * (not case.evidence.change.is_reworded)  # Two numbers alone excite the judge.
        - 0.5 * log(len(case.olds))
        - 3 * case.in_one_sitting
        - 3 * bool(pair.old.statement.code or pair.new.statement.code)  # It learned on plain prose.
        - behind
    )


def judgement(kept: Sequence[Ruling]) -> Judgement:
    """From all the rulings on one pair of memories."""
    best = max(kept, key=lambda ruling: ruling.score)
    case, evidence = best.case, best.case.evidence
    changed = [ruling.case.evidence for ruling in kept if ruling.is_sure and not ruling.case.needs_the_judge]
    loses = loss.lost(case.olds, case.news, [(each.pair, each.change) for each in (*changed, evidence)])
    verdict, score = Verdict.PARTIAL if loses else Verdict.SUPERSEDED, best.score
    if (case.in_one_sitting and not evidence.is_announced) or not (loses or best.is_sure):
        verdict, score = Verdict.CONFLICT, min(score, CONFLICT_SCORE)
    found = explain.change(evidence.pair, evidence.change, verdict, score, loses)
    return found if evidence.is_announced else replace(found, frame=case.frame)
