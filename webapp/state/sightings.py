"""When we first saw each memory whose store cannot date it. Its order in a file is not its age."""

import sqlite3
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from webapp.domain import Memory, digest, words_of
from webapp.state.database import Database, stamp


class _Sighting(NamedTuple):
    at: str | None
    words: str
    """Short hashes of its words, kept while it is live, to tell what a later edit has changed."""
    older_words: str | None
    """Set if it may be an edit: the hashes of its words that were there before."""


@dataclass(frozen=True)
class Sightings:
    file: Database

    def date(self, store: str, memories: Sequence[Memory], now: datetime) -> list[Memory]:
        """Records the new texts. Returns, with `first_seen` set, the memories that have no reliable date."""
        by_text = {digest(memory.text): memory for memory in memories}
        with self.file.reading() as db:
            known = _known(db, store)
            seen = _updated(db, store, known, by_text, now)
        if seen != known:
            with self.file.writing() as db:
                seen = _updated(db, store, _known(db, store), by_text, now)
                db.execute("DELETE FROM sightings WHERE store = ?", (store,))
                rows = [(store, text, *sighting) for text, sighting in seen.items()]
                db.executemany("INSERT INTO sightings VALUES (?, ?, ?, ?, ?)", rows)
        sighted = ((memory, seen[digest(memory.text)]) for memory in memories)
        return [_dated(m, s) for m, s in sighted if m.created_at is None or s.older_words is not None]


def _hash(word: str) -> str:
    """Too short to be turned back into the word. A collision only makes a finding a conflict."""
    return f"{zlib.crc32(word.encode()) & 0xFFF:03x}"


def _dated(memory: Memory, sighting: _Sighting) -> Memory:
    older = set((sighting.older_words or "").split())
    return replace(
        memory,
        created_at=None,
        first_seen=datetime.fromisoformat(sighting.at) if sighting.at else None,
        older_words=frozenset(word for word in words_of(memory.text) if older and _hash(word) in older),
    )


def _known(db: sqlite3.Connection, store: str) -> dict[str, _Sighting]:
    rows = db.execute("SELECT text_digest, at, words, older_words FROM sightings WHERE store = ?", (store,))
    return {text: _Sighting(*rest) for text, *rest in rows}


def _our_changes(db: sqlite3.Connection, store: str) -> tuple[dict[str, tuple[str, str]], dict[str, str]]:
    """By digest: the state and time of each text's last removal, and what each corrected text replaced."""
    columns = "text_digest, state, at, action, successor_text"
    purges, corrected_from = {}, {}
    query = f"SELECT {columns} FROM entries WHERE store = ? AND action != 'lift' ORDER BY id"
    for text, state, at, action, successor in db.execute(query, (store,)):
        purges[text] = state, at
        if action == "correct":
            purges.pop(successor, None)
            corrected_from[successor] = text
    return purges, corrected_from


def _updated(
    db: sqlite3.Connection, store: str, known: dict[str, _Sighting], live: Mapping[str, Memory], now: datetime
) -> dict[str, _Sighting]:
    if not (known or live):
        return {}
    purges, corrected_from = _our_changes(db, store)
    # A memory in Trash keeps its date, or a restore would make the oldest memory the newest.
    in_trash = [text for text in known if purges.get(text, ("restored",))[0] != "restored"]
    seen = {text: known[text]._replace(words="") for text in in_trash}
    removed = known.keys() - seen.keys() - live.keys()
    older = {word for text in removed for word in known[text].words.split()}
    latest = max((sighting.at for sighting in known.values() if sighting.at), default="")
    moment = stamp(max(now, datetime.fromisoformat(latest) + timedelta(microseconds=1)) if latest else now)
    for text, memory in live.items():
        state, purged_at = purges.get(text, ("", ""))
        words = sorted(set(map(_hash, words_of(memory.text))))
        is_said_again = state in ("purged", "erased") and text in known and (known[text].at or "") < purged_at
        if (earlier := known.get(text) or known.get(corrected_from.get(text, ""))) and not is_said_again:
            seen[text] = earlier._replace(words=" ".join(words))
            continue
        # A new text that is dated before our last read has overwritten another, and kept its date.
        is_edit = removed and (memory.created_at is None or stamp(memory.created_at) < latest)
        seen[text] = _Sighting(
            at=None if state in ("restoring", "restored") else moment,
            words=" ".join(words),
            older_words=" ".join(filter(older.__contains__, words)) if is_edit else None,
        )
    return seen
