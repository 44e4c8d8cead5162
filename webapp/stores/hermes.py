"""Hermes' built-in MEMORY.md and USER.md: entries with no id, date or spare field."""

import json
import os
from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

from webapp import files
from webapp.decay.errors import explain_decode_error
from webapp.domain import Capture, Flag, Memory, Store, digest
from webapp.errors import Refused, StoreError
from webapp.settings import AddedStore, Settings, hermes_homes
from webapp.stores import position
from webapp.stores.base import Discovery, Kind, Snapshot, StoreChanged
from webapp.stores.capacity import Capacity
from webapp.stores.hermes_entries import SEPARATOR, check_text, id_of, replaced, split, with_entry, without

_SWITCHES = {"memory": "memory_enabled", "user": "user_profile_enabled"}
_FILES = {"memory": ("MEMORY.md", "Hermes notes", 2200), "user": ("USER.md", "Hermes user profile", 1375)}
_LARGEST_FILE = 16 * 2**20
_LOCK_SECONDS = 10
_MARK_CAVEAT = "Hermes cannot see a mark, and keeps an entry in its prompt until it is purged."
_RUNNING_SESSION = "A Hermes session that is under way keeps its own copy until it ends."


def _path(home: Path, name: str) -> Path:
    return home / "memories" / _FILES[name][0]


def _discover(settings: Settings) -> Discovery:
    homes, errors = hermes_homes.profiles(settings.hermes_home)
    stores = []
    for profile, home in homes.items():
        try:
            stores += [_store(profile, home, name) for name in _FILES if _path(home, name).exists()]
        except OSError as error:
            errors.append(f"{home / 'memories'} cannot be read: {error.strerror}.")
    return Discovery(stores, errors, [str(homes[""])])


def _stores_at(path: Path) -> list[AddedStore]:
    """Read as Markdown, its entries would be split wrongly, and written without Hermes' lock."""
    names = [name for name, _, _ in _FILES.values()]
    folder = path.parent if path.name in names else path
    present = [folder / name for name in names if folder.name == "memories" and (folder / name).is_file()]
    # Other agents have a memories/MEMORY.md too.
    signs = [folder.parent / "config.yaml", *(file.with_suffix(".md.lock") for file in present)]
    is_home = folder.parent.name in (".hermes", "hermes") or any(map(os.path.exists, signs))
    if present and (is_home or any(map(_has_separator, present))):
        raise Refused(
            "It is Hermes' own memory, which is not added, but read from Hermes' home and its profiles. "
            f"If `mnemon-gc stores` does not list it, set HERMES_HOME to {folder.parent}."
        )
    return []


def _has_separator(path: Path) -> bool:
    return "§".encode() in files.read_at_most(path, _LARGEST_FILE).splitlines()


def _store(profile: str, home: Path, name: str) -> Store:
    label = _FILES[name][1]
    key, label = (f"{profile}/{name}", f"{label} ({profile})") if profile else (name, label)
    return Store(KIND.name, key, label, _path(home, name), home, name)


def _entries(store: Store) -> dict[str, str]:
    """By id, which comes from the text. Like Hermes, we drop blanks and exact repeats."""
    try:
        text = files.decode(files.read_at_most(store.path, _LARGEST_FILE))
    except OSError as error:
        raise StoreError(f"{store.key} cannot be read: {store.path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise StoreError(
            f"{store.key} cannot be read: {store.path}: {explain_decode_error(error)[1]}."
        ) from error
    if "\0" in text:
        raise StoreError(f"{store.key} cannot be read: {store.path} is not a text file.")
    return split(text)


@dataclass(frozen=True)
class _Config:
    limit: int
    is_switched_off: bool = False
    warning: str = ""


def _config(store: Store) -> _Config:
    """Like Hermes, we use the defaults if config.yaml is damaged."""
    import yaml  # Slow to import, and needed only for Hermes.

    path, default = store.data_dir / "config.yaml", _FILES[store.local_name][2]
    try:
        section = yaml.safe_load(files.decode(files.read_at_most(path, 2**20)))["memory"]
        limit = int(section.get(f"{store.local_name}_char_limit") or default)
    except (FileNotFoundError, LookupError, TypeError, AttributeError):
        return _Config(default)
    except (OSError, ValueError, ArithmeticError, RecursionError, yaml.YAMLError):
        taken = f"its limit is taken as {default:,} characters"
        return _Config(default, warning=f"{store.key}: {path} cannot be read, so {taken}.")
    return _Config(limit if limit > 0 else default, section.get(_SWITCHES[store.local_name]) is False)


@dataclass(frozen=True)
class _Reader:
    store: Store

    def fingerprint(self) -> Hashable | None:
        return files.fingerprint(self.store.path, self.store.data_dir / "config.yaml")

    def read(self) -> Snapshot:
        entries, config = _entries(self.store), _config(self.store)
        memories = {entry_id: Memory(entry_id, text) for entry_id, text in entries.items()}
        # Hermes loads a file whole, even one that is over its limit.
        unloaded = memories.values() if config.is_switched_off else ()
        why = f"Hermes does not load it: config.yaml has “{_SWITCHES[self.store.local_name]}: false”."
        return Snapshot(
            memories=memories,
            mark_caveat=_MARK_CAVEAT,
            warning=config.warning,
            capacity=Capacity(
                len(SEPARATOR.join(entries.values())), config.limit, "character", len(SEPARATOR)
            ),
            flags=[Flag(memory, "unloaded", why) for memory in unloaded],
        )


@dataclass(frozen=True)
class _Writer:
    store: Store

    def memory(self, memory_id: str) -> Memory | None:
        text = _entries(self.store).get(memory_id)
        return None if text is None else Memory(memory_id, text)

    def capture(self, memory_ids: Sequence[str]) -> list[Capture]:
        entries = _entries(self.store)
        if not entries.keys() >= set(memory_ids):
            raise StoreChanged
        found, size = (
            position.at_removal(list(entries), memory_ids),
            len(SEPARATOR.join(entries.values())),
        )
        written, captures = files.read_as_written(self.store.path, _LARGEST_FILE), []
        for memory_id in memory_ids:
            written, cuts = without(written, entries[memory_id])
            record = {**found[memory_id], "size": size, "cuts": cuts, "left": digest(written)}
            captures.append(Capture(memory_id, entries[memory_id], json.dumps(record)))
        return captures

    def remove(self, captures: Sequence[Capture], check: Callable[[], None]) -> None:
        with self._locked():
            check()
            self._edit(captures, lambda written, capture: without(written, capture.text)[0])

    def put_back(self, captures: Sequence[Capture]) -> None:
        with self._locked():
            entries = _entries(self.store)
            if missing := [capture for capture in captures if capture.id not in entries]:
                texts = [*entries.values(), *(capture.text for capture in missing)]
                self._require_room(len(SEPARATOR.join(texts)), captures)
                self._edit(missing, lambda written, c: with_entry(written, c.text, json.loads(c.record)))

    def correct(self, capture: Capture, text: str, check: Callable[[], None]) -> None:
        with self._locked():
            check()
            check_text(_Reader(self.store).read(), Memory(capture.id, capture.text), text)
            self._replace(capture.text, text)

    def undo_correction(self, capture: Capture, now_id: str, check: Callable[[], None]) -> None:
        with self._locked():
            check()
            entries = _entries(self.store)
            if (growth := len(capture.text) - len(entries[now_id])) > 0:
                self._require_room(len(SEPARATOR.join(entries.values())) + growth, [capture])
            self._replace(entries[now_id], capture.text)

    def _require_room(self, size: int, returning: Sequence[Capture]) -> None:
        limit = _config(self.store).limit
        # A file that was over its limit before our change is allowed to return to that size.
        if size > max(limit, *(json.loads(capture.record).get("size", 0) for capture in returning)):
            raise Refused(
                f"It no longer fits: {self.store.path.name} would have {size:,} of {limit:,} characters. "
                f"Make room, or raise memory.{self.store.local_name}_char_limit in Hermes' config.yaml."
            )

    def _replace(self, old: str, new: str) -> None:
        files.edit_text(self.store.path, _LARGEST_FILE, lambda written: replaced(written, old, new))

    def _edit(self, captures: Sequence[Capture], step: Callable[[str, Capture], str]) -> None:
        files.edit_text(self.store.path, _LARGEST_FILE, lambda written: reduce(step, captures, written))

    def _locked(self) -> AbstractContextManager[None]:
        """Takes the same lock as Hermes."""
        path = self.store.path
        _entries(self.store)  # Fails for a store that is gone, whose folder the lock would make again.
        return files.locked(path.with_name(f"{path.name}.lock"), _LOCK_SECONDS, path, StoreError)


KIND: Kind = Kind(
    name="hermes",
    program="Hermes",
    discover=_discover,
    stores_at=_stores_at,
    reader=_Reader,
    writer=lambda store, settings: nullcontext(_Writer(store)),
    paths=lambda home, name: [_path(home, name)],
    check_text=check_text,
    corrected_id=lambda memory, text: id_of(text),
    with_purged_neighbours=position.with_purged_neighbours(lambda i, record: [("", [i], record)]),
    keeps_marks=False,
    purge_caveat=_RUNNING_SESSION,
    correction_caveat=_RUNNING_SESSION,
    when_full="Hermes refuses an entry that does not fit.",
    erase_caveat="Hermes keeps the text in its saved sessions, and in any .bak copy of the file.",
)
