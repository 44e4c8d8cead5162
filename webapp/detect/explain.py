"""A finding in the memories' own words: the outdated phrase, the evidence, the reason and the highlights."""

from collections.abc import Iterable

from webapp.detect.job import Judgement
from webapp.detect.language.alignment import Alignment
from webapp.detect.language.patterns import Change
from webapp.detect.language.phrases import evidence_span, split_outdated
from webapp.detect.language.terms import Term
from webapp.display import one_line
from webapp.domain import Span, Verdict

_LONGEST_QUOTE = 110


def _quote(text: str) -> str:
    text = one_line(text).rstrip(".。")
    if len(text) > _LONGEST_QUOTE:  # Unlike display.clip, cut between words.
        text = (text[:_LONGEST_QUOTE].rpartition(" ")[0] or text[:_LONGEST_QUOTE]) + "…"
    return f"“{text}”"


def exact_copy(old: str, new: str) -> Judgement:
    reason = f"Stored again, word for word: {_quote(old)}"
    return Judgement(Verdict.DUPLICATE, 1.0, reason, stale=old.strip(), evidence=new.strip())


def duplicate(old: str, evidence: str) -> Judgement:
    reason = f"The newer memory says all of it: {_quote(old)}"
    return Judgement(Verdict.DUPLICATE, 0.99, reason, stale=old.strip(), evidence=evidence)


def change(pair: Alignment, changed: Change, verdict: Verdict, score: float, loses: str) -> Judgement:
    old, new = pair.old, pair.new
    stale, evidence = split_outdated(pair, changed)[0], evidence_span(pair, changed)
    is_exact = bool(changed.added) and not changed.is_reworded
    return Judgement(
        verdict=verdict,
        score=score,
        reason=f"{_quote(old.statement.words(stale))} → {_quote(new.statement.words(evidence))}",
        old_spans=_highlights(old.statement.plain, changed.removed) if is_exact else (stale,),
        new_spans=_highlights(new.statement.plain, changed.added) if is_exact else (evidence,),
        stale=old.statement.excerpt(stale),
        evidence=new.statement.excerpt(evidence),
        loses=loses,
        says_direction=_says_direction(pair),
    )


def _says_direction(pair: Alignment) -> bool:
    """ "Moved from York to Leeds" is newer than a memory about York, but maybe not than one about Porto."""
    if pair.new.former:
        return any(term.stem in pair.old.stems for term in pair.new.former)
    return pair.new.announces_change and not pair.old.announces_change


def _highlights(text: str, terms: Iterable[Term]) -> tuple[Span, ...]:
    """Joins words that only spaces separate."""
    spans: list[Span] = []
    for start, end in sorted({(term.token.start, term.token.end) for term in terms}):
        if spans and not text[spans[-1][1] : start].strip():
            spans[-1] = (spans[-1][0], end)
        else:
            spans.append((start, end))
    return tuple(spans)
