"""Which statements in a history are new, and who made them. Kept in the store's notes, as digests.

`after_turn` gets the whole history each time, with no peer. `ingest` gets only this turn's message, with its
peer. So `ingest` leaves a *claim* on each statement, and `after_turn` collects it. A claim belongs to a text
and not to a moment, so calls may overlap in any order: a peer only ever gets words that they sent themselves.
"""

from __future__ import annotations

from . import statements, times
from .digests import short_digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from datetime import datetime

    from .storefile import Document

MOST_CLAIMS = 1000
MOST_SEEN = 1000
LONGEST_TURN_SECONDS = 6 * 3600


class Message:
    """What we need of one user message."""

    def __init__(self, text: str, sent: datetime | None = None) -> None:
        self.statements = statements.extract(text)
        self.sent = round(sent.timestamp() * 1000) if sent else 0
        # Not a digest of the whole text, against which guesses at a password in it could be tried.
        self.key = short_digest(str(len(text)), *self.statements)


def claim(store: Document, message: Message, peer: str, now: datetime) -> None:
    made = [f"{short_digest(statement)} {peer}" for statement in message.statements]
    store.set_note("claims", list(dict.fromkeys([*store.listed("claims"), *made]))[-MOST_CLAIMS:])
    if peer:
        store.set_note("peer_heard", times.spell(now))


def take_new(store: Document, messages: Sequence[Message], now: datetime) -> list[tuple[str, str]]:
    """The (statement, peer) pairs to learn, oldest first. The same history gives none a second time."""
    claimants = _take_claims(store, messages)
    heard = times.parse(store.note("peer_heard"))
    may_be_a_peers = heard is not None and (now - heard).total_seconds() < LONGEST_TURN_SECONDS
    sightings = list(_sightings(store, messages))
    latest = {statement: at for at, (statement, _) in enumerate(sightings)}
    new = []
    for at, (statement, is_new) in enumerate(sightings):
        if statement in claimants:
            new += [(statement, peer) for peer in claimants[statement] if at == latest[statement]]
        elif is_new and not may_be_a_peers:
            new.append((statement, ""))
    return new[-MOST_CLAIMS:]  # Ten times the cap: learning more would only run into the daemon's timeout.


def _take_claims(store: Document, messages: Sequence[Message]) -> dict[str, list[str]]:
    said = {short_digest(statement): statement for message in messages for statement in message.statements}
    claimants: dict[str, list[str]] = {}
    waiting = []
    for entry in store.listed("claims"):
        digest, _, peer = entry.partition(" ")
        if digest in said:
            claimants.setdefault(said[digest], []).append(peer)
        else:
            waiting.append(entry)
    store.set_note("claims", waiting)
    return claimants


def _sightings(store: Document, messages: Sequence[Message]) -> Iterator[tuple[str, bool]]:
    """Every statement, and whether its message is new: unknown, there once more, or sent later."""
    before = _seen(store)
    now_seen: dict[str, tuple[int, int]] = {}
    follows_known = False
    for message in messages:
        known_count, known_sent = before.get(message.key, (0, 0))
        count, sent = now_seen.get(message.key, (0, known_sent))
        now_seen[message.key] = (count + 1, max(sent, message.sent))
        is_new = count >= known_count or 0 < known_sent < message.sent
        follows_known = follows_known or known_count > 0
        for statement in message.statements:
            # A history that we meet for the first time may be older than the purge of what it says.
            yield statement, is_new and (follows_known or not store.was_removed(statement))
    for key, (count, sent) in now_seen.items():
        count = max(count, before.pop(key, (0, 0))[0])
        before[key] = (count, sent)  # Now last, so what is still being sent is the last to be forgotten.
    entries = [f"{key} {count} {sent}" for key, (count, sent) in before.items()]
    store.set_note("seen", entries[-max(MOST_SEEN, len(now_seen)) :])


def _seen(store: Document) -> dict[str, tuple[int, int]]:
    seen = {}
    for entry in store.listed("seen"):
        try:
            key, count, sent = entry.split()
            seen[key] = (int(count), int(sent))
        except ValueError:
            continue
    return seen
