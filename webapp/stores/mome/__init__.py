"""MoME's folder: one store over four experts' files."""

import os
import uuid
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, nullcontext

from webapp.decay import peers
from webapp.domain import EXPERTS, UNDATED, Memory, Store, storable
from webapp.errors import Refused, StoreError
from webapp.settings import Settings, hermes_homes
from webapp.stores.base import Discovery, Kind, Snapshot
from webapp.stores.capacity import length_limit
from webapp.stores.json_records import Record, RecordFormat, Records, RecordWriter
from webapp.stores.mome import folder as mome_folder
from webapp.stores.mome.folder import MomeFolder
from webapp.stores.times import parse_time

_MARK_CAVEAT = (
    "The original MoME ignores marks, and recalls a memory until it is purged. Our provider obeys them."
)


def _discover(settings: Settings) -> Discovery:
    homes, _ = hermes_homes.profiles(settings.hermes_home)  # hermes.py reports any errors.
    stores = []
    for name, home in homes.items():
        if os.path.lexists(path := MomeFolder.of(home).path):
            label = f"MoME ({name})" if name else "MoME"
            stores.append(Store(KIND.name, name or "default", label, path, home, "default", settings.owners))
    return Discovery(stores, (), [str(homes[""])])


class _Format(RecordFormat):
    @property
    def folder(self) -> MomeFolder:
        if not os.path.isdir(self.store.path):  # noqa: PTH112 - Path.is_dir can raise
            raise StoreError(f"{self.store.key} cannot be read: {self.store.path} is not a folder.")
        return MomeFolder(self.store.path)

    def fingerprint(self) -> Hashable | None:
        return self.folder.fingerprint()

    def records(self) -> Records:
        return Records(self, {expert: self.folder.read(expert) for expert in EXPERTS})

    def to_memory(self, part: str, record: Record, text: str) -> Memory:
        created, peer = parse_time(record.get("timestamp")), peers.person_of(record, self.store.owner_ids)
        return Memory(str(record["id"]), text, created, peer=storable(peer), expert=part)

    def to_json(self, value: object) -> str:
        return mome_folder.to_json(value)

    def read(self) -> Snapshot:
        records = self.records()
        by_age = sorted(records.memories().values(), key=lambda memory: memory.created_at or UNDATED)
        return Snapshot(
            memories={memory.id: memory for memory in by_age},
            marks=records.marks(),
            mark_caveat=_MARK_CAVEAT,
        )


class _Writer(RecordWriter):
    def __init__(self, store: Store) -> None:
        self._mome = _Format(store)
        super().__init__(self._mome)

    def move(self, memory_id: str, expert: str) -> None:
        with self._changing() as records:
            if memory_id not in records.by_id:
                raise Refused("It is no longer in the store.")
            _, record = records.by_id[memory_id]
            records.remove(memory_id)
            records.insert(expert, record)

    def _unused_id(self) -> str:
        return str(uuid.uuid4())

    def _derived_from(self, text: str) -> Record:
        return {"embedding": mome_folder.ZERO_VECTOR}

    @contextmanager
    def _editing(self) -> Iterator[Records]:
        folder = self._mome.folder
        with folder.locked():
            stamps = {expert: folder.stamp(expert) for expert in EXPERTS}
            records = self._mome.records()
            yield records
            # Write files that gain records first. A crash during a move then leaves two copies, not none.
            for expert in sorted(records.changed, key=lambda expert: -records.changed[expert]):
                if folder.stamp(expert) != stamps[expert]:
                    raise StoreError(
                        f"{folder.file(expert)} was just changed by a running MoME. Stop Hermes."
                    )
                folder.write(expert, records.parts[expert])


KIND: Kind = Kind(
    name="mome",
    program="MoME",
    discover=_discover,
    reader=_Format,
    writer=lambda store, settings: nullcontext(_Writer(store)),
    paths=lambda home, name: [MomeFolder.of(home).path],
    check_text=length_limit(mome_folder.MAX_FACT, "characters", len),
    keeps_retirements=True,
    has_experts=True,
    correction_caveat="The original MoME, while it runs, overwrites outside edits. Stop Hermes first, or use "
    "our plugin.",
    erase_caveat="Hermes keeps the conversation that the text came from.",
    purge_caveat="The original MoME, while it runs, overwrites outside edits and would bring these back. "
    "Stop Hermes first, or use our provider. The next inspection reports any that came back.",
    on_returned="A running original MoME writes its own copy back: stop Hermes, then mark and purge again.",
)
