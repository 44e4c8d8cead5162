"""`after_turn`: new memories, reinforcement, and the agent's own forgetting."""

from __future__ import annotations

from . import archive, decisions, keywords, law, records, statements

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from datetime import datetime

    from .records import Record
    from .storefile import Document, Edit


def remember(store: Document, stated: Sequence[tuple[str, str]], now: datetime) -> None:
    """Takes (statement, peer) pairs. No text is ever changed, since marks and protection are tied to it."""
    if not stated:
        return
    texts = store.texts()
    # Saying a marked memory again is a change of mind, which must be recalled: it becomes a new memory.
    known = {
        (statements.gist(record["content"]), records.peer(record)): record
        for record in store.memories
        if not decisions.is_marked(record, record["content"], texts)
    }
    for text, peer in stated:
        key = (statements.gist(text), peer)
        if key in known:
            strength = records.strength(known[key], now)
            records.use(
                known[key], law.START if strength < law.PRUNE_BELOW else law.reinforced(strength), now
            )
            records.restate(known[key], now)
        else:
            known[key] = records.new(store.next_id(), text, keywords.keywords(text), peer, now)
            store.add(known[key])


def forget(store: Edit, now: datetime) -> None:
    """Archives what has faded, and then what is over the cap. A protected memory is never either."""
    doomed: list[tuple[Record, str]] = []
    spare = []
    strengths = {record["id"]: records.strength(record, now) for record in store.memories}
    for record in store.memories:
        if decisions.is_protected(record, record["content"]):
            continue
        if strengths[record["id"]] < law.PRUNE_BELOW:
            doomed.append((record, archive.PRUNED))
        else:
            spare.append(record)
    excess = len(store.memories) - len(doomed) - law.MOST_MEMORIES
    if excess > 0:
        texts = store.texts()
        # Marked ones go first, so that the cap never takes a successor and brings its stale fact back.
        spare.sort(key=lambda r: (decisions.is_marked(r, r["content"], texts), -strengths[r["id"]]))
        doomed += [(record, archive.CAP) for record in spare[-excess:]]
    if doomed:
        archive.drop(store, doomed, now)
