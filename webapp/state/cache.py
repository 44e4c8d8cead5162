"""Vectors and verdicts from earlier inspections, keyed by digests of the model and the texts."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from webapp.errors import StateError
from webapp.state.database import Database

_QUOTES = b'": ["'
"""Marks a value as judgements in JSON, whose reasons quote memories."""


class StoreCache:
    def __init__(self, file: Database, store: str) -> None:
        self._file, self._store = file, store
        self._values: dict[str, bytes] | None = None
        self._used: set[str] = set()

    def get(self, key: str) -> bytes | None:
        self._used.add(key)
        return self._loaded().get(key)

    def put(self, values: Mapping[str, bytes]) -> None:
        if values:
            self._loaded().update(values)
            with self._file.writing() as db:
                rows = [(self._store, key, value) for key, value in values.items()]
                db.executemany("INSERT OR REPLACE INTO cache VALUES (?, ?, ?)", rows)

    def drop_all(self) -> None:
        drop_stores(self._file, lambda store: store == self._store)

    def drop_unused(self, only_quotes: bool = False) -> None:
        """After a whole inspection: forgets what belonged to memories that are gone."""
        unused = [
            key
            for key, value in (self._values or {}).items()
            if key not in self._used and (_QUOTES in value or not only_quotes)
        ]
        if unused:
            with self._file.writing() as db:
                db.executemany(
                    "DELETE FROM cache WHERE store = ? AND key = ?", [(self._store, k) for k in unused]
                )

    def _loaded(self) -> dict[str, bytes]:
        if self._values is None:
            try:
                with self._file.reading() as db:
                    self._values = dict(
                        db.execute("SELECT key, value FROM cache WHERE store = ?", (self._store,)).fetchall()
                    )
            except StateError:
                self._values = {}  # It holds nothing that cannot be worked out again.
        return self._values


def drop_stores(file: Database, is_gone: Callable[[str], bool]) -> None:
    with suppress(StateError), file.writing() as db:
        store = ""
        # One step of the index for each store, where DISTINCT would read every row.
        while store := db.execute("SELECT MIN(store) FROM cache WHERE store > ?", (store,)).fetchone()[0]:
            if is_gone(store):
                db.execute("DELETE FROM cache WHERE store = ?", (store,))


def drop_quotes(file: Database) -> None:
    """All of them, since their keys do not say whose words they hold."""
    with file.writing() as db:
        db.execute("DELETE FROM cache WHERE instr(value, ?)", (_QUOTES,))
