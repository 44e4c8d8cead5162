"""What a report says has changed, and how long it is kept."""

from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support.actions import erase_batch, mark, purge_now, restore_ids, run_inspection, store_state
from tests.support.kinds import CHAIN, ContextDecay
from tests.support.stores import empty_store, files_holding
from webapp.decay import archive, storefile
from webapp.errors import ModelError
from webapp.governance.actions import decide
from webapp.governance.all_stores import read_stores
from webapp.governance.inspection import detection
from webapp.governance.queries import reports, review
from webapp.state.erasure import Erasure
from webapp.state.reports import Reports


def totals(report):
    return tuple(report.totals.values())


def test_each_resolved_finding_says_what_became_of_it(workspace, db):
    for name in ("marked", "purged", "dismissed", "gone", "edited", "waiting"):
        db.add(name, f"Remember the {name} thing.")
        db.add(f"{name}2", f"Remember the {name} thing.")
    assert totals(run_inspection(workspace)) == (6, 0, 0)
    mark(workspace, "purged", "purged2")
    purge_now(workspace)
    mark(workspace, "marked", "marked2")
    decide.dismiss(workspace, [review.find_pair(read_stores(workspace), "dismissed", None)])
    db.forget("gone2")
    db.edit("edited", "Invoices are numbered by year.")
    report = run_inspection(workspace)
    assert (totals(report), report.stores[0].vanished_ids) == ((0, 1, 5), ["gone2"])
    assert {finding.old: finding.resolution for _, finding in reports.listed(workspace, report)} == {
        **{name: name for name in ("marked", "purged", "dismissed", "gone")},
        "edited": "no longer found",
        "waiting": "",
    }
    assert totals(run_inspection(workspace)) == (0, 1, 0)


def test_the_limit_makes_nothing_new_or_resolved(workspace, chain):
    assert [totals(run_inspection(workspace, limit=limit)) for limit in (1, 9, 1)] == [
        (2, 0, 0),
        (0, 2, 0),
        (0, 2, 0),
    ]
    mark(workspace, "a", "b")
    mark(workspace, "b", "c")
    assert totals(run_inspection(workspace)) == (0, 0, 2)


def test_reports_on_other_stores_and_unreadable_spells_are_skipped(workspace, chain, data_dir):
    empty_store(data_dir, "other")
    run_inspection(workspace)
    run_inspection(replace(workspace, store_key="other"))
    whole = chain.path.read_bytes()
    chain.path.write_text("not a database " * 20)
    unreadable = run_inspection(workspace)
    chain.path.write_bytes(whole)
    report = run_inspection(workspace)
    assert (totals(unreadable), totals(report)) == ((0, 0, 0), (0, 2, 0))
    assert [(store.previous, store.vanished) for store in report.stores] == [(1, 0), (3, 0)]
    assert [point.open for point in reports.trend(workspace)] == [2, 2, 2, 2]


def test_a_run_that_fails_halfway_uses_up_no_news(workspace, chain, data_dir):
    empty_store(data_dir, "other")

    def fail_on_the_second(progress):
        if progress.label.startswith("other"):
            raise ModelError("The models are missing.")

    assert run_inspection(workspace, on_progress=fail_on_the_second).status == "failed"
    assert totals(run_inspection(workspace)) == (2, 0, 0)


def test_vanished_counts_once_keeps_no_text_and_leaves_out_our_purges(workspace, chain, home):
    run_inspection(workspace)
    mark(workspace, "a", "b")
    purge_now(workspace)
    chain.forget("x")
    assert [run_inspection(workspace).stores[0].vanished_ids for _ in range(2)] == [["x"], []]
    assert files_holding(home, "Invoices") == []
    restore_ids(workspace, "a")
    run_inspection(workspace)
    chain.forget("a")
    assert run_inspection(workspace).stores[0].vanished_ids == ["a"]


def test_what_decay_moved_to_trash_has_not_vanished(workspace, tmp_path):
    store = ContextDecay(tmp_path).fill(CHAIN)
    run_inspection(workspace)
    with storefile.edit(store.path) as document:
        archive.drop(document, [(document.find(store["x"]), archive.PRUNED)], workspace.now())
        document.save()
    store.delete(store["a"])
    (summary,) = run_inspection(workspace).stores
    assert (summary.vanished_ids, sum(summary.expert_totals.values())) == ([store["a"]], 2)


def test_a_purged_memory_that_came_back_is_reported(workspace, chain, gc):
    mark(workspace, "a", "b")
    purge_now(workspace)
    chain.sql("UPDATE insights SET deleted_at = NULL")
    assert "1 purged or corrected memory came back" in gc("inspect", as_json=False).stdout


def test_erasing_reaches_resolved_findings(workspace, chain, home):
    run_inspection(workspace)
    mark(workspace, "a", "b")
    batch = purge_now(workspace).batch
    assert run_inspection(workspace).resolved == 1
    erase_batch(workspace, batch)
    assert files_holding(home, "8080") == []


def test_erasing_during_an_inspection_leaves_no_text(workspace, chain, home, monkeypatch):
    real_find = detection.find

    def find_then_erase(*arguments):
        found = real_find(*arguments)
        mark(workspace, "a", "b")
        erase_batch(workspace, purge_now(workspace).batch)
        return found

    monkeypatch.setattr(detection, "find", find_then_erase)
    run_inspection(workspace)
    assert files_holding(home, "8080") == []


def test_an_inspection_that_ends_in_the_middle_of_an_erasure_leaves_no_text(
    workspace, chain, home, monkeypatch
):
    run_inspection(workspace)
    findings = list(store_state(workspace).findings.values())
    mark(workspace, "a", "b")
    batch, real_erase = purge_now(workspace).batch, Erasure.erase_from_journal

    def save_then_erase(*arguments):
        workspace.findings.replace(store_state(workspace).store.uid, findings)
        real_erase(*arguments)

    monkeypatch.setattr(Erasure, "erase_from_journal", save_then_erase)
    erase_batch(workspace, batch)
    assert files_holding(home, "8080") == []


def test_old_reports_lose_their_findings_beyond_the_size_kept(workspace, chain, monkeypatch):
    monkeypatch.setattr(Reports, "LISTED_BYTES_KEPT", 1)
    mark(workspace, "a", "b")
    purge_now(workspace)
    run_inspection(workspace)
    run_inspection(workspace)
    kept = [(r.trimmed, r.open, len(reports.listed(workspace, r))) for r in workspace.reports.latest(9)]
    assert kept == [(False, 1, 1), (True, 1, 0)]
    assert b"removed to save space" in reports.export(workspace, workspace.reports.get(1), "markdown")
    assert restore_ids(workspace, "a").done == ["a"]


def test_a_store_unseen_for_a_year_is_let_go(workspace, chain, data_dir):
    empty_store(data_dir, "other")
    run_inspection(workspace)
    later = workspace.now() + timedelta(days=366)
    run_inspection(replace(workspace, store_key="other", now=lambda: later))
    assert [store.previous for store in run_inspection(workspace).stores] == [None, 2]


@pytest.mark.parametrize(("state", "status"), [("open", 3), ("settled", 0), ("unreadable", 1)])
def test_the_exit_status_for_cron(chain, data_dir, gc, state, status):
    if state == "settled":
        chain.supersede("a", "b")
        chain.supersede("b", "c")
    if state == "unreadable":
        empty_store(data_dir, "broken").path.write_text("not a database " * 20)
    assert gc("inspect", "--exit-status", status=status)["status"] == "done"
