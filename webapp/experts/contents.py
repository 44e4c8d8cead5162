"""What the four expert files hold, read again whenever one of them changes."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

from webapp.decay import decisions, peers
from webapp.domain import EXPERTS, UNDATED
from webapp.errors import StoreError
from webapp.stores.mome.folder import MomeFolder, Record, Stamp, id_of
from webapp.stores.times import parse_time


@dataclass(frozen=True)
class Contents:
    records: dict[str, list[Record]] = field(default_factory=dict)
    """By expert, without their vectors. An expert that cannot be read is in `errors` instead."""
    errors: dict[str, str] = field(default_factory=dict)
    searchable: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    """Each person's (expert, text), oldest first, without marked memories and older exact copies."""
    texts_by_id: dict[str, str] = field(default_factory=dict)

    def is_marked(self, record: Record) -> bool:
        return decisions.is_marked(record, record["text"], self.texts_by_id)


class ContentsReader:
    def __init__(self, folder: MomeFolder, owner_ids: Collection[str]) -> None:
        self._folder, self._owner_ids = folder, owner_ids
        self._fingerprint: tuple[Stamp, ...] = ()
        self._contents = Contents()

    def current(self) -> Contents:
        """Returns the same object for as long as no file changes."""
        fingerprint: tuple[Stamp, ...] = ()
        with suppress(StoreError):  # `_read` meets the same error, and reports it for that expert alone.
            fingerprint = self._folder.fingerprint()
        if not fingerprint or fingerprint != self._fingerprint:
            self._contents, self._fingerprint = _read(self._folder, self._owner_ids), fingerprint
        return self._contents


def _read(folder: MomeFolder, owner_ids: Collection[str]) -> Contents:
    records: dict[str, list[Record]] = {}
    errors = {}
    for expert in EXPERTS:
        try:
            records[expert] = [record | {"embedding": None} for record in folder.read(expert)]
        except StoreError as error:
            errors[expert] = str(error)
    texts_by_id = {id_of(record): record["text"] for listed in records.values() for record in listed}
    dated = []
    for expert, listed in records.items():
        created = UNDATED
        for record in listed:
            # An undated record takes the date of the one before it, and so keeps its place.
            created = parse_time(record.get("timestamp")) or created
            if record["text"].strip() and not decisions.is_marked(record, record["text"], texts_by_id):
                dated.append((created, (peers.person_of(record, owner_ids), expert, record["text"])))
    dated.sort(key=lambda entry: entry[0])
    newest_first = dict.fromkeys(memory for _, memory in reversed(dated))
    searchable: dict[str, list[tuple[str, str]]] = {}
    for person, expert, text in reversed(newest_first):
        searchable.setdefault(person, []).append((expert, text))
    return Contents(records, errors, searchable, texts_by_id)
