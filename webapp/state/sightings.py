"""When we first saw each memory whose store cannot date it. Its order in a file is not its age."""

import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from webapp.model import Memory, digest
from webapp.state.database import Database, stamp

_Sighting = tuple[str | None, bool]
"""When, if that is known, and whether another memory went at the same time."""


@dataclass(frozen=True)
class Sightings:
    file: Database

    def date(self, store: str, memories: Sequence[Memory], now: datetime) -> list[Memory]:
        """Records those that are new. Returns those whose only true date is their first sighting."""
        texts = {digest(memory.text): memory.created_at for memory in memories}
        with self.file.reading() as db:
            known = _known(db, store)
            seen = _updated(db, store, known, texts, now)
        if seen != known:
            with self.file.writing() as db:
                seen = _updated(db, store, _known(db, store), texts, now)
                db.execute("DELETE FROM sightings WHERE store = ?", (store,))
                db.executemany(
                    "INSERT INTO sightings VALUES (?, ?, ?, ?)", [(store, text, *seen[text]) for text in seen]
                )
        return [
            replace(
                memory,
                created_at=None,
                first_seen=datetime.fromisoformat(at) if at else None,
                may_be_edited=is_edit,
            )
            for memory in memories
            for at, is_edit in [seen[digest(memory.text)]]
            if is_edit or memory.created_at is None
        ]


def _known(db: sqlite3.Connection, store: str) -> dict[str, _Sighting]:
    rows = db.execute("SELECT text_digest, at, may_be_edited FROM sightings WHERE store = ?", (store,))
    return {text: (at, bool(may_be_edited)) for text, at, may_be_edited in rows}


def _updated(
    db: sqlite3.Connection,
    store: str,
    known: dict[str, _Sighting],
    texts: Mapping[str, datetime | None],
    now: datetime,
) -> dict[str, _Sighting]:
    if not (known or texts):
        return {}
    rows = db.execute("SELECT text_digest, state, at FROM entries WHERE store = ? ORDER BY id", (store,))
    purges = {text: (state, at) for text, state, at in rows}
    # What is in Trash keeps its date, or a restore would make the oldest memory the newest.
    seen = {text: known[text] for text in known if purges.get(text, ("restored",))[0] != "restored"}
    some_went = bool(known.keys() - seen.keys() - set(texts))
    latest = max((at for at, _ in known.values() if at), default=None)
    moment = stamp(max(now, datetime.fromisoformat(latest) + timedelta(microseconds=1)) if latest else now)
    for text, created in texts.items():
        state, purged_at = purges.get(text, ("", ""))
        is_said_again = state in ("purged", "erased") and text in known and (known[text][0] or "") < purged_at
        if text in known and not is_said_again:
            seen[text] = known[text]
        else:
            # A date from before our last look belongs to the text that this one has overwritten.
            is_edit = some_went and (created is None or stamp(created) < (latest or ""))
            seen[text] = (None if state in ("restoring", "restored") else moment, is_edit)
    return seen
