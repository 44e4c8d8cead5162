"""The memories that an agent may be given, kept in step with the files by a `stat` of each."""

from collections.abc import Collection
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
    recallable: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    """Each person's (expert, text), oldest first: no marked memory, and of exact copies only the newest."""
    live_texts: dict[str, str] = field(default_factory=dict)

    def is_marked(self, record: Record) -> bool:
        return decisions.is_marked(record, record["text"], self.live_texts)


class Watcher:
    def __init__(self, folder: MomeFolder, owner_ids: Collection[str]) -> None:
        self._folder, self._owner_ids = folder, owner_ids
        self._files: dict[str, tuple[Stamp, list[Record] | str]] = {}
        self._contents = Contents()

    def current(self) -> Contents:
        """The same object for as long as no file changes."""
        if [expert for expert in EXPERTS if self._reread(expert)]:
            files = {expert: found for expert, (_, found) in self._files.items()}
            self._contents = _contents(files, self._owner_ids)
        return self._contents

    def _reread(self, expert: str) -> bool:
        stamp: Stamp = ()
        found: list[Record] | str
        try:
            stamp = self._folder.stamp(expert)
            if expert in self._files and self._files[expert][0] == stamp:
                return False
            found = [record | {"embedding": None} for record in self._folder.read(expert)]
        except StoreError as error:
            found = str(error)
        self._files[expert] = stamp, found
        return True


def _contents(files: dict[str, list[Record] | str], owner_ids: Collection[str]) -> Contents:
    records = {expert: found for expert, found in files.items() if isinstance(found, list)}
    live_texts = {id_of(record): record["text"] for listed in records.values() for record in listed}
    dated = []
    for expert, listed in records.items():
        created = UNDATED
        for record in listed:
            created = parse_time(record.get("timestamp")) or created  # Undated, it keeps its place.
            if record["text"].strip() and not decisions.is_marked(record, record["text"], live_texts):
                dated.append((created, (peers.person_of(record, owner_ids), expert, record["text"])))
    dated.sort(key=lambda entry: entry[0])
    newest_first = dict.fromkeys(memory for _, memory in reversed(dated))
    recallable: dict[str, list[tuple[str, str]]] = {}
    for person, expert, text in reversed(newest_first):
        recallable.setdefault(person, []).append((expert, text))
    errors = {expert: found for expert, found in files.items() if isinstance(found, str)}
    return Contents(records, errors, recallable, live_texts)
