"""Carries a person's statements from `ingest` to `after_turn`, without writing down their text.

Only `ingest` gets what the person really sent, and who they are. It must not store text, since it also runs
for incognito turns, which have no `after_turn`. So it saves a *claim*, a digest of each statement, and
`after_turn` learns the text in the history that matches it, whatever the daemon has put around that text.
"""

from __future__ import annotations

from .digests import short_digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from datetime import datetime

    from .storefile import Document

MAX_CLAIMS = 1000
EXPIRY_SECONDS = 6 * 3600
_OBSOLETE_FIELDS = ("seen", "removed", "peer_heard")  # Stores of the first release have them.


class _Claim:
    """Holds the statement's first character and length, so that a search need not hash every substring."""

    def __init__(self, entry: str) -> None:
        self.entry = entry
        self.digest, initial, length, made, self.peer = entry.split(" ", 4)
        self.initial, self.length, self.made = chr(int(initial)), int(length), int(made)

    def find_in(self, history: str) -> str:
        """The claimed statement, or "". Searches backwards, since it is usually in the last message."""
        at = len(history)
        while (at := history.rfind(self.initial, 0, at)) >= 0:
            if short_digest(history[at : at + self.length]) == self.digest:
                return history[at : at + self.length]
        return ""


def make(store: Document, stated: Sequence[str], peer: str, now: datetime) -> None:
    """A claim replaces the same peer's earlier one, so a message sent again after an error counts once."""
    by_statement = {(claim.digest, claim.peer): claim.entry for claim in _unexpired(store, now)}
    for text in stated:
        digest = short_digest(text)
        by_statement[digest, peer] = f"{digest} {ord(text[0])} {len(text)} {now.timestamp():.0f} {peer}"
    store.set_metadata("claims", list(by_statement.values())[-MAX_CLAIMS:])


def collect(store: Document, messages: Sequence[str], now: datetime) -> list[tuple[str, str]]:
    """The (statement, peer) pairs to learn, oldest first. Claims of turns still under way are left."""
    history = " ".join(" ".join(messages).split())
    found = [(claim, claim.find_in(history)) for claim in _unexpired(store, now)]
    store.set_metadata("claims", [claim.entry for claim, text in found if not text])
    for name in _OBSOLETE_FIELDS:
        store.set_metadata(name, None)
    return [(text, claim.peer) for claim, text in found if text]


def _unexpired(store: Document, now: datetime) -> Iterator[_Claim]:
    entries = store.metadata("claims")
    for entry in entries if isinstance(entries, list) else ():
        try:
            claim = _Claim(entry)
        except (AttributeError, ValueError, OverflowError):
            continue
        if now.timestamp() - EXPIRY_SECONDS < claim.made:
            yield claim
