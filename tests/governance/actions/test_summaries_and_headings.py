"""Corrections of memories that stand under a heading, or that their store repeats in summaries."""

from dataclasses import replace

import pytest

from tests.support.actions import correct, plan, reasons, restore_batch, store_state, targets
from tests.support.markdown import add, holding, topic, write
from webapp.detect import proposals
from webapp.domain import Finding, Flag, Memory, Verdict
from webapp.errors import Refused
from webapp.governance.actions import edit
from webapp.governance.queries import edit_plan, trash

FILES = {
    "MEMORY.md": "- [Staging host](host.md) — staging runs on oslo-2\n- [NAS](nas.md) — use zq7Tulip42\n",
    "host.md": topic("host", "Staging runs on oslo-2", "Staging runs on oslo-2. Deploy there first."),
    "nas.md": topic("nas", "The NAS", "The NAS is in the attic. Its password is zq7Tulip42."),
}


@pytest.fixture
def folder(workspace, tmp_path):
    folder = write(tmp_path / ".claude/projects/shop/memory", FILES)
    add(workspace, folder)
    return folder


def files_in(folder):
    return {name: (folder / name).read_text("utf-8") for name in FILES}


def draft_of(workspace, words):
    return edit_plan.proposed(*targets(workspace, holding(workspace, words).id))


def test_the_command_mends_summaries_unless_told_otherwise(gc, workspace, folder):
    command = "correct", holding(workspace, "oslo-2").id, "--text", "Staging runs on riga-1.", "--yes"
    reply = gc(*command, "--summary", "index title=Stage")
    assert [each["new"] for each in reply["summaries"]] == [
        "Stage",
        "staging runs on riga-1",
        "Staging runs on riga-1",
    ]
    assert "- [Stage](host.md) — staging runs on riga-1\n" in files_in(folder)["MEMORY.md"]
    assert "oslo-2" not in str(files_in(folder))
    restore_batch(workspace, reply["batch"])
    assert files_in(folder) == FILES

    reply = gc(*command, "--keep-summaries")
    assert files_in(folder)["MEMORY.md"] == FILES["MEMORY.md"]
    assert "index title, index line and description stay as they are" in reply["notes"][0]


def test_a_summary_alone_is_corrected_and_undone(workspace, folder):
    correction = draft_of(workspace, "oslo-2").edited(None, {"index line": "deploy there first"})
    batch = edit.correct(workspace, correction).batch
    index = FILES["MEMORY.md"].replace("staging runs on oslo-2", "deploy there first")
    assert files_in(folder) == FILES | {"MEMORY.md": index}
    assert trash.returned(workspace, store_state(workspace)) == []
    restore_batch(workspace, batch)
    assert files_in(folder) == FILES


@pytest.mark.parametrize("typed", [{"index line": " "}, {"index line": "a\n- b"}, {"title": "a"}])
def test_a_summary_is_one_line_that_the_memory_has(workspace, folder, typed):
    with pytest.raises(Refused, match=r"one line|no summary named"):
        draft_of(workspace, "oslo-2").edited(None, typed)


def test_a_summary_that_changed_since_it_was_shown_refuses_the_correction(workspace, folder):
    draft = draft_of(workspace, "oslo-2")
    correction = draft.edited("Staging runs on riga-1.")
    write(folder, changed := {"MEMORY.md": FILES["MEMORY.md"].replace("Staging host", "Old host")})
    assert "summaries has changed" in str(reasons(edit.correct(workspace, correction)))
    assert draft_of(workspace, "oslo-2").shown_digest != draft.shown_digest
    assert files_in(folder) == FILES | changed


def test_a_secret_is_masked_in_summaries_and_cut_with_the_text(workspace, folder):
    draft = draft_of(workspace, "attic")
    (kept,) = draft.edited(None, {"index line": "admin password is ••••••••"}).mended
    assert (kept.new, draft.masked(kept.old)) == ("admin password is zq7Tulip42", "use ••••••••")
    assert "still holds the secret" in str(draft.edited("It is in the attic.", mends=False).notes)
    edit.correct(workspace, draft.edited("It is in the attic."))
    assert "zq7" not in str(files_in(folder))


@pytest.mark.parametrize(
    ("before", "typed", "after"),
    [
        ("Port 80.", "Port 90.", "Port 90."),
        ("Port 80.", "Shop: Port 90.", "Port 90."),
        ("Shop: port 80.", "Shop: port 90.", "Shop: port 90."),
        ("Shop: port 80.", "Shop: Shop: port 90.", "Shop: port 90."),
    ],
)
def test_a_typed_text_may_have_the_heading_or_not(workspace, tmp_path, before, typed, after):
    add(workspace, path := write(tmp_path, {"notes.md": f"## Shop\n- {before}\n"}) / "notes.md")
    correct(workspace, holding(workspace, "80").id, typed)
    assert path.read_text() == f"## Shop\n- {after}\n"


def test_a_merge_copies_no_heading_and_loses_only_what_was_left_out(workspace, tmp_path):
    text = "## Shop\n- Use pnpm.\n\n## Tools\n- Ask Ben first. Lint with ruff. Never push on Fridays.\n"
    add(workspace, write(tmp_path, {"notes.md": text}) / "notes.md")
    kept, other = targets(workspace, holding(workspace, "pnpm").id, holding(workspace, "Ben").id)
    draft = edit_plan.proposed(kept, other.memory)
    assert draft.text == "Shop: Use pnpm. Ask Ben first. Lint with ruff. Never push on Fridays."
    shorter = draft.edited("Use pnpm. Ask Ben first. Lint with ruff.")
    assert f"A purge of {other.memory.id[:8]} would lose: Never push on Fridays." in shorter.notes
    edit.correct(workspace, draft.edited(draft.body))
    assert [item.loses for _, item in plan(workspace).items] == [""]


def test_proposals_leave_the_heading_alone():
    old = Memory("old", "Now / Export: It is broken. Use curl.", heading="Now / Export")
    new = Memory("new", "Done: The export works again.", heading="Done")
    found = Finding(old, new, Verdict.PARTIAL, 0.9, "", stale="Now / Export: It is broken", evidence=new.text)
    assert proposals.for_finding(found) == "Now / Export: Use curl."
    assert proposals.for_finding(replace(found, stale=old.text)) == "Now / Export: The export works again."
    assert proposals.for_finding(replace(found, stale="Now")) == old.text
    assert proposals.for_flag(Flag(old, "status", "", spans=((0, 26),))) == "Now / Export: Use curl."
    for rewritten in ("Use wget.", "Now / Export: Use wget.", "Done / Export: Use wget."):
        assert proposals.for_finding(replace(found, correction=rewritten)) == "Now / Export: Use wget."
