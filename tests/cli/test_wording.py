"""What a person reads in the terminal."""

import json

import pytest
from click.testing import CliRunner

from tests.support.markdown import write
from tests.support.stores import copy_sample, empty_store
from webapp import cli
from webapp.cli import terminal


@pytest.fixture
def printed(monkeypatch):
    """Both streams of a command, at 80 columns."""
    monkeypatch.setattr(terminal, "_PIPED_WIDTH", 80)
    return lambda *arguments, charset="utf-8": CliRunner(charset).invoke(cli.main, arguments).output


@pytest.mark.parametrize("arguments", ["purge-superseded", "purge-superseded --yes", "unmark x"])
def test_a_refusal_is_told_once_with_the_store_and_the_masked_words(printed, command, db, arguments):
    for memory_id in "ax":
        db.add(memory_id, f"The password of host {memory_id} is hunter2xyz9.")
    db.add("b", "Logins use keys.")
    db.supersede("a", "b")
    command("protect", "a")
    said = printed(*arguments.split())
    assert (said.count("Refused"), said.count("The password of host"), "hunter2" in said) == (1, 1, False)
    assert " in default:" in said


def test_stores_are_named_as_people_know_them_and_stay_whole_at_80_columns(printed, command, data_dir):
    copy_sample("five-edge-types", data_dir)
    short, label = "mnemon:7c1e5a52", "文档站点 (docs site)"
    listed = printed("stores")
    assert all(each in listed for each in (f"{short} ", label, "d28f60b7c913/mnemon.db"))
    memory = next(m for m in command("list", "--store", short.upper())["memories"] if m["tier"] == "watch")
    command("retire", memory["id"])
    command("purge-superseded", "--yes", status=1)
    for said in (printed("trash"), printed("log")):
        assert (label in said, "mnemon:" in said) == (True, False)
    (entry,) = command("trash", "--store", label)["trash"]
    assert (entry["id"], entry["store"]) == (memory["id"], memory["store"])


def test_ids_are_taken_in_capitals(command, db):
    for memory_id in ("m_1", "m_10", "beef-2"):
        db.add(memory_id, f"Note {memory_id}.")
    assert command("mark", "M_1", "BEEF")["marked"] == ["m_1"]
    assert command("restore", "--batch", command("purge-superseded", "--yes")["batch"].upper())["restored"]


def test_marking_an_older_memory_as_the_successor_warns_person_and_agent(command, chain):
    assert command("mark", "a", "b")["notes"] == []
    assert "b is older than c" in command("mark", "c", "b")["notes"][0]
    reply = command("tool", "mnemon_gc_mark_superseded", '{"oldId": "X", "newId": "B"}')
    assert "b is older than x" in reply["notes"][0]


@pytest.mark.parametrize(("charset", "is_readable"), [("utf-8", True), ("cp1252", False)])
def test_json_is_readable_where_the_encoding_allows(printed, data_dir, charset, is_readable):
    text = "生产环境 \u202e\x9b"
    empty_store(data_dir).add("a", text)
    said = printed("list", "--json", charset=charset)
    assert ("生产环境" in said, set(said) & set("\u202e\x9b")) == (is_readable, set())
    assert json.loads(said)["memories"][0]["text"] == text


def test_a_restore_into_a_renamed_folder_names_its_path_and_a_command_that_works(command, tmp_path):
    bank = write(tmp_path / "app" / "bank", {"notes.md": "- Use tabs.\n- Ben owns search.\n"})
    command("add", bank)
    tabs = command("list", "--search", "tabs")["memories"][0]["id"]
    command("retire", tabs)
    command("purge-superseded", "--yes")
    moved = bank.rename(bank.with_name("notes"))
    (key,) = command("add", moved)["added"]
    reason = command("restore", tabs, status=1)["refused"][0]["reason"]
    assert (f"the store at {bank}," in reason, "markdown:bank" in reason) == (True, False)
    command(*reason.split("`")[-2].replace("KEY", key).split()[1:])
    assert command("restore", tabs)["restored"] == [tabs]
    assert "Use tabs." in (moved / "notes.md").read_text()
