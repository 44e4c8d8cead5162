"""Results of earlier inspections, keyed by digests of the model and the texts."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from enum import Enum

from webapp.errors import StateError
from webapp.state.database import Database


class Section(Enum):
    """What a cache holds. The value is the prefix of its keys in the file."""

    NUMBERS = "#"
    """Vectors, scores and hashed features, which are slow to make again."""
    QUOTES = ""
    """Judgements, which quote memories. A row counts as this unless it is known to hold numbers only."""


_IN_SECTION = f"(substr(key, 1, 1) = '{Section.NUMBERS.value}') = (:prefix != '')"


class StoreCache:
    def __init__(self, file: Database, store: str, section: Section) -> None:
        self._file, self._store, self._prefix = file, store, section.value
        self._used: set[str] = set()
        self._values: dict[str, bytes] = {}
        where = f"WHERE store = :store AND {_IN_SECTION}"
        query = f"SELECT substr(key, length(:prefix) + 1), value FROM cache {where}"
        with suppress(StateError), file.reading() as db:  # All of it can be worked out again.
            self._values = dict(db.execute(query, {"store": store, "prefix": self._prefix}).fetchall())

    def get(self, key: str) -> bytes | None:
        self._used.add(key)
        return self._values.get(key)

    def put(self, values: Mapping[str, bytes]) -> None:
        if values:
            self._values.update(values)
            self._used.update(values)
            with self._file.writing() as db:
                rows = [(self._store, self._prefix + key, value) for key, value in values.items()]
                db.executemany("INSERT OR REPLACE INTO cache VALUES (?, ?, ?)", rows)

    def drop_unused(self) -> None:
        """Deletes what was neither read nor written since this object was made."""
        if unused := [(self._store, self._prefix + key) for key in self._values.keys() - self._used]:
            with self._file.writing() as db:
                db.executemany("DELETE FROM cache WHERE store = ? AND key = ?", unused)


def drop_stores(file: Database, is_gone: Callable[[str], bool]) -> None:
    with suppress(StateError), file.writing() as db:
        stores = [store for (store,) in db.execute("SELECT DISTINCT store FROM cache")]
        db.executemany("DELETE FROM cache WHERE store = ?", [(store,) for store in stores if is_gone(store)])


def drop_quotes(file: Database) -> None:
    """Deletes the judgements of every store, since their keys do not say which memories they quote."""
    with file.writing() as db:
        db.execute(f"DELETE FROM cache WHERE {_IN_SECTION}", {"prefix": Section.QUOTES.value})
