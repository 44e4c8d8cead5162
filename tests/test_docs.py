import re
from pathlib import Path

import click
import pytest

from webapp.cli import main
from webapp.mcp.tools import TOOLS
from webapp.settings import defaults

ROOT = Path(__file__).parents[1]


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


@pytest.mark.parametrize("name", main.list_commands(click.Context(main)))
def test_every_command_and_flag_is_documented(name):
    rows = "".join(re.findall(rf"^\| `{name}[ `].*", page("cli.md"), re.MULTILINE))
    options = [
        p.opts[0] for p in main.get_command(click.Context(main), name).params if isinstance(p, click.Option)
    ]
    assert rows
    assert [
        flag for flag in options if flag not in rows and flag not in ("--json", "--data-dir", "--store")
    ] == []


def test_every_setting_is_documented_with_its_default():
    for name, value in defaults().by_name().items():
        assert f"| `{name}` | {'empty' if value == '' else value} |" in page("settings.md")


def test_links_lead_to_a_file_and_a_heading():
    for path in (*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md"), ROOT / "training" / "README.md"):
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
            target = path.parent / name if name else path
            assert target.exists(), f"{path.name}: {name}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
                assert anchor in slugs, f"{path.name}: {name}#{anchor}"


def test_the_files_that_the_architecture_page_names_exist():
    named = set(re.findall(r"`([\w/]+\.py)`", page("architecture.md")))
    known = [path.as_posix() for folder in ("webapp", "tests") for path in (ROOT / folder).rglob("*.py")]
    assert len(named) > 20
    assert [name for name in named if not any(path.endswith(f"/{name}") for path in known)] == []


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_every_tool_and_argument_is_documented(tool):
    rows = "".join(
        re.findall(rf"^\| `{tool.name}` \|.*", page("agents.md") + page("experts.md"), re.MULTILINE)
    )
    assert rows
    assert [name for name in tool.parameters["properties"] if f"`{name}`" not in rows] == []


def test_every_installer_is_documented():
    installers = main.get_command(click.Context(main), "install").commands
    assert set(installers) == set(re.findall(r"^\| `install (\w+)", page("cli.md"), re.MULTILINE))
