"""DSH's runtime memory. Its two targets share a file, and are two stores, since each has its own cap."""

from collections.abc import Hashable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial

from webapp import files
from webapp.domain import Memory, Store
from webapp.errors import Refused
from webapp.stores import copies, entry_ids, position
from webapp.stores.base import Kind, Snapshot
from webapp.stores.capacity import Capacity, length_limit, size_in_bytes
from webapp.stores.dsh import discovery, runtime
from webapp.stores.dsh.writer import DshWriter
from webapp.stores.mnemon.discovery import project_dir
from webapp.stores.node_file import NodeFile

_DEFAULT_CAPS = {"memory": 10_240, "user": 4_096}
_check_length = length_limit(8192, "bytes", size_in_bytes)
_ARCHIVED = "When it makes room, DSH copies entries into a Mnemon store, which may thus have the text too."


@dataclass(frozen=True)
class _Reader:
    store: Store

    def fingerprint(self) -> Hashable | None:
        return files.fingerprint(self.store.path)

    def read(self) -> Snapshot:
        target = self.store.local_name
        file = NodeFile(self.store, partial(runtime.parse, target=target))
        memories, cap = file.read().memories, _DEFAULT_CAPS[target]
        used = size_in_bytes(runtime.SEPARATOR.join(memory.text for memory in memories.values()))
        return Snapshot(
            memories=memories,
            mark_caveat="DSH cannot see a mark, and keeps an entry in its prompt until it is purged.",
            warning=file.warning(KIND.program),
            # DSH never fills a target beyond its cap, so more than the default means a cap we do not know.
            capacity=Capacity(used, cap, "byte", size_in_bytes(runtime.SEPARATOR)) if used <= cap else None,
            project_dir=project_dir(self.store.data_dir),
        )


def _text_as_stored(store: Store, memory: Memory, text: str) -> str:
    if not (line := runtime.as_one_line(text)):
        raise Refused("The text is empty. To remove the memory, retire it.")
    return line


def _check_text(snapshot: Snapshot, memory: Memory, text: str) -> None:
    if "§" in text:
        raise Refused("DSH cannot load an entry that holds a §.")
    _check_length(snapshot, memory, text)
    entry_ids.require_earliest_copies([(m.scope, m.text) for m in snapshot.memories.values()], [memory.id])
    copies.require_unique(text, snapshot.memories.values())


KIND: Kind = Kind(
    name=discovery.KIND_NAME,
    program="DSH",
    discover=discovery.discover,
    stores_at=discovery.stores_at,
    reader=_Reader,
    writer=lambda store, settings: nullcontext(DshWriter(store)),
    paths=lambda data_dir, target: [discovery.source_in(data_dir)],
    settings={"dataDir": discovery.describe_setting},
    text_as_stored=_text_as_stored,
    check_text=_check_text,
    corrected_id=lambda memory, text: entry_ids.id_of(memory.scope, text),
    with_purged_neighbours=position.with_purged_neighbours(lambda i, record: [("", [i], record["position"])]),
    keeps_marks=False,
    purge_caveat=_ARCHIVED,
    correction_caveat=f"{_ARCHIVED} If a longer text passes the cap, DSH makes room at its next write.",
    lift_effect="A lift lowers the importance from critical to normal. When DSH makes room, it then no "
    "longer keeps the entry ahead of the others.",
    when_full="That is DSH's default, which its settings may change. At the cap, DSH moves notes into a "
    "Mnemon store, and has a model merge the user profile.",
    erase_caveat=f"{_ARCHIVED} So may its saved sessions.",
    on_vanished="{} edited or removed outside Mnemon GC, as when DSH makes room.",
    on_returned="DSH keeps no copy between writes, so its agent has probably said it again.",
)
