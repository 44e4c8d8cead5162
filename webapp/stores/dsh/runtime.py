"""DSH's `memories.json`, read by DSH's own rules, and the Markdown files that it derives from that."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from webapp.domain import Memory, storable
from webapp.stores import entry_ids
from webapp.stores.node_file import Damaged, loads, require_few_enough
from webapp.stores.times import parse_time

FOLDER, SOURCE = "runtime", "memories.json"
DERIVED = {"user": "USER.md", "memory": "MEMORY.md"}
"""By target, in the order in which DSH writes them."""
SEPARATOR = "\n§\n"
# JavaScript's \s, which differs from Python's.
_SPACE = re.compile("[\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]+")
_BRANCH = re.compile(r"[A-Za-z0-9._/-]{1,128}")
_HALF_AN_EMOJI = re.compile("[\ud800-\udfff]")
_CHOICES = {"target": ("memory", "user"), "importance": ("critical", "normal", "low")}


@dataclass(frozen=True)
class Runtime:
    text: str
    ids: list[str]
    """Of every entry, in the file's order. Those of the other target only mark places."""
    memories: dict[str, Memory]
    """Those of one target."""
    derived: dict[str, bytes]
    """What each Markdown file should hold, by its name."""

    @property
    def entries(self) -> list[tuple[str, str]]:
        return [(memory.scope, memory.text) for memory in self.memories.values()]


def as_one_line(content: str) -> str:
    return _SPACE.sub(" ", content).strip(" ")


def parse(text: str, target: str) -> Runtime:
    entries = _entries(text)
    ids, memories, derived = [""] * len(entries), {}, {}
    for each, name in DERIVED.items():
        keys = {at: _key(entry) for at, entry in enumerate(entries) if entry["target"] == each}
        derived[name] = _markdown(entries[at]["content"] for at in keys)
        for (at, key), entry_id in zip(keys.items(), entry_ids.ids_of(list(keys.values())), strict=True):
            ids[at] = entry_id if each == target else f"{each} {entry_id}"
            if each == target:
                memories[entry_id] = _memory(entry_id, *key, entries[at])
    return Runtime(text, ids, memories, derived)


def _markdown(contents: Iterable[str]) -> bytes:
    joined = _HALF_AN_EMOJI.sub("\ufffd", SEPARATOR.join(map(as_one_line, contents)))
    return f"{joined}\n".encode() if joined else b""


def _entries(text: str) -> list[dict[str, Any]]:
    """One invalid entry stops DSH from loading any, so it stops us too."""
    document = loads(text)
    if not isinstance(document, dict) or not isinstance(entries := document.get("entries"), list):
        raise Damaged("it has no list of entries")
    if document.get("version") != 1:
        raise Damaged("its version is not 1, which is the only one that we know")
    require_few_enough(len(entries))
    for number, entry in enumerate(entries, 1):
        if fault := _fault(entry):
            raise Damaged(f"entry {number:,} {fault}, so DSH cannot load the file either")
    return entries


def _fault(entry: object) -> str:
    if not isinstance(entry, dict):
        return "is not an object"
    for key in ("content", "created_at", "updated_at"):
        if not isinstance(entry.get(key), str):
            return f"has no text as its {key}"
    for key, choices in _CHOICES.items():
        if entry.get(key) not in choices:
            return f"needs one of {', '.join(choices)} as its {key}"
    if "§" in entry["content"] or not as_one_line(entry["content"]):
        return "is empty or holds a §"
    return "is about the user and has branches" if entry["target"] == "user" and "branches" in entry else ""


def _key(entry: dict[str, Any]) -> tuple[str, str]:
    return _scope(entry.get("branches")), storable(as_one_line(entry["content"]))


def _scope(branches: object) -> str:
    """DSH ignores a list that has an invalid name in it."""
    names = branches if isinstance(branches, list) else []
    if not (names and all(isinstance(name, str) and _BRANCH.fullmatch(name) for name in names)):
        return ""
    return f"{'branches' if len(set(names)) > 1 else 'branch'} {', '.join(sorted(set(names)))}"


def _memory(entry_id: str, scope: str, text: str, entry: dict[str, Any]) -> Memory:
    """A replacement keeps `created_at`, so only `updated_at` dates the text."""
    created, updated = parse_time(entry["created_at"]), parse_time(entry["updated_at"])
    begun = created if created and updated and created < updated else None
    return Memory(
        entry_id,
        text,
        created_at=updated,
        begun_at=begun,
        immunity="its importance is critical" if entry["importance"] == "critical" else "",
        details=(("Importance", entry["importance"]), ("First version", begun and f"{begun:%F}")),
        scope=scope,
    )
