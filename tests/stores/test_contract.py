"""What every kind of store must do. A new kind adds its outside to `tests.support.every_kind`."""

import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.actions import (
    erase_batch,
    mark,
    marks,
    plan,
    protect_ids,
    purge_now,
    reasons,
    restore_batch,
    restore_ids,
    run_inspection,
    store_state,
    targets,
)
from tests.support.every_kind import OUTSIDES
from tests.support.kinds import CHAIN
from tests.support.stores import contents, empty_store
from webapp import stores
from webapp.governance.actions import decide, purge
from webapp.governance.all_stores import read_stores
from webapp.governance.queries import review, trash
from webapp.governance.workspace import Workspace
from webapp.state.journal import Journal

even_if_never_written = pytest.mark.parametrize("store", OUTSIDES, indirect=True)


def test_every_kind_is_held_to_the_contract():
    assert OUTSIDES.keys() == stores.KINDS.keys()


def test_the_commands_go_from_finding_to_purge_and_back(command, store):
    before = store.whole
    listed = [(found["key"], found["memories"]) for found in command("stores")["stores"]]
    assert listed == [(store.key, 4), *((key, 0) for key in store.empty_siblings)]
    assert set(command("mark", "--suggested", "--store", store.key)["marked"]) == {store["a"], store["b"]}
    batch = command("purge-superseded", "--yes")["batch"]
    assert store.live == {"c", "x"}
    command("restore", "--batch", batch)
    assert store.whole == before


@even_if_never_written
def test_an_inspection_finds_the_chain_and_changes_no_byte(workspace, store):
    before = contents(store.folder)
    run_inspection(workspace)
    found = {old: (f.new.id, f.verdict) for old, f in store_state(workspace).open_findings.items()}
    assert found == {store["a"]: (store["b"], "superseded"), store["b"]: (store["c"], "superseded")}
    assert contents(store.folder) == before


@even_if_never_written
def test_a_mark_keeps_who_and_why_and_unmarking_leaves_no_trace(workspace, store):
    before = store.whole
    mark(workspace, store["a"], store["b"], "порт 变了")
    made = store_state(Workspace("later")).marks[store["a"]]
    assert (made.new, made.by, made.reason) == (store["b"], "you (test)", "порт 变了")
    assert store.live == set(CHAIN)
    decide.unmark(workspace, targets(workspace, store["a"]))
    assert (marks(workspace, store), store.whole) == (set(), before)


CHANGES = {
    "its text": lambda store: store.edit(store["a"], "Edited"),
    "the successor's text": lambda store: store.edit(store["b"], "Edited"),
    "the successor goes": lambda store: store.delete(store["b"]),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_just_before_the_write_is_refused(workspace, store, monkeypatch, change):
    mark(workspace, store["a"], store["b"])
    begin, left = Journal.begin, []

    def begin_then_change(*arguments):
        entry = begin(*arguments)
        CHANGES[change](store)
        left.append(store.whole)
        return entry

    monkeypatch.setattr(Journal, "begin", begin_then_change)
    assert list(reasons(purge_now(workspace))) == [store["a"]]
    assert [store.whole] == left
    assert (store_state(workspace).marks, workspace.journal.batch_ids()) == ({}, [])


def test_only_the_marked_and_unprotected_are_purged(workspace, marked):
    assert reasons(purge_now(workspace, marked["x"])) == {marked["x"]: "It is not marked."}
    shown = plan(workspace).confirmed
    protect_ids(workspace, marked["b"])
    assert "immune" in reasons(purge.purge(workspace, shown))[marked["b"]]
    assert store_state(workspace).tiers["immune"] == 1
    protect_ids(workspace, marked["b"], protected=False)
    purge_now(workspace)
    assert marked.live == {"c", "x"}


def test_purging_the_middle_forwards_the_mark_and_restoring_takes_that_back(workspace, marked):
    batch = purge_now(workspace, marked["b"]).batch
    assert marks(workspace, marked) == {"ac"}
    restore_batch(workspace, batch)
    assert marks(workspace, marked) == {"ab"}
    assert store_state(workspace).marks[marked["a"]].reason == "port changed"


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_restoring_in_any_order_gives_the_same_store(workspace, store, order):
    before = store.whole
    mark(workspace, store["a"], store["b"])
    mark(workspace, store["b"], store["c"])
    purge_now(workspace)
    for name in order:
        assert restore_ids(workspace, store[name]).done == [store[name]]
    assert store.whole == before
    assert run_inspection(workspace).open == 0


def test_what_the_agent_adds_meanwhile_stays(workspace, marked):
    shown = plan(workspace).confirmed
    marked.fill({"y": "Backups run at night."})
    batch = purge.purge(workspace, shown).batch
    marked.fill({"z": "The office is in Porto."})
    restore_batch(workspace, batch)
    assert marked.live == {*CHAIN, "y", "z"}


def test_one_confirmation_sent_four_times_purges_once(workspace, marked):
    shown = plan(workspace, marked["a"]).confirmed
    with ThreadPoolExecutor() as pool:
        outcomes = list(pool.map(lambda _: purge.purge(Workspace("test"), shown), range(4)))
    assert sorted(len(outcome.done) for outcome in outcomes) == [0, 0, 0, 1]


def test_a_vanished_successor_is_reported(workspace, marked):
    purge_now(workspace)
    marked.delete(marked["c"])
    assert len(trash.orphans(workspace, store_state(workspace))) == 2


def test_a_write_keeps_the_files_permissions(workspace, marked):
    marked.path.chmod(0o640)
    purge_now(workspace)
    assert stat.S_IMODE(marked.path.stat().st_mode) == 0o640


def test_a_damaged_store_is_named_and_kept_and_stops_no_other(workspace, marked, data_dir):
    shown = plan(workspace).confirmed
    empty_store(data_dir, "other").add("o", "Unharmed")
    marked.path.write_bytes(b"\x00\xff not a store " * 40)
    before = contents(marked.folder)
    errors = {summary.key: summary.error for summary in run_inspection(workspace).stores}
    assert errors["mnemon:other"] is None
    assert marked.path.name in errors[marked.key]
    assert purge.purge(workspace, shown).done == []
    assert contents(marked.folder) == before


def test_a_store_that_was_removed_is_not_made_again(workspace, marked):
    batch = purge_now(workspace, marked["a"]).batch
    shown = plan(workspace).confirmed
    shutil.rmtree(marked.folder)
    assert purge.purge(workspace, shown).done == restore_batch(workspace, batch).done == []
    assert (marked.folder.exists(), read_stores(workspace).states) == (False, [])
    assert [marked.key in error for error in workspace.discover().errors] == [True] * marked.is_added
    assert trash.count(workspace) == 1


def test_erasing_leaves_the_text_in_none_of_our_files(workspace, store, home):
    run_inspection(workspace)
    mark(workspace, store["a"], store["b"])
    erase_batch(workspace, purge_now(workspace).batch)
    assert b"port 8080" not in b"".join(filter(None, contents(home).values()))


def test_erasing_a_partly_superseded_memory_leaves_it_in_no_forwarded_mark(workspace, store, home):
    store.fill(
        {
            "p": "The cache expires after 5 minutes. Olga holds the key.",
            "q": "The cache expires after 9 minutes.",
        }
    )
    mark(workspace, store["x"], store["p"])
    mark(workspace, store["p"], store["q"])
    erase_batch(workspace, purge_now(workspace, store["p"]).batch)
    assert "Olga" not in repr(store_state(workspace).marks)
    assert "only on its own" in reasons(purge_now(workspace))[store["x"]]


def test_half_an_emoji_in_a_reason_is_no_trouble(workspace, store):
    mark(workspace, store["a"], store["b"], "moved \ud83d")
    assert store_state(workspace).marks[store["a"]].reason == "moved ?"


@pytest.mark.parametrize("inspected", [False, True])
@pytest.mark.parametrize("successor", ["We moved the API to 9090.", "We moved the API to 7070."])
def test_an_agents_mark_hides_no_loss(workspace, store, inspected, successor):
    store.fill(
        {
            "long": "The API listens on port 8080. Migrations must run before the workers restart. "
            "Priya renews the TLS certificate every March.",
            "We moved the API to 9090.": "We moved the API to 9090.",
            "We moved the API to 7070.": "We moved the API to 7070.",
        }
    )
    if inspected:
        run_inspection(workspace, detector="basic")
    for old in ("long", "a"):
        decide.mark_as_agent(
            workspace, review.find_pair(read_stores(workspace), store[old], store[successor])
        )
    outcome = purge_now(workspace)
    assert outcome.done == [store["a"]]
    assert "Priya renews" in reasons(outcome)[store["long"]]


@pytest.mark.parametrize("purges", ["ab", "a b", "b a", "b"])
def test_keeping_the_marks_gives_exactly_the_store_before_the_purge(workspace, marked, purges):
    mark(workspace, marked["x"], marked["a"])
    before = marked.whole, store_state(workspace).marks
    batches = [purge_now(workspace, *(marked[name] for name in names)).batch for names in purges.split()]
    for batch in reversed(batches):
        restore_batch(workspace, batch, keep_marks=True)
    assert (marked.whole, store_state(workspace).marks) == before
    assert not store_state(workspace).dismissed


def test_a_plain_restore_names_the_marks_that_it_removes(command, workspace, store):
    decide.mark_as_agent(workspace, review.find_pair(read_stores(workspace), store["a"], store["b"]))
    reply = command("restore", "--batch", purge_now(workspace).batch)
    assert reply["unmarked"] == [{"id": store["a"], "successor": store["b"], "by": "the agent (test)"}]
    assert "made by the agent" in reply["notes"][0]


def test_a_long_run_purged_at_once_goes_back_in_its_place(workspace, store):
    store.fill({number: f"Note {number}." for number in range(16)}).fill({"z": "The last."})
    before = store.whole
    order = [*range(0, 16, 2), *range(1, 16, 2)]
    for number in order:
        mark(workspace, store[number], store["z"])
    restore_batch(workspace, purge_now(workspace, *(store[number] for number in order)).batch)
    assert store.whole == before


def test_one_memory_that_changes_at_the_last_moment_stops_no_other(workspace, store, monkeypatch):
    for name in "abx":
        mark(workspace, store[name], store["c"])
    begin = Journal.begin

    def begin_then_change(*arguments):
        entries = begin(*arguments)
        store.edit(store["b"], "Edited")
        return entries

    monkeypatch.setattr(Journal, "begin", begin_then_change)
    outcome = purge_now(workspace)
    assert (set(outcome.done), list(reasons(outcome))) == ({store["a"], store["x"]}, [store["b"]])
    assert (trash.count(workspace), "Edited" in store.texts.values()) == (2, True)


@pytest.mark.parametrize("change", ["edit", "delete"])
def test_a_protection_does_not_lapse_unnoticed(command, workspace, marked, change):
    protect_ids(workspace, marked["x"])
    marked.edit(marked["x"], "Invoices are numbered by month.") if change == "edit" else marked.delete(
        marked["x"]
    )
    still_protected = change == "edit" and marked.key.startswith(("mnemon", "mome"))
    assert command("inspect")["stores"][0]["lapsed_protections"] == [marked["x"]] * (not still_protected)
    assert any("you protected" in note for note in plan(workspace).notes) is not still_protected
    command("unprotect", marked["x"])
    assert store_state(workspace).lapsed_protections == []


@pytest.mark.parametrize("store", ["hermes", "dsh", "mcp-memory", "claude-code"], indirect=True)
@pytest.mark.parametrize("purges", ["bc", "cb"])
def test_neighbours_that_were_purged_apart_return_in_order_oldest_purge_first(workspace, store, purges):
    before, batches = store.whole, []
    for name in purges:
        mark(workspace, store[name], store["x"])
        batches.append(purge_now(workspace, store[name]).batch)
    for batch in batches:
        restore_batch(workspace, batch)
    assert store.whole == before
