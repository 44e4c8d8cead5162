"""Mnemon's SQLite stores."""

from webapp.stores.base import Kind
from webapp.stores.capacity import length_limit, size_in_bytes
from webapp.stores.mnemon import cli, discovery
from webapp.stores.mnemon.reader import MnemonReader
from webapp.stores.mnemon.writer import open_writer
from webapp.stores.naming import short_uuid

KIND = Kind(
    name=discovery.KIND_NAME,
    program="Mnemon",
    discover=discovery.discover,
    reader=MnemonReader,
    writer=open_writer,
    paths=discovery.paths,
    short_name=short_uuid,
    is_alias=lambda typed, store: typed == store.name,
    settings={"cliPath": cli.describe_setting, "dataDir": discovery.describe_setting},
    check_text=length_limit(8000, "bytes", size_in_bytes),
    prunes=True,
    has_decay=True,
    decay_note="Mnemon halves a memory's strength every 30 days after its last recall. Importance and links "
    "count too, and it keeps no history of those, so the past is estimated from today's.",
    mark_effect="Mnemon ranks a marked memory lower in recall, but can still return it.",
    lift_effect="A lift lowers an importance above 3 to 3, and resets three or more recalls to none. Mnemon "
    "may then prune the memory by itself, and three more recalls make it immune again.",
    when_full="Above the cap, Mnemon prunes the weakest memories by itself, unless MNEMON_MAX_INSIGHTS is "
    "higher for the agent.",
    erase_caveat="A Mnemon store keeps its own soft-deleted rows and its own log, which has the first text "
    "of recent memories. The file's free pages may hold it too.",
    on_vanished="{} vanished without a purge of ours, as with Mnemon's auto-prune or a forget. "
    "Trash has no copy.",
)
