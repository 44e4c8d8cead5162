"""Our own flags and the readers', combined into at most one of each kind for a memory."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from webapp.decay.credentials import MASK, mask
from webapp.domain import FLAG_KINDS, Flag, Mark, Memory
from webapp.settings import Settings
from webapp.state.claims import Claim, ClaimKind
from webapp.state.report import ListedFlag


def due(
    own: Iterable[Flag],
    claims: Iterable[Claim],
    memories: Mapping[str, Memory],
    now: datetime,
    settings: Settings,
) -> list[Flag]:
    """The most urgent kind first, and within a kind the oldest memory."""
    found = {(flag.memory.id, flag.kind): flag for flag in own if flag.is_due(now, settings.max_age_days)}
    for claim in (claim for claim in claims if claim.kind is ClaimKind.FLAG):
        theirs = Flag(memories[claim.old], claim.said, claim.reason)
        flag = found.get((claim.old, claim.said), theirs)
        found[claim.old, claim.said] = replace(flag, reader=claim.reader, correction=claim.correction)
    return sorted(found.values(), key=order)


def order(flag: Flag) -> tuple[int, tuple[datetime, datetime, int]]:
    return FLAG_KINDS.index(flag.kind), flag.memory.age


def is_open(flag: Flag, mark: Mark | None, kept: Container[str]) -> bool:
    """A mark settles a flag, but only a person's can settle that of a secret."""
    is_settled = mark is not None and (mark.is_by_person or flag.kind != "secret")
    return not is_settled and flag.key not in kept


def masked(flags: Sequence[ListedFlag]) -> list[ListedFlag]:
    """One store's flags, as they may leave the machine (rule 10)."""
    # If a reader flags a memory as secret, it holds one that the mask may have missed.
    withheld = {flag.id for flag in flags if flag.kind == "secret" and flag.reader}
    return [
        replace(flag, text=MASK, reason=mask(flag.reason, flag.text) if flag.kind == "secret" else MASK)
        if flag.id in withheld
        else replace(flag, text=mask(flag.text), reason=mask(flag.reason, flag.text))
        for flag in flags
    ]
