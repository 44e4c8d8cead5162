import pytest

from tests.support.actions import purge_now, reasons, retire, run_inspection, store_state
from tests.support.markdown import add, holding, memories, write
from tests.support.stores import contents
from webapp.errors import Refused
from webapp.governance.all_stores import read_stores
from webapp.stores import KINDS, stores_at

FILES = {
    "SOUL.md": "- Be kind.",
    "DREAMS.md": "- A dream.",
    "MEMORY.md": "## Promoted From Short-Term Memory (2025-11-04)\n\n<!-- openclaw-memory-promotion:a -->\n"
    "- Backups run at 02:00. [score=0.842 recalls=3 source=memory/2025-11-01.md:1-1] <!-- importance: 7 -->\n"
    "- Backups run at 02:00. [score=0.830 recalls=4 source=memory/2025-11-02.md:1-1]\n"
    "- Use tabs. <!-- project: tides -->\n",
    "USER.md": "<!-- observed: 2025-10-02 | status: superseded -->\n\n- Prefer long answers.\n",
    "users/ben/USER.md": "- Prefer Dutch.",
    "users/ben/notes.md": "- Other.",
    "memory/2025-11-01.md": "- Fed the cat.\n\n<!-- openclaw:dreaming:light:start -->\n## Light\n- A dream.\n"
    "<!-- openclaw:dreaming:light:end -->\n- Slept.\n",
    "memory/dreaming/a.md": "- A dream.",
    "app/docs/notes.md": "- A project's note.",
}


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "agent", FILES)


def test_only_its_memory_files_are_read_and_scores_are_no_facts(workspace, folder):
    add(workspace, folder)
    assert [(memory.text, memory.peer or memory.scope) for memory in memories(workspace)] == [
        *[("Backups run at 02:00.", "")] * 2,
        ("Use tabs.", "the project tides"),
        ("Prefer long answers.", ""),
        ("2025-11-01: Fed the cat.", ""),
        ("2025-11-01: Slept.", ""),
        ("ben: Prefer Dutch.", "ben"),
    ]
    assert ("Status", "superseded") in holding(workspace, "long").details
    run_inspection(workspace, detector="basic")
    assert [finding.verdict for finding in store_state(workspace).findings.values()] == ["duplicate"]


def test_workspaces_are_found_by_profile_agent_and_setting(tmp_path, monkeypatch):
    config = "{ // Mine.\n agents: { entries: { ops: { workspace: '~/ops', }, }, }, }"
    places = [".openclaw/workspace", ".openclaw/workspace-home", ".openclaw-work/workspace", "ops"]
    write(tmp_path, {".openclaw/openclaw.json": config} | {f"{place}/MEMORY.md": "" for place in places})
    assert {store.name for store in KINDS["openclaw"].find()} == {"main", "home", "work/main", "ops"}
    assert [store.key for store in stores_at(tmp_path / "ops/MEMORY.md")] == ["openclaw:ops"]
    write(tmp_path, {".openclaw/openclaw.json": "{ damaged", "moved/USER.md": ""})
    monkeypatch.setenv("OPENCLAW_WORKSPACE_DIR", str(tmp_path / "moved"))
    assert {store.path.name for store in KINDS["openclaw"].find()} == {"moved", "workspace", "workspace-home"}


@pytest.mark.parametrize(
    "typed", [".", "MEMORY.md", "memory", "memory/2025-11-01.md", "users/ben", "../link.md"]
)
def test_no_part_of_a_workspace_is_taken_for_plain_markdown(folder, tmp_path, typed):
    (tmp_path / "link.md").symlink_to(folder / "MEMORY.md")
    assert [(store.kind, store.path) for store in stores_at(folder / typed)] == [("openclaw", folder)]


def test_daily_notes_alone_make_a_workspace_unless_they_are_another_agents(folder, tmp_path):
    write(tmp_path, {"bare/memory/2025-11-01.md": "", "app/.buddy/memory/2025-11-01.md": ""})
    places = (tmp_path / "bare", tmp_path / "app/.buddy/memory", folder / "app/docs")
    assert [stores_at(place)[0].kind for place in places] == ["openclaw", "markdown", "markdown"]
    with pytest.raises(Refused, match="OpenClaw workspace"):
        stores_at(folder / "SOUL.md")


def test_a_folder_that_becomes_a_workspace_is_no_longer_written(workspace, tmp_path):
    add(workspace, notes := write(tmp_path / "notes", {"MEMORY.md": "- Tea."}))
    retire(workspace, tea := holding(workspace, "Tea").id)
    before = contents(write(notes, {"SOUL.md": ""}))
    assert "OpenClaw" in reasons(purge_now(workspace))[tea]
    assert contents(notes) == before


def test_the_middle_of_a_long_user_file_is_flagged(workspace, folder):
    add(workspace, write(folder, {"USER.md": f"- {'a' * 3000}\n- Lost.\n- {'b' * 1000}\n"}))
    assert [(flag.kind, flag.memory.text) for flag in store_state(workspace).flags] == [("unloaded", "Lost.")]


def test_files_that_a_workspace_links_to_are_its_own(workspace, tmp_path):
    vault = write(
        tmp_path / "vault", {"claw.md": "- Tea.", "days/2025-11-01.md": "- Oak.", "mine.md": "- Ink."}
    )
    main = write(tmp_path / ".openclaw/workspace", {"SOUL.md": ""})
    (main / "MEMORY.md").symlink_to(vault / "claw.md")
    (main / "memory").symlink_to(vault / "days")
    for typed in (main / "MEMORY.md", vault / "claw.md", vault / "days/2025-11-01.md"):
        assert [store.key for store in stores_at(typed)] == ["openclaw:main"]
    add(workspace, vault), add(workspace, main)
    bodies = [
        [memory.body for memory in state.snapshot.memories.values()]
        for state in read_stores(workspace).states
    ]
    assert bodies == [["Ink."], ["Tea.", "Oak."]]
