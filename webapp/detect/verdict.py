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
from webapp.detect.models import LogOdds
from webapp.detect.timeline import CONFLICT_SCORE, Position
from webapp.domain import Verdict
from webapp.text.statements import Statement

# The log-odds that the judge must exceed to confirm these kinds. It can only veto the others.
_THRESHOLDS = {Basis.SWAP: 1.0, Basis.REWORDING: 1.6}
_VETO_THRESHOLD = -2.0
_SURE_LOG_ODDS, _CLEAR_MARGIN = 2.0, 1.0
"""A suggestion that rests on the judge needs these log-odds, and for a rewording also this margin."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """Evidence between two statements, with what is known of their memories."""

    positions: tuple[Position, Position]
    evidence: Evidence
    olds: Sequence[Statement]
    news: Sequence[Statement]
    written_together: bool
    cosine: float
    template: int

    @property
    def needs_the_judge(self) -> bool:
        return self.evidence.basis in _THRESHOLDS

    @property
    def suits_the_judge(self) -> bool:
        """The judge misreads to-dos and renames in technical notes, and would veto true findings."""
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
class Scored:
    candidate: Candidate
    score: float
    is_sure: bool
    """Whether the whole outdated phrase is shown to be replaced, so that it could be purged."""


def without_list_entries(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Drops those of one new statement's candidates that look like entries of one list, written together."""
    unannounced = [each for each in candidates if each.written_together and not each.evidence.is_announced]
    is_list = len({frozenset(each.positions) for each in unannounced}) > 1

    def is_entry(candidate: Candidate) -> bool:
        evidence = candidate.evidence
        if evidence.basis is Basis.REWORDING:
            return candidate.written_together and not evidence.pair.new.announces_change
        if evidence.basis is Basis.SWAP and candidate.written_together:
            return is_list or any(term.kind is Kind.WORD for term in evidence.change.removed)
        return is_list and not evidence.is_announced

    return [candidate for candidate in candidates if not is_entry(candidate)]


def accepted(candidates: Sequence[Candidate], answers: Mapping[Candidate, LogOdds]) -> Iterator[Scored]:
    """Scores one new statement's candidates, and drops those that fail."""
    best = max((answers[each].outdated for each in candidates if each in answers), default=0)
    by_words = (each for each in candidates if not each.needs_the_judge)
    exact = {each for each in by_words if not unaccounted(each.evidence.pair, each.evidence.change)}
    for candidate in candidates:
        evidence, odds, is_exact = candidate.evidence, answers.get(candidate), candidate in exact
        if exact and not is_exact and evidence.basis in (Basis.PATTERN, Basis.REWORDING):
            continue  # The new statement fits another old one word for word, so it is about that one.
        if odds is None:
            yield Scored(candidate, evidence.change.score, is_exact and not evidence.may_be_narrower)
            continue
        threshold = _THRESHOLDS.get(evidence.basis, _VETO_THRESHOLD)
        if (margin := odds.outdated + _adjustment(candidate, best - odds.outdated) - threshold) > 0:
            is_confident = odds.outdated >= _SURE_LOG_ODDS and odds.only_in_part < 0
            is_whole = is_exact or (is_confident and _can_trust_judge(evidence, margin))
            score = min(1 / (1 + exp(-margin / 2)), 0.99)
            yield Scored(candidate, score, is_whole and not evidence.may_be_narrower)


def _can_trust_judge(evidence: Evidence, margin: float) -> bool:
    """Whether the words show enough for a confident judge to suggest a purge."""
    pair = evidence.pair
    if evidence.basis is Basis.PATTERN:
        return len(unaccounted(pair, evidence.change)) <= 1  # One word may differ, such as the verb.
    if evidence.basis is not Basis.REWORDING:
        return True
    is_told = evidence.is_announced or pair.new.opens_in_the_past or not evidence.change.is_reworded
    shows_change = tasks.is_done(pair.new) if tasks.is_open(pair.old) else is_told
    return pair.has_common_subject and margin >= _CLEAR_MARGIN and shows_change


def _adjustment(candidate: Candidate, behind: float) -> float:
    """Log-odds to add to the judge's for a rewording. `behind` is how far it trails the best candidate."""
    if candidate.evidence.basis is not Basis.REWORDING:
        return 0
    pair = candidate.evidence.pair
    return (
        1.4 * pair.new.announces_change
        + 0.8 * pair.new.hints_at_change
        + 1.5 * tasks.is_open(pair.old)
        + 0.5 * min(len(pair.shared), 3)
        + 3 * (candidate.cosine - 0.55)
        - 0.9 * (not candidate.evidence.change.is_reworded)  # The judge overrates two different numbers.
        - 0.5 * log(len(candidate.olds))
        - 3 * candidate.written_together
        - 3 * bool(pair.old.statement.code or pair.new.statement.code)  # The judge was not trained on code.
        - behind
    )


def judgement(kept: Sequence[Scored]) -> Judgement:
    """The verdict on one pair of memories, from all its accepted candidates."""
    best = max(kept, key=lambda scored: scored.score)
    candidate, evidence = best.candidate, best.candidate.evidence
    sure = [each.candidate.evidence for each in kept if each.is_sure and not each.candidate.needs_the_judge]
    loses = loss.lost(candidate.olds, candidate.news, [(e.pair, e.change) for e in (*sure, evidence)])
    verdict, score = Verdict.PARTIAL if loses else Verdict.SUPERSEDED, best.score
    if (candidate.written_together and not evidence.is_announced) or not (loses or best.is_sure):
        verdict, score = Verdict.CONFLICT, min(score, CONFLICT_SCORE)
    found = explain.change(evidence.pair, evidence.change, verdict, score, loses)
    return found if evidence.is_announced else replace(found, template=candidate.template)
