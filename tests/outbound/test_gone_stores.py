"""A store that vanishes, is removed or comes back."""

import shutil
from dataclasses import replace

import pytest

from tests.outbound.servers import titles
from tests.support.actions import run_inspection
from tests.support.stores import empty_store
from webapp.governance.actions.add_stores import add, remove
from webapp.governance.queries import reports


def trend(workspace):
    return [(point.open, point.resolved) for point in reports.trend(workspace)]


@pytest.fixture
def notes(workspace, tmp_path):
    """An added store with one finding."""
    (path := tmp_path / "MEMORY.md").write_text("- Deploy on Fridays only.\n- Deploy on Fridays only!\n")
    (key,) = add(workspace, [path]).done
    return key, path


def test_a_store_that_vanishes_is_news_once_and_keeps_its_past(
    workspace, chain, data_dir, hook, next_day, command, tmp_path
):
    empty_store(data_dir, "other")
    next_day()
    chain.path.parent.rename(tmp_path / "away")
    assert trend(workspace) == [(2, 0)]
    run_inspection(workspace, detector="basic")
    next_day(), next_day()
    (gone,) = command("reports", 2)["gone_stores"]
    assert (gone["key"], gone["cause"], gone["resolutions"]) == (
        "mnemon:default",
        "vanished",
        {"gone with the store": 2},
    )
    for name in ("html", "markdown", "csv"):
        exported = reports.export(workspace, reports.get(workspace, 2), name).decode()
        assert "The store vanished with 2 open findings" in exported
        assert "2 findings not listed: the store is gone" in exported
    (tmp_path / "away").rename(chain.path.parent)
    back = next_day()
    assert (back.new, back.stores[0].is_back, next_day().stores[0].is_back) == (0, True, False)
    assert titles(hook) == ["2 new findings", "1 store vanished", "1 store came back"]
    assert hook.requests[1].json["message"].endswith("mnemon-gc reports 2")
    assert trend(workspace) == [(2, 0), (0, 2), (0, 0), (0, 0), (2, 0), (2, 0)]


def test_a_removed_store_is_named_as_that(workspace, notes, hook, next_day):
    key, path = notes
    next_day()
    remove(workspace, [key])
    assert [(store.gone, store.resolved) for store in next_day().gone] == [("removed", 1)]
    add(workspace, [path])
    next_day()
    assert titles(hook) == ["1 new finding", "1 store removed"]
    assert hook.requests[-1].json["type"] == "info"


def test_the_only_store_can_vanish(workspace, notes, hook, next_day):
    next_day()
    notes[1].unlink()
    next_day(), next_day()
    assert (titles(hook), trend(workspace)) == (["1 new finding", "1 store vanished"], [(1, 0), (0, 1)])


def test_a_store_that_is_out_of_view_or_has_moved_is_not_gone(workspace, chain, data_dir, tmp_path):
    empty_store(data_dir, "other"), empty_store(tmp_path / "elsewhere")
    run_inspection(workspace, detector="basic")
    for changes in ({"store_key": "other"}, {"data_dir": tmp_path / "elsewhere"}):
        assert run_inspection(replace(workspace, **changes), detector="basic").gone == []
    shutil.move(chain.path.parent, data_dir / "data" / "renamed")
    assert run_inspection(workspace, detector="basic").gone == []


def test_a_copy_that_is_deleted_is_gone_though_its_original_has_the_same_memories(workspace, chain, data_dir):
    copy = shutil.copytree(chain.path.parent, data_dir / "data" / "copy")
    run_inspection(workspace, detector="basic")
    shutil.rmtree(copy)
    assert [len(run_inspection(workspace, detector="basic").gone) for _ in range(2)] == [1, 0]
    assert (trend(workspace), workspace.log.count()) == ([(4, 0), (2, 2), (2, 0)], 1)
