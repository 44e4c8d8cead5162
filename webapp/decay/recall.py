"""`ingest`: finds the memories that are relevant to a message."""

from __future__ import annotations

from . import decisions, formula, keywords, peers, records, statements
from .credentials import mask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence
    from datetime import datetime

    from .records import Record
    from .storefile import Document

MAX_RECALLED_LENGTH = 2000  # A very long memory would take the reply over the daemon's size limit.
# Half of all memories have one of these, so sharing it says little.
_COMMON_VERBS = frozenset(
    map(keywords.stem, "prefer like use want always люблю хочу использую предпочитаю 喜欢 使用 需要".split())
)


def best(
    store: Document, message: str, stated: Sequence[str], peer: str, now: datetime, owner_ids: Collection[str]
) -> list[tuple[Record, float]]:
    """(record, strength) pairs, best first, with ties in file order. `stated` is what the message states."""
    asked, asker = keywords.stems(message), peers.person(peer, owner_ids)
    texts = store.texts()
    on_topic: list[tuple[float, Record, float]] = []
    same_verb: list[tuple[float, Record, float]] = []
    for record in store.memories:
        strength = records.strength(record, now)
        if peers.person_of(record, owner_ids) != asker or strength <= formula.RECALL_ABOVE:
            continue
        known = keywords.stems(record["content"])
        relevance = keywords.overlap(asked, known)
        score = formula.recall_score(strength, relevance)
        qualifies = relevance > 0 and score > formula.RECALL_ABOVE
        if qualifies and not decisions.is_marked(record, record["content"], texts):
            shares_topic = keywords.overlap(asked, known - _COMMON_VERBS)
            (on_topic if shares_topic else same_verb).append((score, record, strength))
    # A shared verb is enough for "What do I like?", but "I want a printer" must not recall every other wish.
    scored = sorted(on_topic or ([] if stated else same_verb), key=lambda entry: -entry[0])
    return [(record, strength) for _, record, strength in scored[: formula.MAX_RECALLED]]


def refresh(recalled: Sequence[tuple[Record, float]], stated: Sequence[str], now: datetime) -> None:
    """A memory that this very message restates is left to `after_turn`, or it would gain twice."""
    restated = set(map(statements.restatement_key, stated))
    for record, strength in recalled:
        if not restated or statements.restatement_key(record["content"]) not in restated:
            records.use(record, formula.refreshed(strength, record["confidence"]), now)


def format_memory(record: Record, strength: float) -> str:
    return f"{statements.RECALL_PREFIX} ({strength:.0%}): {mask(record['content'])[:MAX_RECALLED_LENGTH]}"
