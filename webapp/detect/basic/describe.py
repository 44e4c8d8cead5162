"""A change in the memories' own words: the reason, the highlights, and what a purge would lose."""

from collections.abc import Iterator, Sequence

from webapp.detect import explain
from webapp.detect.basic import lexicon
from webapp.detect.basic.alignment import Alignment, share, topical
from webapp.detect.basic.lexicon import Role
from webapp.detect.basic.patterns import Change
from webapp.detect.basic.statement import Kind, Statement, Term
from webapp.detect.job import Judgement
from webapp.model import Span, Verdict
from webapp.text.tokens import Token, sentences, tokens


def duplicate(old_text: str, score: float) -> Judgement:
    return Judgement(Verdict.DUPLICATE, score, f"The newer memory says all of it: {explain.quote(old_text)}")


def judgement(pair: Alignment, change: Change, verdict: Verdict, score: float, loses: str = "") -> Judgement:
    old, new = pair.old, pair.new
    return Judgement(
        verdict=verdict,
        score=score,
        reason=_reason(pair, change),
        old_spans=explain.spans_of(old.text, [term.token for term in change.gone]),
        new_spans=explain.spans_of(new.text, [term.token for term in change.came] or _cues(new)),
        loses=loses,
        says_direction=bool(new.retired) or (new.announces_change and not old.announces_change),
    )


def _cues(statement: Statement) -> list[Token]:
    wanted = (Role.END, Role.NEGATION)
    return [token for token, role in zip(statement.tokens, statement.roles, strict=True) if role in wanted]


def _reason(pair: Alignment, change: Change) -> str:
    old, new = pair.old, pair.new
    if change.is_reworded or not change.came:
        before, after = (
            explain.quote(_clauses_of(old, change.gone)),
            explain.quote(_clauses_of(new, change.came)),
        )
        return explain.change("", before, after)
    before = explain.stretch(old.text, _with_unit(old, change.gone))
    after = explain.stretch(new.text, _with_unit(new, change.came))
    return explain.change(_label(pair, change), before, after)


def _clauses_of(statement: Statement, terms: Sequence[Term]) -> str:
    wanted = {term.clause for term in terms} or set(statement.clauses)
    inside = [t for t, clause in zip(statement.tokens, statement.clauses, strict=True) if clause in wanted]
    return explain.stretch(statement.text, inside)


def _with_unit(statement: Statement, terms: Sequence[Term]) -> list[Token]:
    units = [t for t in statement.terms if t.index == terms[-1].index + 1 and t.stem in lexicon.UNITS]
    return [term.token for term in (*terms, *units)]


def _label(pair: Alignment, change: Change) -> str:
    """The shared words nearest the change, such as "port" or "rate limit"."""
    at = change.gone[0].index
    before = [term for term in pair.shared if term.index < at]
    near = before[-2:] or pair.shared[:2]
    if len(near) == 2 and (
        near[1].index - near[0].index > 1 or near[1].kind is Kind.NAME or near[1].stem == "port"
    ):
        near = near[1:] if before else near[:1]
    return explain.stretch(pair.old.text, [term.token for term in near]) if near else ""


def untouched(pair: Alignment, change: Change) -> Iterator[Span]:
    """The old memory's sentences and clauses that the new one neither changes nor repeats."""
    old = pair.old
    repeated = {token.stem for token in tokens(pair.new.text)}
    for start, end in sentences(old.text):
        if (
            not start <= old.tokens[0].start < end
            and share(Statement(old.text, tokens(old.text, (start, end))).terms, repeated) < 1
        ):
            yield start, end
    changed = {term.clause for term in change.gone}
    for clause in sorted(set(old.clauses) - changed):
        terms = [term for term in old.terms if term.clause == clause]
        if (
            len(terms) >= 2
            and share(terms, repeated) <= 0.5
            and topical(terms)
            and not _is_heading(old, terms)
        ):
            inside = [token for token, owner in zip(old.tokens, old.clauses, strict=True) if owner == clause]
            yield inside[0].start, inside[-1].end
    for term in old.listed:
        if term.stem not in repeated and term not in change.gone:
            yield term.token.start, term.token.end


def _is_heading(statement: Statement, terms: Sequence[Term]) -> bool:
    return statement.word_at(terms[-1].index + 1) == ":"
