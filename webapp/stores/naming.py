"""What the names of files and folders tell about a store."""

import re
from pathlib import Path

_ABOUT_A_PROJECT = ("readme", "license", "licence", "changelog", "contributing", "code_of_conduct")


def is_project_document(path: Path) -> bool:
    return path.stem.lower() in _ABOUT_A_PROJECT


def short_uuid(name: str) -> str:
    """Programs name some stores by a UUID, whose first group is enough to tell them apart."""
    return re.sub(r"\b([0-9a-f]{8})-[0-9a-f-]{27}$", r"\1", name)


def owners_of(path: Path) -> list[str]:
    """The folders above it, nearest first. A hidden one counts only in the home folder, as ~/.gemini does."""
    folders = (each for each in path.parents if each.name[:1] != "." or each.parent == Path.home())
    return [folder.name.lstrip(".") for folder in folders]
