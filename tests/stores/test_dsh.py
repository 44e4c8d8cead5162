import json
import os
import shutil
import threading
import time
from datetime import timedelta
from pathlib import Path

import pytest

from tests.support.actions import (
    correct,
    correction,
    lift,
    mark,
    plan,
    protect_ids,
    purge_now,
    reasons,
    restore_batch,
    retire,
    run_inspection,
    store_state,
)
from tests.support.markdown import holding, memories, purge_holding, texts
from tests.support.node_kinds import entry, write_runtime
from tests.support.stores import SAMPLES, START, contents, empty_store
from webapp import stores
from webapp.decay import disk
from webapp.detect.job import Job, Judgement
from webapp.detect.timeline import Timeline
from webapp.domain import Verdict
from webapp.errors import Refused
from webapp.governance.actions import add_stores
from webapp.governance.all_stores import read_stores
from webapp.governance.workspace import Workspace
from webapp.stores import node_file
from webapp.stores.dsh import lock

PORT = "The billing API listens on port {}.".format


@pytest.fixture
def runtime(data_dir):
    return shutil.copytree(SAMPLES / "dsh" / "runtime", data_dir / "runtime")


def keys(workspace):
    return [store.key for store in workspace.discover().stores]


def findings(workspace):
    run_inspection(workspace, detector="basic")
    return {(f.old.text, f.new.text, f.verdict) for f in store_state(workspace).open_findings.values()}


def test_it_is_found_in_the_data_dir_its_workspaces_and_its_sources(workspace, runtime, data_dir):
    write_runtime(data_dir / "workspaces" / ("ab" * 32), [])
    write_runtime(data_dir / "sources" / "team%3Aweb", [])
    (data_dir / "sources" / "alias").symlink_to(data_dir)
    found = workspace.discover()
    assert [(store.key, store.label) for store in found.stores[::2]] == [
        ("dsh:memory", "DSH notes"),
        ("dsh:abababab/memory", "DSH notes (abababab)"),
        ("dsh:sources/team%3Aweb/memory", "DSH notes (team:web)"),
    ]
    assert (found.stores[1].key, found.errors) == ("dsh:user", [])
    assert stores.KINDS["dsh"].settings["dataDir"](workspace.settings()) == f"6 stores found in {data_dir}."


@pytest.mark.parametrize("named", ["app", "app/.mnemon", "app/.mnemon/runtime"])
def test_the_data_dir_may_be_named_by_its_project_or_its_runtime_folder(tmp_path, named):
    write_runtime(data_dir := tmp_path / "app" / ".mnemon", [])
    found = Workspace("test", data_dir=tmp_path / named).discover()
    assert [store.uid for store in found.stores] == [f"dsh:memory@{data_dir}", f"dsh:user@{data_dir}"]


def test_a_missing_data_dir_is_reported_once(tmp_path):
    assert len(Workspace("test", data_dir=tmp_path / "gone").discover().errors) == 1


def test_the_sample_is_read_as_two_stores_with_caps_in_bytes(workspace, runtime, data_dir):
    empty_store(data_dir)
    _, notes, user = read_stores(workspace).states
    sizes = [(runtime / name).stat().st_size - 1 for name in ("MEMORY.md", "USER.md")]
    assert [(s.snapshot.capacity.used, s.snapshot.capacity.limit) for s in (notes, user)] == [
        (sizes[0], 10_240),
        (sizes[1], 4_096),
    ]
    assert [(m.scope, bool(m.immunity)) for m in notes.snapshot.memories.values()] == [
        ("", False),
        ("", True),
        ("", False),
        ("branch feature/checkout", False),
        ("", False),
    ]


def test_a_purge_says_how_many_bytes_it_frees(gc, workspace, data_dir):
    write_runtime(data_dir, [entry("住在里斯本"), entry("Porto")])
    retire(workspace, holding(workspace, "住").id)
    assert "DSH notes: frees 19 bytes, leaving 5 of 10,240 in use." in plan(workspace).notes
    assert "24 of 10,240 bytes" in gc("stores", as_json=False).stdout
    write_runtime(data_dir, [entry("住在里斯本"), entry("x" * 9000)])
    said = " ".join(gc("inspect", "--detector", "basic", as_json=False).stdout.split())
    assert ("9,019 of 10,240 bytes" in said, "would free 19 bytes" in said) == (True, True)


def test_a_write_keeps_the_derived_files_in_step_and_writes_the_json_last(workspace, runtime, monkeypatch):
    before, commit, order = contents(runtime), disk.commit, []

    def record(draft, path):
        if Path(path).parent == runtime:
            order.append((Path(path).name, (runtime / ".memories.lock").exists()))
        commit(draft, path)

    monkeypatch.setattr(disk, "commit", record)
    batch = purge_holding(workspace, "uses npm")
    assert order == [("USER.md", True), ("MEMORY.md", True), ("memories.json", True)]
    assert (runtime / "MEMORY.md").read_text("utf-8") == "\n§\n".join(texts(workspace)) + "\n"
    restore_batch(workspace, batch)
    assert contents(runtime) == before


def test_spacing_escapes_and_unknown_keys_keep_their_bytes(workspace, data_dir):
    path = write_runtime(data_dir, [])
    entries = [entry("Café  \t one", mood=[{"content": "x"}]), entry("Half \ud83d"), entry("Three")]
    written = json.dumps({"note": {"entries": []}, "entries": entries, "version": 1}, indent="\t")
    path.write_bytes(before := written.replace("\n", "\r\n").replace('"Three"', '"Three" ').encode())
    assert texts(workspace) == ["Café one", "Half ?", "Three"]
    first = correct(workspace, holding(workspace, "Café").id, " Thé\none ").batch
    assert path.read_bytes() == before.replace(rb"Caf\u00e9  \t one", "Thé one".encode())
    assert path.with_name("MEMORY.md").read_text("utf-8") == "Thé one\n§\nHalf \ufffd\n§\nThree\n"
    second = purge_holding(workspace, "Half", "Three", "Thé")
    assert (json.loads(path.read_bytes())["entries"], path.with_name("MEMORY.md").read_bytes()) == ([], b"")
    for batch in (second, first):
        restore_batch(workspace, batch)
    assert path.read_bytes() == before


def test_a_critical_entry_is_purged_only_after_a_lift_which_can_be_undone(workspace, runtime):
    before, critical = contents(runtime), holding(workspace, "Friday").id
    retire(workspace, critical)
    assert "importance is critical" in reasons(purge_now(workspace, critical))[critical]
    lifted = lift(workspace, critical).batch
    purged = purge_now(workspace, critical).batch
    assert "restore it first" in reasons(restore_batch(workspace, lifted))[critical]
    for batch in (purged, lifted):
        restore_batch(workspace, batch)
    assert contents(runtime) == before


def test_entries_of_different_branches_are_neither_compared_nor_copies(workspace, data_dir):
    scoped = [(8080, ["a", "b"]), (8080, []), (9443, ["c"]), (7000, ["b", "a"])]
    write_runtime(data_dir, [entry(PORT(port), day, branches=on) for day, (port, on) in enumerate(scoped)])
    assert findings(workspace) == {(PORT(8080), PORT(7000), "superseded")}
    first, general = memories(workspace)[:2]
    assert "branches a, b" in reasons(mark(workspace, first.id, general.id))[first.id]


@pytest.mark.parametrize(
    ("made", "replaced", "expected"),
    [
        (1, 2, (8080, 9443, "superseded")),
        (6, 9, (9443, 8080, "superseded")),
        (1, 9, (9443, 8080, "conflict")),  # The port may be left from the first version, or be new.
    ],
)
def test_a_replaced_entry_is_ordered_only_if_both_its_dates_agree(
    workspace, data_dir, made, replaced, expected
):
    rewritten = entry(PORT(8080), made, updated_at=entry("", replaced)["updated_at"])
    write_runtime(data_dir, [rewritten, entry(PORT(9443), 5)])
    assert holding(workspace, "8080").created_at == START + timedelta(days=replaced)
    assert findings(workspace) == {(PORT(expected[0]), PORT(expected[1]), expected[2])}


def test_findings_make_no_cycle_through_a_replaced_entry(workspace, data_dir):
    write_runtime(
        data_dir, [entry("C", 0, updated_at=entry("", 9)["updated_at"]), entry("A", 1), entry("B", 2)]
    )
    says_so = Judgement(Verdict.SUPERSEDED, 0.9, "", says_direction=True)
    found = Timeline(Job(memories(workspace))).findings(dict.fromkeys([(0, 1), (1, 2), (2, 0)], says_so))
    assert {finding.old.text + finding.new.text for finding in found} == {"BC", "CA"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("See § 5", "§"),
        ("Never  deploy Larkspur\non a Friday.", "exactly this"),
        ("长" * 2731, "8,192 bytes"),
    ],
)
def test_a_text_that_dsh_would_not_take_is_refused(workspace, runtime, text, cause):
    with pytest.raises(Refused, match=cause):
        correction(workspace, holding(workspace, "uses npm").id, text)


def test_the_default_cap_refuses_nothing_and_is_not_shown_once_passed(workspace, data_dir):
    write_runtime(data_dir, [entry("a" * 6000), entry("b")])
    assert correct(workspace, memories(workspace)[1].id, "b" * 6000).done
    assert store_state(workspace).snapshot.capacity is None
    assert restore_batch(workspace, purge_holding(workspace, "a")).done


def test_exact_copies_go_earliest_first_and_come_back_with_their_own_dates(workspace, data_dir):
    path = write_runtime(data_dir, [entry("Same", 1), entry("Other"), entry("Same", 2)])
    before, (first, _, last) = path.read_bytes(), memories(workspace)
    retire(workspace, first.id, last.id)
    assert "Exact copies go from the top" in reasons(purge_now(workspace, last.id))[last.id]
    restore_batch(workspace, purge_now(workspace).batch)
    assert path.read_bytes() == before
    restore_batch(workspace, correct(workspace, first.id, "Changed").batch)
    assert path.read_bytes() == before


def test_an_undo_makes_no_copy_of_what_the_agent_has_said_again(workspace, data_dir):
    write_runtime(data_dir, [entry("One"), entry("Two")])
    purged, corrected = purge_holding(workspace, "One"), correct(workspace, memories(workspace)[0].id, "2")
    path = write_runtime(data_dir, [entry("2"), entry("One", 1), entry("Two", 1)])
    before = path.read_bytes()
    assert restore_batch(workspace, purged).done
    assert "in the store again" in restore_batch(workspace, corrected.batch).refused[0].reason
    assert path.read_bytes() == before


def test_a_write_waits_for_dshs_lock_and_then_sees_its_change(workspace, data_dir):
    held = write_runtime(data_dir, [entry("One")]).with_name(".memories.lock")
    held.touch()

    def finish():
        time.sleep(0.5)
        write_runtime(data_dir, [entry("One"), entry("Two")])
        held.unlink()

    (dsh := threading.Thread(target=finish)).start()
    purge_holding(workspace, "One")
    dsh.join()
    assert (texts(workspace), held.exists()) == (["Two"], False)


@pytest.mark.parametrize("holder", ["DSH", "DSH, long ago", "us, before a crash", "us, with another home"])
def test_only_an_abandoned_lock_is_broken(workspace, runtime, monkeypatch, holder):
    monkeypatch.setattr(lock, "_WAIT_SECONDS", 0.2)
    held, memory_id = runtime / ".memories.lock", holding(workspace, "uses npm").id
    with monkeypatch.context() as other:
        if holder == "us, with another home":
            other.setenv("MNEMON_GC_HOME", str(runtime))
        with lock.locked(runtime / "memories.json"):
            ours = held.read_bytes()
    held.write_bytes(ours if holder.startswith("us") else b"")
    os.utime(held, (time.time() - (31 if holder == "DSH, long ago" else 25),) * 2)
    retire(workspace, memory_id)
    is_live = holder in ("DSH", "us, with another home")
    assert ["is locked" in each.reason for each in purge_now(workspace).refused] == [True] * is_live
    assert held.exists() == is_live


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"version": 2, "entries": []}, "version is not 1"),
        ({"version": 1, "entries": [entry("Fine"), entry("a § b")]}, "entry 2 is empty or holds a §"),
        ({"version": 1, "entries": [entry("x", target="user", branches=[])]}, "has branches"),
        ({"version": 1, "entries": [entry("x")] * 4}, "more than 3 memories"),
    ],
)
def test_a_file_that_cannot_be_loaded_is_named_with_the_cause(
    workspace, runtime, monkeypatch, document, cause
):
    monkeypatch.setattr(node_file, "MOST_MEMORIES", 3)
    (runtime / "memories.json").write_text(json.dumps(document))
    assert [cause in error for error in read_stores(workspace).unreadable.values()] == [True, True]


def test_a_byte_order_mark_is_kept_and_reported(workspace, runtime):
    path = runtime / "memories.json"
    path.write_bytes(before := path.read_text("utf-8").encode("utf-16"))
    assert "DSH cannot load" in store_state(workspace).snapshot.warning
    restore_batch(workspace, purge_holding(workspace, "uses npm"))
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["", "MEMORY.md", "USER.md", "memories.json"])
def test_its_files_are_never_added_as_markdown(workspace, tmp_path, name):
    runtime = write_runtime(tmp_path / "elsewhere", [entry("One")]).parent
    (refusal,) = add_stores.add(workspace, [runtime / name]).refused
    assert (f"Set dataDir to {runtime.parent}." in refusal.reason, keys(workspace)) == (True, [])


@pytest.mark.parametrize("is_linked", [False, True])
def test_each_targets_records_follow_a_move_to_that_target(workspace, runtime, data_dir, tmp_path, is_linked):
    chosen = [next(iter(state.snapshot.memories)) for state in read_stores(workspace).states]
    protect_ids(workspace, *chosen)
    data_dir.rename(moved := tmp_path / "moved")
    if is_linked:
        data_dir.symlink_to(moved)
    states = read_stores(Workspace("test", data_dir=moved)).states
    assert [state.protected for state in states] == [{memory_id} for memory_id in chosen]
