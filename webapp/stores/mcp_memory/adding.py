"""Tells whether a path that the person adds is a graph file, which may have any name and place."""

import os
from contextlib import suppress
from pathlib import Path

from webapp import files
from webapp.errors import Refused
from webapp.settings import AddedStore
from webapp.stores import naming
from webapp.stores.mcp_memory.graph import is_graph_item
from webapp.stores.node_file import LARGEST_FILE, ORDER_MARK, Damaged, loads

KIND_NAME = "mcp-memory"
_OWN_NAME = "memory.jsonl"
_USUAL_NAMES = (_OWN_NAME, "memory.json")
_LINES_TRIED = 20
_SAYS_NOTHING = ("memory", "memories", "data", "dist", "node_modules", "@modelcontextprotocol", "mcp")


def stores_at(path: Path) -> list[AddedStore]:
    graphs = _graphs_in(path) if path.is_dir() else [path] if _is_graph(path) else []
    return [AddedStore(KIND_NAME, _name_of(each), Path(os.path.realpath(each))) for each in graphs]


def _graphs_in(folder: Path) -> list[Path]:
    """A folder with Markdown notes may be meant for those."""
    if not all(map(naming.is_project_document, folder.glob("*.md"))):
        return []
    graphs = [folder / name for name in _USUAL_NAMES if _is_graph(folder / name)]
    if len(graphs) > 1:
        raise Refused(f"It holds both {' and '.join(_USUAL_NAMES)}. Add the file that your server uses.")
    return graphs


def _is_graph(path: Path) -> bool:
    """The server's own name is enough: an empty graph has no lines, and the reader names any damage."""
    if not path.is_file():
        return False
    if path.name == _OWN_NAME:
        return True
    with path.open("rb") as file:
        head = file.read(LARGEST_FILE)
    text = head.decode(files.encoding_of(head), "replace").removeprefix(ORDER_MARK).lstrip()
    # A Markdown note may quote a line of a graph, but does not open with one.
    for line in text.split("\n", _LINES_TRIED)[:_LINES_TRIED] if text.startswith("{") else ():
        with suppress(Damaged):
            if is_graph_item(loads(line)):
                return True
    return False


def _name_of(path: Path) -> str:
    """The file's own name if that was chosen, and otherwise its project's or its tool's."""
    names = (path.stem.lstrip("."), *naming.owners_of(path))
    return next((name for name in names if name and name.lower() not in _SAYS_NOTHING), "memory")
