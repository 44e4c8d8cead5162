"""The knowledge graph of the reference MCP memory server, @modelcontextprotocol/server-memory."""

from collections.abc import Hashable
from contextlib import nullcontext
from dataclasses import dataclass

from webapp import files
from webapp.domain import Memory, Store
from webapp.stores import copies, entry_ids, position
from webapp.stores.base import Kind, Snapshot
from webapp.stores.capacity import length_limit
from webapp.stores.mcp_memory import adding, graph
from webapp.stores.mcp_memory.writer import GraphWriter
from webapp.stores.node_file import NodeFile

_check_length = length_limit(10_000, "characters", len)
_NO_LOCK = "The memory server takes no lock. If it writes at the same moment, one of the two changes is lost."


@dataclass(frozen=True)
class _Reader:
    store: Store

    def fingerprint(self) -> Hashable | None:
        return files.fingerprint(self.store.path)

    def read(self) -> Snapshot:
        file = NodeFile(self.store, graph.parse)
        found, warning = file.read(), file.warning(KIND.program)
        if found.ignored_lines and not warning:
            warning = (
                f"{self.store.key}: line {found.ignored_lines[0]:,} of {self.store.path} has observations, "
                "but its type is not “entity”. We skip it, and the server drops it at its next write."
            )
        return Snapshot(
            memories=found.memories,
            mark_caveat="The memory server cannot see a mark, and returns an observation until it is purged.",
            warning=warning,
        )


def _check_text(snapshot: Snapshot, memory: Memory, text: str) -> None:
    _check_length(snapshot, memory, text)
    entry_ids.require_earliest_copies([(m.heading, m.text) for m in snapshot.memories.values()], [memory.id])
    copies.require_unique(text, snapshot.memories.values())


KIND: Kind = Kind(
    name=adding.KIND_NAME,
    program="MCP Memory Server",
    stores_at=adding.stores_at,
    label=lambda name: f"MCP memory ({name})",
    reader=_Reader,
    writer=lambda store, settings: nullcontext(GraphWriter(store)),
    check_text=_check_text,
    corrected_id=lambda memory, text: entry_ids.id_of(memory.heading, text),
    with_purged_neighbours=position.with_purged_neighbours(lambda i, record: [("", [i], record["position"])]),
    is_added=True,
    keeps_marks=False,
    purge_caveat=_NO_LOCK,
    correction_caveat=_NO_LOCK,
    erase_caveat="If the file is in git, its history keeps the text.",
    on_returned="The memory server may have written at the same moment as the purge. Purge again.",
)
