"""The expert router's seed data, and the recipe for the weights that ship with it."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent


class Labelled(NamedTuple):
    text: str
    expert: str
    language: str


def labelled(by_language: Mapping[str, Mapping[str, str]]) -> list[Labelled]:
    return [
        Labelled(line, expert, language)
        for language, experts in by_language.items()
        for expert, lines in experts.items()
        for line in lines.splitlines()
    ]


def read(path: Path) -> dict:
    return tomllib.loads(path.read_text("utf-8"))
