"""The user's settings.toml, laid over the shipped defaults."""

import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from webapp import files
from webapp.decay.errors import explain_decode_error
from webapp.errors import InvalidSettings, SettingsError
from webapp.settings import added, secrets
from webapp.settings.fields import FIELDS, AddedStore, Settings, Value

VERSION = 1
_MAX_BYTES = 2**20
# Text copied from a web page brings no-break spaces, which TOML refuses outside quotes.
_PASTED_SPACE = re.compile(r"^\xa0|\xa0$|\xa0(?==)|(?<==)\xa0", re.MULTILINE)


@cache
def defaults() -> Settings:
    shipped = tomllib.loads((files.bundled("config") / "defaults.toml").read_text("utf-8"))
    return Settings(**{field.attribute: shipped[name] for name, field in FIELDS.items()})


def _replaced(settings: Settings, values: Mapping[str, Any]) -> Settings:
    return replace(settings, **{FIELDS[name].attribute: value for name, value in values.items()})


def field_name(key: str) -> str | None:
    """`max_age_days` and `MaxAgeDays` both mean `maxAgeDays`."""
    squeezed = re.sub(r"[\W_]", "", key).lower()
    return next((name for name in FIELDS if name.lower() == squeezed), None)


@dataclass(frozen=True)
class SettingsFile:
    """Read anew on every use, so that an edit applies without a restart."""

    path: Path

    def load(self) -> Settings:
        return self._parse(self._text())

    def unknown_keys(self) -> list[str]:
        keys = self._table(self._text())
        return [key for key in keys if key not in ("version", added.KEY) and not field_name(key)]

    def preview(self, typed: Mapping[str, str]) -> Settings:
        """The settings as they would be after `save`."""
        current = self.load()
        return _replaced(current, _validated_changes(typed, current))

    def save(self, typed: Mapping[str, str]) -> Settings:
        """Saves all of the values or none, keeping comments and unknown keys. Blank means the default."""
        with self._locked():
            text = self._text()
            files.write_atomically(self.path, _edited(text, _validated_changes(typed, self._parse(text))))
        return self.load()

    def add_stores(self, stores: Sequence[AddedStore]) -> None:
        """Each takes the place of any store with the same key."""
        self._save_stores(stores, {store.key for store in stores})

    def remove_stores(self, keys: Collection[str]) -> None:
        self._save_stores((), keys)

    def _save_stores(self, add: Sequence[AddedStore], remove: Collection[str]) -> None:
        with self._locked():
            text = self._text()
            self._parse(text)
            changed = added.edited(_edited(text, {}), add, remove)
            self._parse(changed)  # Never save a file that we would then refuse to load.
            files.write_atomically(self.path, changed)

    def _locked(self) -> AbstractContextManager[None]:
        return files.locked(self.path.with_suffix(".lock"), 10, self.path, SettingsError)

    def _text(self) -> str:
        try:
            return _PASTED_SPACE.sub(" ", files.decode(files.read_at_most(self.path, _MAX_BYTES)))
        except FileNotFoundError:
            return ""
        except OSError as error:
            raise SettingsError(f"{self.path} could not be read: {error.strerror}.") from error
        except UnicodeDecodeError as error:
            line, advice = explain_decode_error(error)
            raise self._damaged(
                error.object.decode(error.encoding, "replace"), line, f"Its {advice}."
            ) from error

    def _table(self, text: str) -> dict[str, Any]:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            cause, _, place = str(error).rpartition(" (at ")
            found = re.search(r"line (\d+)", place)
            line = int(found[1]) if found else text.rstrip().count("\n") + 1
            on_windows_path = "\\" in text.split("\n")[line - 1]
            advice = " Put a path with backslashes in 'single quotes'." if on_windows_path else ""
            raise self._damaged(text, line, f"{cause}.{advice}") from error
        except (ValueError, RecursionError) as error:
            lengths = [len(line) for line in text.split("\n")]
            cause = "A value is too long, or nested too deeply."
            raise self._damaged(text, lengths.index(max(lengths)) + 1, cause) from error

    def _parse(self, text: str) -> Settings:
        table = self._table(text)
        if str(table.get("version", VERSION)) != str(VERSION):
            cause = f"This release reads settings of version {VERSION}. Upgrade Mnemon GC."
            raise self._damaged(text, _line_of("version", text), cause)
        values = {}
        for key, value in table.items():
            if name := field_name(key):
                try:
                    values[name] = FIELDS[name].parse(_as_typed(value))
                except ValueError as error:
                    raise self._damaged(text, _line_of(key, text), str(error)) from error
        return replace(_replaced(defaults(), values), added=self._added(table.get(added.KEY, []), text))

    def _added(self, tables: object, text: str) -> tuple[AddedStore, ...]:
        if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
            cause = f"Each store must be a [[{added.KEY}]] table with a kind, a name and a path."
            raise self._damaged(text, _line_of(added.KEY, text), cause)
        stores: list[AddedStore] = []
        seen: set[str | Path] = set()
        for table in tables:
            try:
                store = added.parse(table)
                if store.key in seen or store.path in seen:
                    raise ValueError("A store above this one has the same name or path.")
            except ValueError as error:
                raise self._damaged(text, _line_of(added.KEY, text, len(stores)), str(error)) from error
            # A line typed at the end of the file lands in the last table, where it would do nothing.
            for key in (key for key in table if key not in added.PARTS and field_name(key)):
                cause = f"Move this setting above the first [[{added.KEY}]] line."
                raise self._damaged(text, _line_of(key, text, -1), cause)
            stores.append(store)
            seen |= {store.key, store.path}
        return tuple(stores)

    def _damaged(self, text: str, line: int, cause: str) -> SettingsError:
        shown = _without_secrets(text.split("\n")[line - 1].strip())[:120]
        return SettingsError(
            f"{self.path}, line {line} ({shown}): {cause} The file was left as it is; mend or remove it."
        )


def _without_secrets(line: str) -> str:
    """Masks a secret's line, and any unknown line, which may be a secret that was wrapped or misnamed."""
    key = line.partition("=")[0].strip()
    name = field_name(key)
    if key in ("version", f"[[{added.KEY}]]", f"[{added.KEY}]") or (
        name and not FIELDS[name].mask and "://" not in line
    ):
        return line
    return f"{key} = {secrets.MASK}" if name else secrets.MASK


def _as_typed(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("It must be a number or a text in quotes.")
    # The exponent keeps a TOML float such as 1.125 from being read as a grouped 1125.
    return f"{value}e0" if isinstance(value, float) and "e" not in str(value) else str(value)


def _line_of(key: str, text: str, occurrence: int = 0) -> int:
    found = list(re.finditer(rf"""^[ \t\["']*{re.escape(key)}\b""", text, re.MULTILINE))
    return text.count("\n", 0, found[min(occurrence, len(found) - 1)].start()) + 1 if found else 1


def _validated_changes(typed: Mapping[str, str], current: Settings) -> dict[str, Value]:
    """The typed values that differ from the current ones."""
    changes: dict[str, Value] = {}
    messages = {}
    saved, shown = current.by_name(), current.shown()
    for key, text in typed.items():
        name = field_name(key)
        if name is None:
            # An address typed without `notify=` arrives as a name, and may hold a password.
            named = secrets.mask_addresses(key) if "://" in key else key
            messages[named] = f"There is no such setting. Choose from {', '.join(FIELDS)}."
        elif text != str(shown[name]):
            try:
                changes[name] = (
                    FIELDS[name].accept(text, saved[name]) if text.strip() else defaults().by_name()[name]
                )
            except ValueError as error:
                messages[name] = str(error)
    if messages:
        raise InvalidSettings(messages)
    return changes


def _edited(text: str, changes: Mapping[str, Value]) -> str:
    import tomlkit  # Imported late: it is slow to load, and most commands only read the settings.

    document = tomlkit.parse(text)
    document["version"] = VERSION
    keys = {field_name(key): key for key in document}
    for name, value in changes.items():
        document[keys.get(name, name)] = value
    return tomlkit.dumps(document)
