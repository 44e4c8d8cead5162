"""`after_turn`: new memories, reinforcement, and the agent's own forgetting."""

from __future__ import annotations

from . import archive, decisions, keywords, law, peers, records, statements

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
    # Saying a marked memory again is a change of mind, which must be recalled: it becomes a new memory.
    known = {
        (statements.gist(record["content"]), peers.person_of(record, owner_ids)): record
        for record in store.memories
        if not decisions.is_marked(record, record["content"], texts)
    }
    for text, peer in stated:
        key = (statements.gist(text), peers.person(peer, owner_ids))
        if key in known:
            strength = records.strength(known[key], now)
            confidence = law.START if strength < law.PRUNE_BELOW else law.reinforced(strength)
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
    if doomed := [each for theirs in by_person.values() for each in _doomed(theirs, texts, now)]:
        archive.drop(store, doomed, now)


def _doomed(memories: list[Record], texts: dict[str, str], now: datetime) -> list[tuple[Record, str]]:
    """What has faded, and then what is over the cap. A protected memory is never either."""
    strengths = {record["id"]: records.strength(record, now) for record in memories}
    unprotected = [record for record in memories if not decisions.is_protected(record, record["content"])]
    doomed = [(record, archive.PRUNED) for record in unprotected if strengths[record["id"]] < law.PRUNE_BELOW]
    spare = [record for record in unprotected if strengths[record["id"]] >= law.PRUNE_BELOW]
    excess = len(memories) - len(doomed) - law.MOST_MEMORIES
    if excess > 0:
        # Marked ones go first, so that the cap never takes a successor and brings its stale fact back.
        spare.sort(key=lambda r: (decisions.is_marked(r, r["content"], texts), -strengths[r["id"]]))
        doomed += [(record, archive.CAP) for record in spare[-excess:]]
    return doomed
