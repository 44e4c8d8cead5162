"""What context-decay stores have beyond the contract."""

import codecs
import json
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.decay.agent import Agent
from tests.support.actions import (
    erase_batch,
    mark,
    protect_ids,
    purge_now,
    reasons,
    restore_ids,
    run_inspection,
    store_state,
)
from tests.support.kinds import CHAIN, ContextDecay
from tests.support.stores import SAMPLES, contents, files_holding
from webapp.decay import archive, storefile
from webapp.governance.all_stores import read_stores
from webapp.governance.inspection import detection
from webapp.governance.queries import history, trash
from webapp.governance.workspace import Workspace

WORK = "3f6c1a52-8d0e-4b7a-9c21-5e4d7a90b113"


@pytest.fixture
def store(tmp_path):
    return ContextDecay(tmp_path).fill(CHAIN)


def forget(store, name):
    with storefile.edit(store.path) as document:
        archive.drop(document, [(document.find(store[name]), archive.PRUNED)], datetime.now(UTC))
        document.save()


SPELLINGS = {
    "clean": lambda text: text.encode(),
    "a byte order mark and CRLF": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "compact": lambda text: json.dumps(json.loads(text), separators=(",", ":")).encode(),
    "Z": lambda text: text.replace("+00:00", "Z").encode(),
    "no offset": lambda text: text.replace("+00:00", "").encode(),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_real_store_decays_by_the_originals_law(tmp_path, monkeypatch, spelling):
    folder = tmp_path / "elsewhere" / "plugins" / "context-decay"
    folder.mkdir(parents=True)
    monkeypatch.setenv("LIBREFANG_HOME", str(tmp_path / "elsewhere"))
    text = (SAMPLES / "context-decay" / f"{WORK}.json").read_text("utf-8")
    (folder / f"{WORK}.json").write_bytes(SPELLINGS[spelling](text))
    now = datetime(2026, 4, 25, tzinfo=UTC)
    found = store_state(Workspace("test", now=lambda: now))
    assert found.store.key == f"context-decay:{WORK}"
    assert found.strengths.tolist() == pytest.approx(
        [
            record["confidence"]
            * 0.95 ** ((now - datetime.fromisoformat(record["last_accessed"])) / timedelta(1))
            for record in json.loads(text)["memories"]
        ]
    )
    assert found.tiers["immune"] == 0


def test_decisions_ride_in_the_record_and_lapse_when_the_original_overwrites_it(workspace, store, home):
    mark(workspace, store["a"], store["b"])
    protect_ids(workspace, store["x"])
    shutil.rmtree(home)
    assert (list(store_state(workspace).marks), store_state(workspace).protected) == (
        [store["a"]],
        {store["x"]},
    )
    store.edit(store["a"], "I use Kafka.")
    store.edit(store["x"], "I use Redis.")
    assert (store_state(workspace).marks, store_state(workspace).protected) == ({}, set())


def test_an_id_that_the_original_reused_gets_a_new_one(workspace, store):
    mark(workspace, store["x"], store["a"])
    purge_now(workspace, store["x"])
    assert store.add("A stranger") == store["x"]
    (new_id,) = restore_ids(workspace, store["x"]).done
    assert (store.texts[store["x"]], store.texts[new_id]) == ("A stranger", CHAIN["x"])
    assert json.loads(store.path.read_text())["owner"] == "someone"


def test_findings_and_marks_stay_within_one_peer(workspace, store):
    store.change(store["b"], lambda record: record | {"mnemon_gc": {"version": 1, "peer": "olga"}})
    run_inspection(workspace)
    assert {old: f.new.id for old, f in store_state(workspace).open_findings.items()} == {
        store["a"]: store["c"]
    }
    assert "different people" in reasons(mark(workspace, store["a"], store["b"]))[store["a"]]


def test_an_inspection_prunes_nothing(workspace, store):
    store.change(store["x"], lambda record: record | {"confidence": 0.01})
    before = contents(store.folder)
    assert run_inspection(workspace).stores[0].faded == 1
    assert contents(store.folder) == before


def test_what_the_agent_forgot_is_in_trash_and_starts_again(command, store):
    store.change(store["x"], lambda record: record | {"confidence": 0.05})
    forget(store, "x")
    assert [(entry["text"], entry["forgotten"]) for entry in command("trash")["trash"]] == [
        (CHAIN["x"], True)
    ]
    assert command("restore", store["x"])["restored"] == [store["x"]]
    assert (store.whole[-1]["confidence"], command("trash")["trash"]) == (0.8, [])
    assert command("log")["log"][0]["action"] == "restore"


def test_what_the_agent_forgot_can_be_erased(command, store):
    forget(store, "x")
    forget(store, "a")
    batch = next(entry["batch"] for entry in command("trash")["trash"] if entry["id"] == store["x"])
    assert command("erase", batch, "--yes")["erased"] == 1
    assert b"numbered" not in b"".join(filter(None, contents(store.folder).values()))
    assert [entry["id"] for entry in command("trash")["trash"]] == [store["a"]]


def test_what_is_forgotten_and_erased_during_an_inspection_stays_out_of_its_report(
    workspace, store, home, monkeypatch
):
    real_find = detection.find

    def find_then_erase(*arguments):
        found = real_find(*arguments)
        forget(store, "a")
        erase_batch(workspace, trash.forgotten(workspace)[0].id)
        return found

    monkeypatch.setattr(detection, "find", find_then_erase)
    run_inspection(workspace)
    assert files_holding(home, "8080") == []
    assert list(store_state(workspace).open_findings) == [store["b"]]


def purged_days_ago(store, confidence, idle_days, days_ago):
    """Returns the record as it was."""
    then = datetime.now(UTC) - timedelta(days_ago)
    used = (then - timedelta(idle_days)).isoformat()
    store.change(store["a"], lambda record: record | {"confidence": confidence, "last_accessed": used})
    before, workspace = store.whole[0], Workspace("test", now=lambda: then)
    mark(workspace, store["a"], store["b"])
    purge_now(workspace)
    return before


@pytest.mark.parametrize(
    ("confidence", "idle_days", "days_ago", "is_doomed"),
    [(0.13, 0, 0, False), (0.13, 30, 0, True), (0.8, 0, 20, False), (0.13, 30, 90, True)],
)
def test_a_restore_gives_back_the_same_record(workspace, store, confidence, idle_days, days_ago, is_doomed):
    before = purged_days_ago(store, confidence, idle_days, days_ago)
    notes = " ".join(restore_ids(workspace, store["a"]).notes)
    assert store.whole[0] == before
    assert ("next turn will drop it" in notes) is is_doomed


def test_only_time_in_trash_is_made_up_for_and_that_is_said(command, workspace, store):
    before = purged_days_ago(store, 0.25, 0, 60)
    assert "back at 0.25" in command("restore", store["a"])["notes"][0]
    assert store_state(workspace).strengths[0] == pytest.approx(0.25, abs=0.001)
    assert store.whole[0]["access_count"] == before["access_count"]


def test_half_an_emoji_is_kept_in_the_store_and_breaks_nothing(command, store):
    store.path.write_text(store.path.read_text().replace("8080.", "8080 \\ud83d."))
    before = store.whole
    command("mark", store["a"], store["b"])
    command("restore", "--batch", command("purge-superseded", store["a"], "--yes")["batch"])
    assert store.whole == before


def test_going_back_to_an_earlier_statement_makes_the_one_between_stale(workspace, tmp_path):
    agent = Agent(tmp_path / ".librefang" / "plugins" / "context-decay")
    for port in (8080, 9443, 8080):
        agent.turn(f"I use port {port} for the billing API.")
        agent.wait(days=1)
    run_inspection(workspace)
    assert ["9443" in finding.old.text for finding in store_state(workspace).open_findings.values()] == [True]


def test_a_damaged_line_of_the_archive_is_reported(gc, store):
    forget(store, "x")
    with Path(archive.path_of(store.path)).open("a") as file:
        file.write("{half a li")
    assert "leaves out 1 line" in gc("inspect", status=1, as_json=False).stderr
    assert len(gc("trash")["trash"]) == 1


def test_a_reused_id_hides_no_orphan_and_mislabels_no_log_line(workspace, store):
    mark(workspace, store["a"], store["x"])
    purge_now(workspace, store["a"])
    store.delete(store["x"])
    reused = store.add("A stranger")
    mark(workspace, reused, store["c"])
    purge_now(workspace, reused)
    store.add("Another stranger")
    assert [entry.text for entry in trash.orphans(workspace, store_state(workspace))] == [CHAIN["a"]]
    logged = history.with_texts(workspace, read_stores(workspace), 2, 0)
    assert [text for _, text in logged] == ["A stranger"] * 2


def test_a_text_that_the_original_overwrote_has_vanished(workspace, store):
    run_inspection(workspace)
    store.edit(store["x"], "I use Kafka.")
    assert run_inspection(workspace).stores[0].vanished_ids == [store["x"]]


def test_ids_that_every_agent_has_are_told_apart(command, store):
    shutil.copy(store.path, store.path.with_name(f"{WORK}.json"))
    only_here = store.add("The billing API listens on port 1.")
    assert "--store" in command("mark", store["a"], store["b"], status=1)["refused"][0]["reason"]
    assert command("mark", store["a"], only_here)["marked"] == [store["a"]]
    assert command("mark", store["b"], store["c"], "--store", WORK[:8])["marked"] == [store["b"]]
    assert {(m["store"], m["id"]) for m in command("list", "--only", "marked")["memories"]} == {
        (store.key, store["a"]),
        (f"context-decay:{WORK}", store["b"]),
    }


def test_erasing_a_forgotten_memory_reaches_its_earlier_purge_and_the_marks_that_quote_it(
    command, workspace, store, tmp_path
):
    run_inspection(workspace)
    mark(workspace, store["b"], store["c"])
    restore_ids(workspace, *purge_now(workspace).done)
    mark(workspace, store["a"], store["b"])
    mark(workspace, store["x"], store["b"], f"Now: {CHAIN['b']}")
    forget(store, "x")
    forget(store, "b")
    batch = next(entry["batch"] for entry in command("trash")["trash"] if entry["id"] == store["b"])
    command("erase", batch, "--yes")
    assert files_holding(tmp_path, "port 9443") == []
    assert [entry["id"] for entry in command("trash")["trash"]] == [store["x"]]


def test_erasing_reaches_a_memory_that_came_back_under_a_new_id(workspace, store, home):
    store.fill({"y": "The vault is at 424242."})
    mark(workspace, store["y"], store["a"])
    purge_now(workspace)
    store.add("A stranger")
    (new_id,) = restore_ids(workspace, store["y"]).done
    mark(workspace, new_id, store["a"])
    erase_batch(workspace, purge_now(workspace).batch)
    assert files_holding(home, "424242") == []
