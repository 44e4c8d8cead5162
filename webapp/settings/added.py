"""The `[[stores]]` tables of settings.toml, one for each store that the person has added."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from webapp.settings import typed
from webapp.settings.fields import AddedStore

KEY = "stores"
PARTS = ("kind", "name", "path")


def parse(table: Mapping[str, Any]) -> AddedStore:
    """Raises ValueError with advice."""
    for part in PARTS:
        if not isinstance(table.get(part), str) or not table[part].strip():
            raise ValueError(f"This store needs a {part}, as a text in quotes.")
    if not table["path"].isprintable():
        typed.path(table["path"])  # Explains a Windows path whose backslashes were read as escapes.
    # Variables are not expanded, since a folder's real name may hold a $.
    store = AddedStore(table["kind"], table["name"], Path(os.path.expanduser(table["path"])))  # noqa: PTH111
    if not store.path.is_absolute():
        raise ValueError("This store's path must be a full path, or start with ~.")
    return store


def edited(text: str, add: Sequence[AddedStore], remove: Collection[str]) -> str:
    """The file's text without the stores whose keys are in `remove`, and with those of `add`."""
    import tomlkit  # Imported late: it is slow to load, and most commands only read the settings.

    document = tomlkit.parse(text)
    tables: Any = document.get(KEY) or tomlkit.aot()
    comments: list[str] = []
    for at in reversed(range(len(tables))):
        if f"{tables[at]['kind']}:{tables[at]['name']}" in remove:
            # A comment below a table counts as part of it, though it may be about something else.
            comments[:0] = [line for line in tables[at].as_string().splitlines() if line.strip()[:1] == "#"]
            del tables[at]
    for store in add:
        tables.append({"kind": store.kind, "name": store.name, "path": str(store.path)})
    if not tables:
        document.pop(KEY, None)
    elif not document.get(KEY):
        document.pop(KEY, None)
        document[KEY] = tables
    return "\n".join([tomlkit.dumps(document).rstrip("\n"), *comments, ""])
