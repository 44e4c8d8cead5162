"""`after_turn`: adds new memories, reinforces restated ones, and drops the faded and the excess."""

from __future__ import annotations

from . import archive, decisions, formula, keywords, peers, records, statements

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence
    from datetime import datetime

    from .records import Record
    from .storefile import Document, Edit


def remember(
    store: Document, stated: Sequence[tuple[str, str]], now: datetime, owner_ids: Collection[str]
) -> None:
    """Takes (statement, peer) pairs. No text is ever changed, since marks and protection are tied to it."""
    if not stated:
        return
    texts = store.texts()
    # Restating a marked memory makes a new one. Reinforcing the old one would not get it recalled.
    known = {
        (statements.restatement_key(record["content"]), peers.person_of(record, owner_ids)): record
        for record in store.memories
        if not decisions.is_marked(record, record["content"], texts)
    }
    for text, peer in stated:
        key = (statements.restatement_key(text), peers.person(peer, owner_ids))
        if key in known:
            strength = records.strength(known[key], now)
            confidence = (
                formula.INITIAL_CONFIDENCE if strength < formula.PRUNE_BELOW else formula.reinforced(strength)
            )
            records.use(known[key], confidence, now)
            records.restate(known[key], now)
        else:
            known[key] = records.new(store.next_id(), text, keywords.keywords(text), peer, now)
            store.add(known[key])


def forget(store: Edit, now: datetime, owner_ids: Collection[str]) -> None:
    """Each person has a cap of their own, so that a talkative stranger cannot push out the owner."""
    by_person: dict[str, list[Record]] = {}
    for record in store.memories:
        by_person.setdefault(peers.person_of(record, owner_ids), []).append(record)
    texts = store.texts()
    if to_drop := [each for theirs in by_person.values() for each in _to_drop(theirs, texts, now)]:
        archive.drop(store, to_drop, now)


def _to_drop(memories: list[Record], texts: dict[str, str], now: datetime) -> list[tuple[Record, str]]:
    """(record, why) for the memories that have faded, then for those over the cap. Never a protected one."""
    strengths = {record["id"]: records.strength(record, now) for record in memories}
    unprotected = [record for record in memories if not decisions.is_protected(record, record["content"])]
    to_drop = [(r, archive.PRUNED) for r in unprotected if strengths[r["id"]] < formula.PRUNE_BELOW]
    remaining = [r for r in unprotected if strengths[r["id"]] >= formula.PRUNE_BELOW]
    excess = len(memories) - len(to_drop) - formula.MAX_MEMORIES
    if excess > 0:
        # Drop marked ones first. Dropping a successor ends its mark, and the stale fact would be recalled.
        remaining.sort(key=lambda r: (decisions.is_marked(r, r["content"], texts), -strengths[r["id"]]))
        to_drop += [(record, archive.CAP) for record in remaining[-excess:]]
    return to_drop
