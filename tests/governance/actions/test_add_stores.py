import shutil

import pytest

from tests.support.actions import protect_ids, reasons, restore_batch, run_inspection, store_state
from tests.support.kinds import CHAIN, Hermes
from tests.support.markdown import holding, purge_holding, write
from tests.support.projects import OUTDATED, project
from webapp.governance.actions.add_stores import add, remove
from webapp.governance.all_stores import read_stores
from webapp.governance.queries import reports, store_list
from webapp.mcp import inspect_tool
from webapp.outbound import notice_text
from webapp.state.news import NewsItem, Topic

NOTES = "- Use tabs.\n- Deploy on Mondays.\n- Ana owns billing.\n"


@pytest.fixture
def bank(tmp_path):
    return write(tmp_path / "app" / "bank", {"notes.md": NOTES, "deep/more.md": "- Ben owns search.\n"})


def test_names_are_typeable_and_unique_and_outlast_their_namesakes(workspace, tmp_path):
    paths = [write(tmp_path / each, {"a.md": f"- In {each}.\n"}) for each in ("x/My App/b", "y/my;app/b")]
    assert add(workspace, paths).done == ["markdown:My-App/b", "markdown:my-app/b-2"]
    remove(workspace, ["markdown:My-App/b"])
    assert [store.key for store in workspace.discover().stores] == ["markdown:my-app/b-2"]
    assert [event.action for event in workspace.log.latest(5)] == ["remove", "add", "add"]


def test_decisions_and_trash_apply_again_when_a_store_is_added_again(workspace, bank):
    keys, scope = add(workspace, [bank]).done, workspace.scope()
    protected = holding(workspace, "tabs").id
    protect_ids(workspace, protected)
    batch = purge_holding(workspace, "Mondays")
    remove(workspace, keys)
    assert (workspace.discover().stores, workspace.scope()) == ([], scope)
    add(workspace, [bank])
    assert store_state(workspace).protected == {protected}
    restore_batch(workspace, batch)
    assert (bank / "notes.md").read_text() == NOTES


def test_a_moved_store_is_missed_until_its_new_place_is_added(workspace, bank, tmp_path):
    (key,) = add(workspace, [bank]).done
    protected = holding(workspace, "tabs").id
    protect_ids(workspace, protected)
    run_inspection(workspace, detector="basic")
    moved = bank.rename(tmp_path / "renamed")
    assert f"{key} is no longer at {bank}" in read_stores(workspace).errors[0]
    assert add(workspace, [moved]).done == [key]
    assert (read_stores(workspace).errors, store_state(workspace).protected) == ([], {protected})


def test_a_namesake_with_other_memories_does_not_replace_a_missing_store(workspace, bank, tmp_path):
    (key,) = add(workspace, [bank]).done
    protect_ids(workspace, holding(workspace, "tabs").id)
    shutil.rmtree(bank)
    assert add(workspace, [write(tmp_path / "x/app/bank", {"notes.md": "- Other.\n"})]).done == [f"{key}-2"]
    assert read_stores(workspace).errors
    assert remove(workspace, [key]).done == [key]
    assert not read_stores(workspace).errors


def test_one_shared_note_suggests_a_move_only_under_the_same_name(workspace, tmp_path):
    workspace.settings_file.save({"detector": "basic"})
    shop = project("shop", tabs="Use tabs.", **OUTDATED)
    add(workspace, [shop, project("blog", tabs="Use tabs.")])
    run_inspection(workspace)
    protect_ids(workspace, holding(workspace, "9443").id)
    remove(workspace, ["claude-code:shop"])
    assert read_stores(workspace).moves == []
    rewritten = shutil.copytree(shop.parents[1] / "-blog/memory", tmp_path / "shop/.claude/memory")
    add(workspace, [rewritten])
    assert [move.store.key for move in read_stores(workspace).moves] == ["claude-code:shop"]


@pytest.mark.parametrize("second", ["bank/notes.md", "bank/deep", "bank/empty.md", ".", "linked"])
def test_no_file_comes_under_two_stores(workspace, bank, second):
    write(bank, {"empty.md": ""})
    (write(bank.parent / "linked", {"own.md": "- Own.\n"}) / "x.md").symlink_to(bank / "notes.md")
    (key,) = add(workspace, [bank]).done
    outcome = add(workspace, [bank.parent / second])
    assert outcome.done == []
    assert key in outcome.refused[0].reason


def test_a_link_to_a_store_in_use_adds_nothing(workspace, bank, tmp_path):
    (tmp_path / "link").symlink_to(bank)
    outcome = add(workspace, [bank, tmp_path / "link"])
    assert (outcome.done, outcome.refused) == (["markdown:app/bank"], [])


def test_a_folder_may_hold_a_store_of_another_kind_but_not_read_its_files(workspace, bank, tmp_path):
    inner = shutil.copytree(project("shop"), bank / "deep" / "claude")
    Hermes(tmp_path).fill(CHAIN)
    assert len(add(workspace, [inner, bank]).done) == 2
    assert add(workspace, [tmp_path / ".hermes" / "memories"]).done == []


def test_what_cannot_be_read_is_refused_with_the_cause(workspace, tmp_path):
    files = {"big.md": "x" * 3 * 2**20, "binary.md": "\0", "photo.png": "", "line\nbreak.md": "- A.\n"}
    outcome = add(workspace, [write(tmp_path, files) / name for name in files])
    causes = ("larger than", "not a text file", "no memory of a kind", "Rename it")
    assert all(cause in said for cause, said in zip(causes, reasons(outcome).values(), strict=True))
    assert not workspace.settings_file.path.exists()


def test_adding_says_where_the_text_will_go(workspace, bank, tmp_path):
    assert add(workspace, [bank]).notes == []
    workspace.settings_file.save(
        {"opinionUrl": "https://models.example/v1", "opinionModel": "big", "deepSchedule": "on"}
        | {"reportDir": str(tmp_path), "notify": "json://notices.example", "notifyWith": "text"}
    )
    said = add(workspace, [project("shop")]).notes
    expected = ("pairs from an added store to big at models.example", "all of its", str(tmp_path), "Notices")
    assert all(words in note for words, note in zip(expected, said, strict=True))


def test_of_many_stores_a_report_lists_those_with_something_to_review(workspace, monkeypatch):
    workspace.settings_file.save({"detector": "basic"})
    project("shop", **OUTDATED)
    for number in range(11):
        project(f"quiet{number}")
    add(workspace, [store.path for store in store_list.found(workspace)])
    report = run_inspection(workspace)
    for name in ("html", "markdown"):
        exported = reports.export(workspace, report, name).decode()
        assert ("shop" in exported, "quiet" in exported) == (True, False)
        assert "11 stores with nothing to review" in exported
    assert len(reports.document(workspace, report)["stores"]) == 12
    news = [NewsItem(report.id, store.uid, store.label, Topic.VANISHED) for store in report.stores]
    assert "And 2 more stores." in notice_text.compose(report, news).body
    monkeypatch.setattr(inspect_tool, "_MOST_STORES", 1)
    reply = inspect_tool.inspect(workspace)
    assert (reply["stores"][0]["key"], len(reply["other_stores"])) == ("claude-code:shop", 11)
