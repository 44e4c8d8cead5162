"""Where Hermes keeps its profiles. Each has a home of its own, and the default profile's is the root."""

import os
import sys
from pathlib import Path

from webapp import files
from webapp.errors import Problem

ROOT = "root"
"""Our name for the default profile when it is not the main home. Hermes lets no profile take this name."""


def main_home() -> Path:
    """The home of `mome:default` and the other stores whose keys name no profile."""
    if chosen := files.from_environment("HERMES_HOME"):
        return chosen
    # Our first release used ~/.hermes on Windows too, so prefer it wherever it holds memories.
    dot_hermes = Path.home() / ".hermes"
    return (
        dot_hermes
        if any(map(os.path.lexists, (dot_hermes / "mome_store", dot_hermes / "memories")))
        else _platform_root()
    )


def profiles(main: Path) -> tuple[dict[str, Path], list[str]]:
    """Each profile's resolved home by its name, which is empty for `main`, and any errors in listing them."""
    root, errors = _root_of(main), []
    homes = {"": main, ROOT: root}
    try:
        named = [home for home in sorted((root / "profiles").iterdir()) if not home.name.startswith(".")]
        homes = homes | {home.name: home for home in named if home.name != ROOT and home.is_dir()}
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        errors.append(f"{root / 'profiles'} cannot be read: {error.strerror}.")
    names: dict[Path, str] = {}
    for name, home in homes.items():
        names.setdefault(Path(os.path.realpath(home)), name)
    return {name: home for home, name in names.items()}, errors


def active(main: Path) -> Path:
    """The home that the `hermes` command would use."""
    root = _root_of(main)
    if main.parent.name == "profiles":
        return main
    try:
        name = files.decode((root / "active_profile").read_bytes()).strip().lower()
    except (OSError, UnicodeDecodeError):  # Hermes also falls back to the default profile.
        return root
    if name in ("", "default"):
        return root
    if Path(name).name != name or not (root / "profiles" / name).is_dir():
        raise Problem(
            f"Hermes' active profile, “{name}”, is not in {root / 'profiles'}. Run: hermes profile use NAME"
        )
    return root / "profiles" / name


def _platform_root() -> Path:
    if sys.platform == "win32":
        return (files.from_environment("LOCALAPPDATA") or Path.home() / "AppData" / "Local") / "hermes"
    return Path.home() / ".hermes"


def _root_of(main: Path) -> Path:
    if main.parent.name == "profiles":
        return main.parent.parent
    is_default = main == Path.home() / ".hermes" and not files.from_environment("HERMES_HOME")
    return _platform_root() if is_default else main
