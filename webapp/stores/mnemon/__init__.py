"""Mnemon's SQLite stores."""

from webapp.stores.base import Kind
from webapp.stores.mnemon import cli, discovery
from webapp.stores.mnemon.reader import MnemonReader
from webapp.stores.mnemon.writer import open_writer

KIND = Kind(
    name=discovery.KIND_NAME,
    program="Mnemon",
    discover=discovery.discover,
    reader=MnemonReader,
    writer=open_writer,
    paths=discovery.paths,
    is_alias=lambda typed, store: typed == store.name,
    settings={"cliPath": cli.describe_setting, "dataDir": discovery.describe_setting},
    prunes=True,
    has_decay=True,
    erase_caveat="A Mnemon store keeps its own soft-deleted rows and its own log.",
    on_vanished="{} vanished without a purge of ours, as with Mnemon's auto-prune or a forget. "
    "Trash has no copy.",
)
