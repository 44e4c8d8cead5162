"""`add`, `remove` and `stores`, with no terminal."""

from tests.support.markdown import write
from tests.support.projects import OUTDATED, project


def test_a_found_store_is_read_only_between_add_and_remove(gc, db, tmp_path):
    shop = project("shop", **OUTDATED)
    notes = write(tmp_path / "my app", {"AGENTS.md": "- Use tabs.\n"}) / "AGENTS.md"
    listed = gc("stores")
    assert [store["key"] for store in listed["stores"]] == ["mnemon:default"]
    assert [(store["key"], store["path"]) for store in listed["found"]] == [("claude-code:shop", str(shop))]

    reply = gc("add", "--found", "AGENTS.md", "nothing", cwd=notes.parent, status=1)
    assert reply["added"] == ["markdown:my-app/AGENTS.md", "claude-code:shop"]
    assert [refusal["id"] for refusal in reply["refused"]] == [str(notes.with_name("nothing"))]
    assert gc("add", shop, "--yes")["added"] == []
    assert {memory["file"] for memory in gc("list")["memories"]} == {"AGENTS.md", "old.md", "new.md"}

    reply = gc("remove", "claude-code:shop", "mnemon:default", status=1)
    assert reply["removed"] == ["claude-code:shop"]
    assert "was not added" in reply["refused"][0]["reason"]
    assert "claude-code:shop" in gc("stores", as_json=False).stdout.partition("Found, not read")[2]


def test_with_no_stores_the_found_ones_are_offered_to_the_person_and_not_to_an_agent(gc):
    project("shop")
    assert "mnemon-gc add --found" in gc("inspect", "--detector", "basic", as_json=False).stdout
    said = gc("tool", "mnemon_gc_read_store", status=1, as_json=False)
    assert "No stores in" in said.stdout
    assert "shop" not in said.stdout + said.stderr
