"""What the names of files and folders tell about a store that the person adds."""

from pathlib import Path

_ABOUT_A_PROJECT = ("readme", "license", "licence", "changelog", "contributing", "code_of_conduct")


def is_project_document(path: Path) -> bool:
    return path.stem.lower() in _ABOUT_A_PROJECT


def owners_of(path: Path) -> list[str]:
    """The folders above it, nearest first. A hidden one counts only in the home folder, as ~/.gemini does."""
    folders = (each for each in path.parents if each.name[:1] != "." or each.parent == Path.home())
    return [folder.name.lstrip(".") for folder in folders]
