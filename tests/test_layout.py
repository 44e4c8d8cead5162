"""The parts of the design that import contracts cannot check."""

import ast
import re
from pathlib import Path

from webapp.stores import KINDS

ROOT = Path(__file__).parents[1]


def lines_matching(pattern, *folders):
    paths = [
        path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in (".py", ".html")
    ]
    assert paths
    return [
        f"{path.name}: {line.strip()}"
        for path in paths
        for line in path.read_text("utf-8").splitlines()
        if re.search(pattern, line)
    ]


def test_front_ends_do_not_reach_through_the_workspace_into_our_files(workspace):
    names = [
        name for name, value in vars(workspace).items() if type(value).__module__.startswith("webapp.state")
    ]
    pattern = rf"space(\(\))?\.({'|'.join(names)})\b"
    assert {"journal", "log", "reports"} <= set(names)
    assert lines_matching(pattern, "webapp/governance")
    assert (
        lines_matching(pattern, "webapp/cli", "webapp/web", "webapp/mcp", "webapp/install", "templates") == []
    )


def test_only_the_stores_package_knows_a_kind_by_name():
    def naming_a_kind(paths):
        return {
            path.name
            for path in paths
            for node in ast.walk(ast.parse(path.read_text("utf-8")))
            if isinstance(node, ast.Constant) and str(node.value).lstrip("^(").partition(":")[0] in KINDS
        }

    # These name a host, or the folder that it keeps, and not a kind of store.
    about_hosts = ("webapp/decay", "webapp/demo", "webapp/install", "webapp/cli/install", "webapp/settings")
    about_hosts += ("webapp/outbound/exports",)  # "markdown" is also the name of a report's format.
    inside = set((ROOT / "webapp/stores").rglob("*.py"))
    outside = {path for path in (ROOT / "webapp").rglob("*.py") if path not in inside}
    assert naming_a_kind(inside)
    assert (
        naming_a_kind(p for p in outside if not p.relative_to(ROOT).as_posix().startswith(about_hosts))
        == set()
    )


def test_no_page_names_the_program_behind_a_kind():
    programs = "|".join(kind.program for kind in KINDS.values())
    assert lines_matching(rf"\b({programs})\b(?! GC)", "templates") == []
