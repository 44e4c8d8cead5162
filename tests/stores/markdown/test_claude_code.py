import json
import os
import re
import sys

import pytest

from tests.support.actions import (
    mark,
    plan,
    purge_now,
    reasons,
    restore_batch,
    retire,
    run_inspection,
    store_state,
)
from tests.support.markdown import add, holding, memories, purge_holding, texts, topic, write
from tests.support.stores import contents
from webapp.decay import disk
from webapp.governance.actions import purge
from webapp.governance.recovery import reconcile
from webapp.stores import KINDS, stores_at

INDEX = (
    "# Index\n\n- [Host](host.md) — staging runs on oslo-2\n- [tea.md](./tea.md) - green\n- Ana reviews.\n"
)
FILES = {
    "MEMORY.md": INDEX,
    "host.md": topic("staging", "'Staging: oslo-2'", "Staging runs on oslo-2.\n\n**Why:** it is new."),
    "tea.md": topic("tea", "Tea", "Ana drinks green tea. See [[staging]].", "metadata: \n  type: user\n"),
    "README.md": "What belongs here.",
}


def folder_for(home, project):
    return home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project)) / "memory"


@pytest.fixture
def folder(workspace, tmp_path):
    add(workspace, made := write(folder_for(tmp_path, tmp_path / "app"), FILES))
    return made


def flags(workspace):
    return {(flag.kind, flag.memory.text[:12]) for flag in store_state(workspace).snapshot.flags}


def test_projects_are_found_under_the_names_that_their_owners_know(tmp_path):
    for decoy in ("my", "my_app.v2", "my_app"):
        (tmp_path / "src" / decoy).mkdir(parents=True)
    for project in ("src/my_app.v2", "gone/old-app"):
        write(folder_for(tmp_path, tmp_path / project), FILES)
    folder_for(tmp_path, tmp_path / "empty").mkdir(parents=True)
    moved = json.dumps({"autoMemoryDirectory": "~/brain"})
    write(
        tmp_path, {".claude/agent-memory/qa/MEMORY.md": "", ".claude/settings.json": moved, "brain/a.md": ""}
    )
    assert {store.name for store in KINDS["claude-code"].find()} == {
        "my_app.v2",
        "gone-old-app",
        "qa",
        "brain",
    }


@pytest.mark.parametrize("typed", ["app", "app/.claude", "app/.claude/agent-memory/qa/sub/a.md"])
def test_a_project_or_one_file_means_the_whole_memory_folder(tmp_path, typed):
    made = write(tmp_path / "app/.claude/agent-memory/qa", {"MEMORY.md": "", "sub/a.md": "Tea."})
    assert [(store.key, store.path) for store in stores_at(tmp_path / typed)] == [
        ("claude-code:app/qa", made)
    ]


def test_a_copy_elsewhere_is_known_by_its_index(tmp_path):
    assert [store.kind for store in stores_at(write(tmp_path / "backup", FILES))] == ["claude-code"]


def test_a_topic_file_is_one_memory_and_its_index_line_is_none(workspace, folder):
    assert [text[:12] for text in texts(workspace)] == ["Index: Ana r", "Staging runs", "Ana drinks g"]
    assert dict(holding(workspace, "oslo").summaries) == {
        "index title": "Host",
        "index line": "staging runs on oslo-2",
        "description": "Staging: oslo-2",
    }
    assert flags(workspace) == set()


def test_a_topic_file_goes_and_returns_with_its_line_its_mode_and_its_date(workspace, folder):
    os.utime(folder / "host.md", (1_750_000_000,) * 2)
    (folder / "host.md").chmod(0o640)
    before, was = contents(folder), holding(workspace, "oslo")
    batch = purge_holding(workspace, "oslo", "Ana reviews")
    assert (folder / "MEMORY.md").read_text() == "# Index\n\n- [tea.md](./tea.md) - green\n"
    assert not (folder / "host.md").exists()
    restore_batch(workspace, batch)
    assert (contents(folder), holding(workspace, "oslo")) == (before, was)
    assert (f"{was.created_at:%F}", (folder / "host.md").stat().st_mode & 0o777) == ("2025-06-15", 0o640)


def test_a_long_topic_file_goes_only_with_its_last_section(workspace, folder):
    write(folder, {"host.md": topic("h", "h", "".join(f"## {name}\n{'word ' * 500}\n\n" for name in "ABC"))})
    before, first = contents(folder), purge_holding(workspace, "A:")
    assert (folder / "MEMORY.md").read_text() == INDEX
    second = purge_holding(workspace, "B:", "C:")
    assert "host.md" not in [
        *(path.name for path in folder.iterdir()),
        *re.findall(r"\w+\.md", (folder / "MEMORY.md").read_text()),
    ]
    for batch in (second, first):
        restore_batch(workspace, batch)
    assert contents(folder) == before


def test_a_linked_topic_file_comes_back_as_a_link(workspace, folder, tmp_path):
    (folder / "host.md").symlink_to((folder / "host.md").rename(tmp_path / "shared.md"))
    batch = purge_holding(workspace, "oslo")
    assert (tmp_path / "shared.md").read_text() == FILES["host.md"]
    restore_batch(workspace, batch)
    assert (folder / "host.md").readlink() == tmp_path / "shared.md"


def test_a_restore_overwrites_no_newer_file(workspace, folder):
    batch = purge_holding(workspace, "oslo")
    before = contents(write(folder, {"host.md": "Staging is gone."}))
    assert "another host.md" in "".join(reasons(restore_batch(workspace, batch)).values())
    assert contents(folder) == before


def test_a_crash_between_the_file_and_its_line_loses_neither(workspace, folder, monkeypatch):
    before = contents(folder)
    retire(workspace, holding(workspace, "oslo").id)
    with monkeypatch.context() as crash:
        crash.setattr(disk, "commit", lambda *arguments: sys.exit())
        with pytest.raises(SystemExit):
            purge_now(workspace)
    reconcile(workspace)
    assert flags(workspace) == {("dead-path", "Index: [Host")}
    restore_batch(workspace, workspace.journal.batch_ids()[0])
    assert contents(folder) == before


def test_dead_links_and_unindexed_files_are_flagged(workspace, folder):
    more = "- [Gone](gone.md) — old\n- [Site](https://example.com) — docs\n"
    more += "- [Plans](plans/)\n- See `named.md`.\n"
    others = {"lost.md": "Lost one.", "plans/a.md": "A plan.", "named.md": "Named one."}
    write(folder, {"MEMORY.md": INDEX + more} | others)
    assert flags(workspace) == {("dead-path", "Index: [Gone"), ("unloaded", "Lost one.")}
    purge_holding(workspace, "gone.md")
    assert (folder / "MEMORY.md").read_text() == INDEX + more.partition("\n")[2]


@pytest.mark.parametrize(
    ("filler", "unloaded"),
    [
        ("\n" * 195, set()),
        ("\n" * 196, {"Index: Ana r"}),
        ("\n" * 197, {"Index: Ana r", "Ana drinks g"}),
        ("<!--" + "\n" * 300 + "-->\n", set()),
        (f"# {'长' * 24_890}\n", set()),
        (f"# {'长' * 24_905}\n", {"Index: Ana r"}),
    ],
    ids=range(6),
)
def test_what_lies_past_the_load_limit_is_flagged(workspace, folder, filler, unloaded):
    write(folder, {"MEMORY.md": filler + INDEX})
    assert flags(workspace) == {("unloaded", text) for text in unloaded}


def test_a_subagents_sections_stay_whole(workspace, tmp_path):
    notes = "# QA\n## Login\n- Uses a cookie.\n- Lasts a day.\n## More\n- [A](a.md) — a\n- Tea.\n"
    add(workspace, write(tmp_path / "app/.claude/agent-memory/qa", {"MEMORY.md": notes, "a.md": "Oak."}))
    assert [memory.body for memory in memories(workspace)] == [
        "- Uses a cookie.\n- Lasts a day.",
        "Tea.",
        "Oak.",
    ]
    assert store_state(workspace).snapshot.project_dir == tmp_path / "app"


@pytest.mark.parametrize(
    ("old_line", "new_line", "loses"),
    [
        ("the old Node version", "the new Node version", ""),
        ("Node 18. Never run npm audit fix", "Node 22", "Never run npm audit fix"),
        ("Node for the website", "Node for the crawler", "Node for the website"),
    ],
)
def test_what_only_an_index_line_says_counts_as_lost(workspace, folder, old_line, new_line, loses):
    notes = {
        f"{n}.md": topic("n", "Node", f"The project uses Node {n}.", f"date: 20{n}-01-01\n") for n in (18, 22)
    }
    write(folder, notes | {"MEMORY.md": f"- [Node](18.md) — {old_line}\n- [Node](22.md) — {new_line}\n"})
    run_inspection(workspace, detector="basic")
    (finding,) = store_state(workspace).findings.values()
    assert (finding.verdict, finding.loses) == ("partial" if loses else "superseded", loses)
    workspace.findings.replace(store_state(workspace).store.uid, [])
    mark(workspace, finding.old.id, finding.new.id)
    assert bool(purge_now(workspace).done) is not bool(loses)


def test_a_confirmation_shows_the_index_line_and_holds_only_while_that_stays(gc, workspace, folder):
    retire(workspace, host := holding(workspace, "oslo").id)
    said = " ".join(gc("purge-superseded", "--dry-run", as_json=False).stdout.split())
    assert "Its index line goes too: staging runs on oslo-2" in said
    assert "Links to host.md will stay in tea.md" in said
    shown = plan(workspace).confirmed
    write(folder, {"MEMORY.md": INDEX.replace("oslo-2", "oslo-2; log in as deploy")})
    assert "has changed since" in reasons(purge.purge(workspace, shown))[host]


def test_a_secret_in_an_index_line_is_flagged(workspace, folder):
    write(folder, {"MEMORY.md": INDEX.replace("- green", "- its password is zq7Tulip42")})
    assert flags(workspace) == {("secret", "Ana drinks g")}
