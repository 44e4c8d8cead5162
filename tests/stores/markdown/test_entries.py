"""What counts as one memory in Markdown, and when it was written."""

import os
import subprocess

import pytest

from tests.support.actions import run_inspection, store_state
from tests.support.markdown import add, holding, memories, texts, topic, write
from webapp.errors import StoreError
from webapp.governance.all_stores import read_stores
from webapp.settings import AddedStore
from webapp.stores.markdown import listing

SHAPES = {
    "bullets with their heading and children": (
        "# Project memory\n\n## Deploys\n- Use the blue host.\n  - Never on Fridays.\n* Tag each\nrelease.\n",
        ["Deploys: Use the blue host.\n  - Never on Fridays.", "Deploys: Tag each\nrelease."],
    ),
    "a heading with its parents": (
        "# Tides\n## Import\n### Fixes\n- Retry.",
        ["Tides / Import / Fixes: Retry."],
    ),
    "a heading that says nothing": (
        "## Gemini Added Memories\n- I <b>like</b> tea.\n",
        ["I <b>like</b> tea."],
    ),
    "a section of prose": (
        "## Why\nIt was slow.\n\nSo:\n- We cache.\n",
        ["Why: It was slow.\n\nSo:\n- We cache."],
    ),
    "a log entry": (
        "## 2026-03-04 Release\n- Tagged.\n- Sent.\n",
        ["2026-03-04 Release:\n- Tagged.\n- Sent."],
    ),
    "a day's notes": ("## 2026-03-04\n- Tagged.\n- Sent.\n", ["2026-03-04: Tagged.", "2026-03-04: Sent."]),
    "a table": ("| a | b |\n|---|---|\n| 1 | 2 |\n\n- Tea.\n", ["| a | b |\n|---|---|\n| 1 | 2 |", "Tea."]),
    "code": (
        "Run:\n\n```\n# all\n\n- x <!-- y -->\n---\n```\n",
        ["Run:\n\n```\n# all\n\n- x <!-- y -->\n---\n```"],
    ),
    "steps": ("1. Stop it.\n2. Copy it.\n", ["1. Stop it.\n2. Copy it."]),
    "a reason": (
        "- Use tabs.\n\n**Why:** Ana asked.\n\n- Tea.",
        ["Use tabs.\n\n**Why:** Ana asked.", "Tea."],
    ),
    "titled records": (
        "## All\n[Tea]\n- Hot\n- Green\n\n[Oak]\n- Old\n",
        ["All: [Tea]\n- Hot\n- Green", "All: [Oak]\n- Old"],
    ),
    "front matter, comments and rules": (
        "---\nscope: all\n---\n<!-- - Old. -->\n- Tea <!-- x --> at five.\n\n---\n\n<!--\n## A\n-->\n-\n",
        ["Tea at five."],
    ),
    "scores": (
        "- Backups run at two. [score=0.8 signals=4 source=memory/a.md:1-1] <!-- importance: 7 -->\n"
        "- Logs last a week. Source: memory/a.md#L3-L4\n",
        ["Backups run at two.", "Logs last a week."],
    ),
    "a short topic": (
        topic("tea", "a: b", "Green.\n\n## Pot\n- Iron.\n- Small."),
        ["Green.\n\n## Pot\n- Iron.\n- Small."],
    ),
    "a long topic": (
        topic("t", "d", f"Hot.\n\n## Pot\n- {'a' * 2000}\n- b"),
        ["Hot.", f"Pot:\n- {'a' * 2000}\n- b"],
    ),
    "a section too long to be one": (
        f"## H\nThese:\n- {'a' * 4000}\n- b\n",
        [f"H / These: {'a' * 4000}", "H / These: b"],
    ),
    "pasted and trailing spaces": ("-\xa0Tea  \n  at five. \n-\xa0Oak.", ["Tea\n  at five.", "Oak."]),
    "unclosed comments": ("<!--" * 50_000, []),
    "underlined headings": (
        "Tides\n===\n- A.\n\nShed\n-----\n- B.\n\nIt is red.\n-----\n",
        ["Tides: A.", "Tides / Shed: B.", "Tides / Shed: It is red."],
    ),
    "nothing": ("", []),
}
DATES = {
    "the entry": ("a.md", "## 2026-01-01\n- [2026-03-04] Tea.", "2026-03-04"),
    "a field": ("a.md", "[Tea]\n- Date: 2026-03-04\n- Hot", "2026-03-04"),
    "a comment": ("a.md", "<!-- observed: 2026-03-04 | status: active -->\n\n- Tea.", "2026-03-04"),
    "its source": ("a.md", "## Moved (2026-05-05)\n- Tea. Source: memory/2026-03-04.md#L3", "2026-03-04"),
    "the heading": ("2026-01-01.md", "## Drinks (as of 2026-03-04)\n- Tea.", "2026-03-04"),
    "a Chinese heading": ("a.md", "## 2026年3月4日\n- Tea.", "2026-03-04"),
    "the file's name": ("2026-03-04-drinks.md", "---\ndate: 2026-01-01\n---\n- Tea.", "2026-03-04"),
    "front matter": (
        "a.md",
        "---\nmetadata:\n  modified: 2026-03-04T09:12:44.120Z\n---\n- Tea.",
        "2026-03-04",
    ),
    "no deadline": ("a.md", "## Due 2026-03-04\n- Tea.", None),
    "no date ahead": ("a.md", "- 2099-03-04: Tea.", None),
    "no date that it mentions": ("a.md", "- Tea was banned on 2026-03-04.", None),
    "no impossible date": ("a.md", "## 2026-13-45\n- Tea.", None),
}


def commit(folder, day):
    for words in (["init"], ["add", "."], ["commit", "-m", "Notes", "--date", f"{day}T10:00:00Z"]):
        git = ["git", "-c", "user.name=Ana", "-c", "user.email=ana@example.com"]
        subprocess.run([*git, *words], cwd=folder, check=True, capture_output=True)


def suggested(workspace):
    run_inspection(workspace, detector="basic")
    found = store_state(workspace).open_findings.values()
    return [(finding.old.body, finding.new.body) for finding in found if finding.verdict.suggested]


@pytest.mark.parametrize("shape", SHAPES)
def test_an_entry_is_what_a_person_would_keep_or_delete(workspace, tmp_path, shape):
    source, expected = SHAPES[shape]
    add(workspace, write(tmp_path, {"a.md": source}) / "a.md")
    assert texts(workspace) == expected
    write(tmp_path, {"a.md": ("\ufeff" + source.replace("\n", "\r\n")).encode("utf-16-le")})
    assert texts(workspace) == expected


@pytest.mark.parametrize("evidence", DATES)
def test_a_date_comes_from_the_nearest_evidence(workspace, tmp_path, evidence):
    name, source, day = DATES[evidence]
    os.utime(write(tmp_path, {name: source}) / name, (1_790_000_000,) * 2)
    add(workspace, tmp_path / name)
    (memory,) = memories(workspace)
    assert (memory.created_at and f"{memory.created_at:%F}", bool(memory.first_seen)) == (day, not day)


def test_git_dates_lines_and_an_uncommitted_one_is_the_newest(workspace, tmp_path):
    first, second, third = (f"The API listens on port {port}." for port in (8080, 9443, 7000))
    bank = write(tmp_path / "bank", {"memory.md": f"- {first}\n"})
    commit(bank, "2025-01-01")
    commit(write(bank, {"memory.md": f"- {second}\n- {first}\n"}), "2025-02-02")
    add(workspace, write(bank, {"memory.md": f"- {third}\n- {second}\n- {first}\n"}))
    assert f"{holding(workspace, '8080').created_at:%F}" == "2025-01-01"
    assert sorted(suggested(workspace)) == [(first, second), (second, third)]


def test_an_entry_keeps_its_id_through_edits_elsewhere(workspace, tmp_path):
    add(
        workspace,
        write(tmp_path / "bank", {"memory.md": "# Memory\n## Office\n- Tea at five.\n- Oak desks.\n"}),
    )
    before = holding(workspace, "Tea")
    edited = "# Our memory\n\nRead this.\n\n## New\n- One.\n\n## Office\n\n- Two.\n* Tea at five.\n\nThree.\n"
    write(tmp_path / "bank", {"memory.md": edited, "more.md": "- Four."})
    assert holding(workspace, "Tea") == before


NOT_VERSIONS = {
    "two people's files": ("ana.md", "- Lives in Porto.", "ben.md", "- Lives in Ghent."),
    "two people's folders": ("ana/MEMORY.md", "- The port is 8080.", "ben/MEMORY.md", "- The port is 9443."),
    "two services": (
        "a.md",
        "# Billing\n## Net\n- The port is 8080.",
        "b.md",
        "# Search\n## Net\n- The port is 9443.",
    ),
    "one title in two files": (
        "ana.md",
        "# Profile\n- Is allergic to nuts.",
        "ben.md",
        "# Profile\n- Is allergic to nuts.",
    ),
    "a move in another's file": (
        "ana.md",
        "# Profile\n- Lives in Porto.",
        "ben.md",
        "# Profile\n- Moved from Porto to Ghent.",
    ),
    "two topics": (
        "ana.md",
        topic("a", "Home", "Lives in Porto."),
        "ben.md",
        topic("b", "Home", "Lives in Porto."),
    ),
    "two agents' rules": ("AGENTS.md", "- Run the tests first.", "GEMINI.md", "- Run the tests first."),
    "two records": ("a.md", "## Run\n- Risk: low\n", "a.md", "## Run\n- Risk: low\n\n## Run\n- Risk: low\n"),
    "two days' events": ("2025-01-01.md", "- Ran 14 tests.", "2025-02-02.md", "- Ran 19 tests."),
    "the same event twice": (
        "2025-01-01.md",
        "- Watered the plants.",
        "2025-02-02.md",
        "- Watered the plants.",
    ),
}


@pytest.mark.parametrize("case", NOT_VERSIONS)
def test_like_entries_about_different_things_are_not_suggested(workspace, tmp_path, case):
    name, source, later_name, later_source = NOT_VERSIONS[case]
    commit(write(tmp_path / "bank", {name: source}), "2025-01-01")
    commit(write(tmp_path / "bank", {later_name: later_source}), "2025-02-02")
    add(workspace, tmp_path / "bank")
    assert (len(memories(workspace)), suggested(workspace)) == (2, [])


def test_a_memory_banks_files_are_compared_with_each_other(workspace, tmp_path):
    old, new = "The billing API listens on port 8080.", "The billing API now listens on port 9443."
    commit(write(tmp_path / "bank", {"techContext.md": f"# Tech Context\n## Setup\n- {old}"}), "2025-01-01")
    commit(
        write(tmp_path / "bank", {"activeContext.md": f"# Active Context\n## Recent Changes\n- {new}"}),
        "2025-02-02",
    )
    add(workspace, tmp_path / "bank")
    run_inspection(workspace, detector="basic")
    assert [(f.old.body, f.new.body) for f in store_state(workspace).open_findings.values()] == [(old, new)]


def test_a_folder_leaves_out_links_to_its_own_files_and_other_tools_memory(workspace, tmp_path):
    others = [
        "README.md",
        "._a.md",
        "node_modules/a.md",
        "claw/SOUL.md",
        "claw/MEMORY.md",
        ".hermes/memories/USER.md",
    ]
    others += [".claude/agent-memory/qa/MEMORY.md", "runtime/MEMORY.md", "runtime/memories.json"]
    bank = write(
        tmp_path / "bank", {"CLAUDE.md": "- Tea.", ".notes/day.MD": "- Oak."} | dict.fromkeys(others, "- No.")
    )
    for link, target in {
        "AGENTS.md": "CLAUDE.md",
        "b.md": "claw/MEMORY.md",
        "c.md": "gone.md",
        "loop": ".",
    }.items():
        (bank / link).symlink_to(target)
    workspace.settings_file.add_stores([AddedStore("markdown", "bank", bank)])
    assert [memory.file for memory in memories(workspace)] == [".notes/day.MD", "CLAUDE.md"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a" * (listing.LARGEST_FILE + 1), "larger than 2 MB"),
        (b"-\n" * (listing.MOST_LINES + 1), "more than 50,000 lines"),
        ("- Café".encode("cp1252"), "line 1 is not UTF-8"),
        (b"- a\0", "not a text file"),
    ],
    ids=["size", "lines", "encoding", "binary"],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(workspace, tmp_path, content, cause):
    add(workspace, write(tmp_path / "bank", {"a.md": "- Tea.", "b.md": content}))
    (problem,) = read_stores(workspace).problems
    assert "b.md" in problem
    assert cause in problem


def test_a_folder_with_too_many_files_is_refused(workspace, tmp_path):
    bank = write(tmp_path / "bank", {f"{number}.md": "" for number in range(listing.MOST_FILES + 1)})
    with pytest.raises(StoreError, match="more than 5,000 Markdown files"):
        add(workspace, bank)
