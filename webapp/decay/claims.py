"""Carries a person's statements from `ingest` to `after_turn`, without writing down their text.

Only `ingest` gets what the person really sent, and who they are. It cannot learn there and then, since it
also runs for incognito turns, which have no `after_turn`. So it leaves a *claim* on each statement, and
`after_turn` finds the claimed words in the history, whatever the daemon has put around them.
"""

from __future__ import annotations

from .digests import short_digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from datetime import datetime

    from .storefile import Document

MOST_CLAIMS = 1000
LONGEST_TURN_SECONDS = 6 * 3600
_RETIRED_NOTES = ("seen", "removed", "peer_heard")


class _Claim:
    """Its first character and length say where in a text the digest is worth trying."""

    def __init__(self, entry: str) -> None:
        self.entry = entry
        self.digest, initial, length, made, self.peer = entry.split(" ", 4)
        self.initial, self.length, self.made = chr(int(initial)), int(length), int(made)

    def words_in(self, history: str) -> str:
        """Empty if they are not there. The search runs backwards, since they are usually last."""
        at = len(history)
        while (at := history.rfind(self.initial, 0, at)) >= 0:
            if short_digest(history[at : at + self.length]) == self.digest:
                return history[at : at + self.length]
        return ""


def make(store: Document, stated: Sequence[str], peer: str, now: datetime) -> None:
    """A claim replaces the same peer's earlier one, so a message sent again after an error counts once."""
    by_statement = {(claim.digest, claim.peer): claim.entry for claim in _open(store, now)}
    for text in stated:
        digest = short_digest(text)
        by_statement[digest, peer] = f"{digest} {ord(text[0])} {len(text)} {now.timestamp():.0f} {peer}"
    store.set_note("claims", list(by_statement.values())[-MOST_CLAIMS:])


def collect(store: Document, messages: Sequence[str], now: datetime) -> list[tuple[str, str]]:
    """The (statement, peer) pairs to learn, oldest first. Claims of turns still under way are left."""
    history = " ".join(" ".join(messages).split())
    found = [(claim, claim.words_in(history)) for claim in _open(store, now)]
    store.set_note("claims", [claim.entry for claim, text in found if not text])
    for name in _RETIRED_NOTES:
        store.set_note(name, None)
    return [(text, claim.peer) for claim, text in found if text]


def _open(store: Document, now: datetime) -> Iterator[_Claim]:
    entries = store.note("claims")
    for entry in entries if isinstance(entries, list) else ():
        try:
            claim = _Claim(entry)
        except (AttributeError, ValueError, OverflowError):
            continue
        if now.timestamp() - LONGEST_TURN_SECONDS < claim.made:
            yield claim
