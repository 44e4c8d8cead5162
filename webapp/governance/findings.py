"""The detector's findings and the readers' claims, combined into at most one finding for each memory."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

from webapp.domain import DISPUTED_SCORE, Finding, Memory, Verdict, dismissal_key
from webapp.state.claims import Claim, ClaimKind

# A model's own confidence says little, so its findings rank by their verdict alone.
_SCORE, _CONFLICT_SCORE = 0.9, 0.5


def combined(
    detected: Mapping[str, Finding],
    claims: Sequence[Claim],
    memories: Mapping[str, Memory],
    dismissed: Container[str],
) -> Mapping[str, Finding]:
    """By old id. A reader can add to our findings and dispute them, but never hide one."""
    reported: dict[str, dict[str, Finding]] = defaultdict(dict)
    disputes = {}
    for claim in claims:
        if claim.kind is ClaimKind.FINDING:
            reported[claim.old][claim.new] = _finding(claim, memories, detected.get(claim.old))
            disputes[claim.new, claim.old] = f"Disputed by {claim.reader}, which has it the other way round."
        elif claim.kind is ClaimKind.DISPUTE:
            disputes[claim.old, claim.new] = f"Disputed by {claim.reader}. {claim.reason}"

    def rank(finding: Finding) -> tuple[bool, ...]:
        is_kept = dismissal_key(finding.old.text, finding.new.text) in dismissed
        return (
            is_kept,
            finding.is_disputed,
            finding.verdict is Verdict.CONFLICT,
            not finding.verdict.suggested,
        )

    found = dict(detected)
    for old in dict.fromkeys([*reported, *(old for old, _ in disputes if old in detected)]):
        options = reported[old]
        if ours := detected.get(old):
            options.setdefault(ours.new.id, ours)
        weighed = (
            disputed(f, disputes[old, new]) if (old, new) in disputes else f for new, f in options.items()
        )
        found[old] = min(weighed, key=rank)
    return found


def disputed(finding: Finding, opinion: str) -> Finding:
    """Out of the suggestions and to the end of the queue. Only a person dismisses."""
    return replace(finding, verdict=Verdict.CONFLICT, score=DISPUTED_SCORE, opinion=opinion)


def _finding(claim: Claim, memories: Mapping[str, Memory], ours: Finding | None) -> Finding:
    old, new, (stale, evidence) = memories[claim.old], memories[claim.new], claim.spans
    said, verdict, loses = Verdict(claim.said), Verdict(claim.verdict), claim.loses
    if ours and ours.new.id == new.id:
        if ours.verdict.suggested and said.suggested:
            return replace(ours, reader=claim.reader, opinion=f"Also found by {claim.reader}. {claim.reason}")
        if ours.loses and not loses:
            verdict, loses = Verdict.PARTIAL if verdict.suggested else verdict, ours.loses
    opinion = f"Found by {claim.reader} in a deep inspection."
    if is_paraphrase := verdict is Verdict.CONFLICT and said is Verdict.DUPLICATE:
        opinion += " It calls the old memory a duplicate, but the words differ, so compare them yourself."
    elif new.is_older_than(old):
        opinion += " The memory that it calls outdated has the later date."
    elif verdict is Verdict.PARTIAL and said is not verdict:
        opinion += " It calls all of the old memory outdated, but the words alone do not prove that."
    elif verdict is Verdict.CONFLICT and said is not verdict:
        opinion += " The dates do not say which memory is the newer."
    return Finding(
        old=old,
        new=new,
        verdict=verdict,
        score=_CONFLICT_SCORE if verdict is Verdict.CONFLICT else _SCORE,
        reason=claim.reason,
        old_spans=(stale,),
        new_spans=(evidence,),
        loses=loses,
        opinion=opinion,
        stale=old.text[slice(*stale)],
        evidence=new.text[slice(*evidence)],
        reader=claim.reader,
        correction=claim.correction,
        is_paraphrase=is_paraphrase,
    )
