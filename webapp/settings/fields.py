"""Each setting's name, help and range."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from webapp.files import from_environment, user_path
from webapp.settings import typed

Value = float | int | str
DETECTORS = ("auto", "model", "basic")


@dataclass(frozen=True)
class Settings:
    threshold: float
    max_age_days: int
    interval_ms: int
    limit: int
    cli_path: str
    data_dir: str
    detector: str
    model_dir: str
    hosts_dir: Path | None = None
    """Not in the file. The demo sets it, to keep the real LibreFang and Hermes out of sight."""

    @property
    def librefang_home(self) -> Path:
        return self._home_of("librefang")

    @property
    def hermes_home(self) -> Path:
        return self._home_of("hermes")

    def _home_of(self, host: str) -> Path:
        if self.hosts_dir:
            return self.hosts_dir / host
        return from_environment(f"{host.upper()}_HOME") or Path.home() / f".{host}"

    @property
    def interval(self) -> timedelta:
        return timedelta(milliseconds=self.interval_ms)

    @property
    def chosen_data_dir(self) -> Path | None:
        return user_path(self.data_dir) if self.data_dir else from_environment("MNEMON_DATA_DIR")

    @property
    def cli(self) -> Path | None:
        return user_path(self.cli_path) if self.cli_path else None

    def by_name(self) -> dict[str, Value]:
        return {name: getattr(self, field.attribute) for name, field in FIELDS.items()}


@dataclass(frozen=True)
class Field:
    name: str
    attribute: str
    title: str
    help: str
    parse: Callable[[str], Value]
    locate: Callable[[str], str] | None = None
    """For a path: checks that it exists. Done on saving only, since a drive may be away for a while."""
    choices: tuple[str, ...] = ()
    is_advanced: bool = False

    def accept(self, text: str) -> Value:
        value = self.parse(text)
        return self.locate(str(value)) if self.locate and value else value


def _threshold(text: str) -> float:
    value = typed.decimal(text)
    if value < 0:
        raise ValueError("It cannot be below 0.")
    return value


def _max_age_days(text: str) -> int:
    days, rest = divmod(typed.milliseconds(text, typed.DAY_MS), typed.DAY_MS)
    if days < 0 or rest:
        raise ValueError("It must be a whole number of days, 0 or more.")
    return days


def _interval_ms(text: str) -> int:
    value = typed.milliseconds(text)
    if not 60_000 <= value <= 30 * typed.DAY_MS:
        raise ValueError("It must be from 1 minute (60000) to 30 days (2592000000). You can also type 6h.")
    return value


def _limit(text: str) -> int:
    value = typed.whole(text)
    if not 1 <= value <= 100_000:
        raise ValueError("It must be from 1 to 100,000.")
    return value


def _detector(text: str) -> str:
    if (value := typed.unquote(text).lower()) not in DETECTORS:
        raise ValueError(f"It must be one of {', '.join(DETECTORS)}.")
    return value


def _executable(text: str) -> str:
    if Path(text).name == text:
        text = shutil.which(text) or text
    path = user_path(text)
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a name that is too long
        raise ValueError(f"There is no file at {path}.")
    if not os.access(path, os.X_OK):
        raise ValueError(f"{path} is not executable.")
    return typed.anchored(text)


def _folder(text: str) -> str:
    if not os.path.isdir(user_path(text)):  # noqa: PTH112 - as above
        raise ValueError(f"There is no folder at {user_path(text)}.")
    return typed.anchored(text)


FIELDS = {
    field.name: field
    for field in (
        Field(
            "threshold",
            "threshold",
            "Fading threshold",
            "Memories weaker than this are flagged faded and sorted first. It never causes a purge.",
            _threshold,
        ),
        Field(
            "maxAgeDays",
            "max_age_days",
            "Idle after",
            "Memories unused for more days than this are flagged idle. It never causes a purge.",
            _max_age_days,
        ),
        Field(
            "intervalMs",
            "interval_ms",
            "Inspection interval",
            "Time between scheduled inspections, which only report. Milliseconds, or 30m, 6h, 7d.",
            _interval_ms,
        ),
        Field(
            "limit",
            "limit",
            "Findings per store",
            "The most findings listed for one store, best first. Every memory is still inspected.",
            _limit,
        ),
        Field(
            "cliPath",
            "cli_path",
            "Mnemon's executable",
            "When set, Mnemon's own forget and link do the writes that they can.",
            typed.path,
            _executable,
        ),
        Field(
            "dataDir",
            "data_dir",
            "Data dir",
            "The folder that holds your Mnemon stores. Empty means MNEMON_DATA_DIR, else ~/.mnemon.",
            typed.path,
            _folder,
        ),
        Field(
            "detector",
            "detector",
            "Detector",
            "auto uses the models, and basic while they are missing. basic needs none and finds much less.",
            _detector,
            choices=DETECTORS,
            is_advanced=True,
        ),
        Field(
            "modelDir",
            "model_dir",
            "Model folder",
            "A folder that holds the base models, for a machine with no network. Empty means our cache.",
            typed.path,
            _folder,
            is_advanced=True,
        ),
    )
}
