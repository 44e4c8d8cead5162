"""A write changes only its entry's bytes, and an undo finds the entry's place."""

from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.actions import (
    correct,
    correction,
    protect_ids,
    purge_now,
    reasons,
    restore_batch,
    retire,
    run_inspection,
    store_state,
)
from tests.support.markdown import add, holding, memories, purge_holding, texts, write
from webapp.domain import Store
from webapp.errors import Refused
from webapp.governance.queries import history
from webapp.stores.markdown.reader import MarkdownReader
from webapp.stores.markdown.writer import MarkdownWriter

NOTES = "# Memory\n\n## Office\n- Tea.\n- Oak.\n  - Old.\n- Ink.\n\n## Why\nIt was slow.\n\n## Shed\n\n- Red."


@pytest.fixture
def file(workspace, tmp_path):
    add(workspace, write(tmp_path, {"a.md": NOTES}) / "a.md")
    return tmp_path / "a.md"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_purge_takes_only_its_lines_and_a_restore_gives_back_every_byte(
    workspace, file, encoding, line_end
):
    def saved(text):
        return text.replace("\n", line_end).encode(encoding)

    file.write_bytes(saved(NOTES))
    batch = purge_holding(workspace, "Red", "Oak", "slow")
    assert file.read_bytes() == saved("# Memory\n\n## Office\n- Tea.\n- Ink.\n\n## Shed\n\n")
    restore_batch(workspace, batch)
    assert file.read_bytes() == saved(NOTES)


LATER_EDITS = {
    "lines above": ("Oak", "## Office\n", "## New\n- A.\n\n## Office\n- B.\n"),
    "its neighbour reworded": ("Oak", "- Tea.", "- Coffee."),
    "both neighbours reworded": ("Tea", "- Oak.\n  - Old.\n- Ink.", "- Pine."),
    "its heading reworded": ("Oak", "## Office", "## Studio"),
    "its neighbour's copy in another section": ("Oak", "# Memory\n", "# Memory\n\n## Home\n- Tea.\n- Ink.\n"),
    "more in the section above": ("slow", "- Ink.\n", "- Ink.\n- Pen.\n"),
    "other line ends": ("Oak", "\n", "\r\n"),
}


@pytest.mark.parametrize("edit", LATER_EDITS)
def test_a_restore_finds_its_place_after_later_edits(workspace, file, edit):
    words, old, new = LATER_EDITS[edit]
    batch = purge_holding(workspace, words)
    file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))
    assert restore_batch(workspace, batch).refused == []
    assert file.read_bytes().decode() == NOTES.replace(old, new)


@pytest.mark.parametrize(
    ("left", "expected"),
    [
        ("# Memory\n\n## Shed\n- Red.", "# Memory\n\n## Shed\n- Red.\n\n## Office\n\n- Oak.\n  - Old.\n"),
        (
            "# Memory\n## Office\nA room.\n## Shed\n",
            "# Memory\n## Office\n- Oak.\n  - Old.\n\nA room.\n## Shed\n",
        ),
        ("", "# Memory\n\n## Office\n\n- Oak.\n  - Old.\n"),
    ],
)
def test_a_restore_brings_back_the_headings_that_went_meanwhile(workspace, file, left, expected):
    batch = purge_holding(workspace, "Oak")
    file.write_text(left)
    restore_batch(workspace, batch)
    assert file.read_text() == expected


def test_a_linked_file_stays_linked(workspace, tmp_path):
    write(tmp_path, {"dotfiles/rules.md": NOTES, "bank/other.md": "- Pen."})
    (tmp_path / "bank/a.md").symlink_to(tmp_path / "dotfiles/rules.md")
    add(workspace, tmp_path / "bank")
    purge_holding(workspace, "Tea")
    assert (tmp_path / "bank/a.md").is_symlink()
    assert (tmp_path / "dotfiles/rules.md").read_text() == NOTES.replace("- Tea.\n", "")


def test_of_two_copies_the_first_is_suggested_and_the_second_keeps_its_id(gc, workspace, file):
    file.write_text(copies := "- Tea at five.\n- Oak.\n- Tea at five.\n")
    first, _, second = memories(workspace)
    retire(workspace, second.id)
    assert first.id[:8] in reasons(purge_now(workspace))[second.id]
    gc("unmark", second.id)
    run_inspection(workspace, detector="basic")
    assert gc("mark", "--suggested")["marked"] == [first.id]
    batch = purge_now(workspace).batch
    assert (file.read_text(), holding(workspace, "Tea").id) == ("- Oak.\n- Tea at five.\n", second.id)
    restore_batch(workspace, batch)
    assert file.read_text() == copies


CORRECTIONS = {
    "with its heading": ("## H\n- Tea.\n", "H: Coffee.", "## H\n- Coffee.\n"),
    "without its heading": ("## H\n* Tea.\n", "Coffee.", "## H\n* Coffee.\n"),
    "beside comments and scores": (
        "- Tea <!-- a --> at five. [score=1 recalls=2] <!-- b -->\n",
        "Coffee at six.",
        "- Coffee <!-- a --> at six. [score=1 recalls=2] <!-- b -->\n",
    ),
    "among mixed line ends": (
        "- Tea\r\n  at\n  five.\n",
        "Tea\n  at\n  six.\n  Hot.",
        "- Tea\r\n  at\n  six.\r\n  Hot.\n",
    ),
    "beside a hard line break": ("- Tea  \n  at five.\n", "Tea\n  at six.", "- Tea  \n  at six.\n"),
    "with new children": (
        "- Tea.\n- Oak.\n",
        "Tea.\n- Green.\n\nHot.",
        "- Tea.\n  - Green.\n\n  Hot.\n- Oak.\n",
    ),
    "in a section": (
        "## H\n\nTea.\n\nHot.\n\n## I\nOak.",
        "Tea.\n\nIced.",
        "## H\n\nTea.\n\nIced.\n\n## I\nOak.",
    ),
}


@pytest.mark.parametrize("case", CORRECTIONS)
def test_a_correction_changes_only_the_words(workspace, file, case):
    before, typed, after = CORRECTIONS[case]
    file.write_bytes(before.encode())
    batch = correct(workspace, holding(workspace, "Tea").id, typed).batch
    assert file.read_bytes().decode() == after
    restore_batch(workspace, batch)
    assert file.read_bytes().decode() == before


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("It was slow.\n\n## More\nText.", "shape"),
        ("```\nopen", "shape"),
        ("<!-- a", "shape"),
        ("Why:", "empty"),
        ("Slow.\n\n" * 900, "4,000 characters"),
    ],
)
def test_a_correction_that_would_change_other_entries_is_refused(workspace, file, typed, cause):
    with pytest.raises(Refused, match=cause):
        correction(workspace, holding(workspace, "slow").id, typed)


def test_a_correction_makes_no_copy(workspace, file):
    with pytest.raises(Refused, match="exactly this text"):
        correction(workspace, holding(workspace, "Tea").id, "Ink.")


def test_marks_on_other_entries_outlast_a_purge(workspace, file):
    retire(workspace, kept := holding(workspace, "Ink").id)
    purge_holding(workspace, "Tea", "Oak")
    assert (list(store_state(workspace).marks), len(texts(workspace))) == ([kept], 3)


LINES = [
    "",
    "",
    "# A",
    "## B",
    "### 2026-01-01 C",
    "- a",
    "- b",
    "  - c",
    "1. d",
    "e:",
    "f",
    "```",
    "    g",
    "> h",
]
LINES += [
    "| i |",
    "|---|",
    "---",
    "<!-- j -->",
    "<!--",
    "-->",
    "name: k",
    "description: l",
    "**Why:** m",
    "\ufeff",
    " ",
]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.sampled_from(LINES), st.sampled_from(["\n", "\n", "\r\n", "\r", ""])), max_size=25),
    st.data(),
)
def test_any_file_comes_back_byte_for_byte_and_after_an_edit_with_all_its_lines(
    tmp_path_factory, lines, data
):
    source = "".join(map("".join, lines)).encode()
    folder = write(tmp_path_factory.mktemp("bank"), {"a.md": source})
    reader = MarkdownReader(Store("markdown", "bank", "bank", folder, folder.parent, folder.name))
    writer, held = MarkdownWriter(reader), reader.read().memories
    doomed = {text for text in sorted({m.text for m in held.values()}) if data.draw(st.booleans())}
    captures = writer.capture(data.draw(st.permutations([i for i in held if held[i].text in doomed])))
    writer.remove(captures, lambda: None)
    assert not any(map(writer.memory, (capture.id for capture in captures)))
    writer.put_back(captures[::-1])
    assert (folder / "a.md").read_bytes() == source

    writer.remove(captures := writer.capture([capture.id for capture in captures]), lambda: None)
    if (folder / "a.md").exists():
        write(folder, {"a.md": (folder / "a.md").read_bytes() + b"\n\n# Later\n"})
    writer.put_back(captures[::-1])
    was, now = (
        text.decode().replace("\ufeff", "").split() for text in (source, (folder / "a.md").read_bytes())
    )
    assert set(was) <= set(now)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_separate_purges_return_to_their_places_in_any_order(workspace, file, order):
    batches = [purge_holding(workspace, words) for words in ("Oak", "Ink", "Tea")]
    for number in order:
        restore_batch(workspace, batches[number])
    assert file.read_text() == NOTES


def test_repeated_lines_and_rules_lead_no_section_astray(workspace, file):
    runs = "".join(
        f"## 2026-01-0{day} Run\n- Took {day} hours.\n- All well.\n\n---\n\n" for day in range(1, 6)
    )
    file.write_text(runs)
    for batch in [purge_holding(workspace, f"Took {day}") for day in (2, 5, 4)]:
        restore_batch(workspace, batch)
    assert file.read_text() == runs


def test_a_protection_follows_its_words_to_another_heading_or_file(workspace, tmp_path):
    add(workspace, bank := write(tmp_path / "bank", {"a.md": NOTES}))
    protect_ids(workspace, holding(workspace, "Tea").id)
    write(bank, {"a.md": "- Pen.", "b.md": NOTES.replace("Office", "Studio")})
    state = store_state(workspace)
    assert (state.protected, state.lapsed_protections) == ({holding(workspace, "Tea").id}, [])


def test_a_memorys_page_follows_a_correction_and_its_undo(workspace, file):
    def shown(memory_id):
        return history.current_version(workspace, store_state(workspace), memory_id).body

    batch = correct(workspace, old := holding(workspace, "Tea").id, "Coffee.").batch
    new = holding(workspace, "Coffee").id
    assert shown(old) == "Coffee."
    restore_batch(workspace, batch)
    assert shown(new) == "Tea."


def test_another_projects_file_with_some_of_the_same_rules_is_no_move(gc, workspace, tmp_path):
    rules = "- Use pnpm.\n- Test first.\n- Be brief.\n"
    write(tmp_path, {"shop/CLAUDE.md": rules + "- MySQL.\n- Stripe.", "blog/CLAUDE.md": rules + "- Hugo."})
    add(workspace, tmp_path / "shop/CLAUDE.md")
    run_inspection(workspace, detector="basic")
    batch = purge_holding(workspace, "MySQL")
    (tmp_path / "shop").rename(tmp_path / "store")
    assert gc("add", tmp_path / "blog/CLAUDE.md")["added"] == ["markdown:blog/CLAUDE.md"]
    assert restore_batch(workspace, batch).done == []
    assert gc("add", tmp_path / "store/CLAUDE.md")["added"] == ["markdown:shop/CLAUDE.md"]
    assert restore_batch(workspace, batch).done
    assert "MySQL" in (tmp_path / "store/CLAUDE.md").read_text()
