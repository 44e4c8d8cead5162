"""Rules 3 to 6, and 8."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.actions import (
    mark,
    plan,
    protect_ids,
    purge_now,
    reasons,
    restore_ids,
    run_inspection,
    store_state,
    targets,
)
from tests.support.stores import copy_sample
from webapp.governance.actions import decide, purge
from webapp.governance.all_stores import read_stores
from webapp.governance.queries import review
from webapp.governance.workspace import Workspace
from webapp.state.journal import Journal


def after_journal(monkeypatch, action):
    """Runs an action in the gap between the journal's write and the store's."""
    begin = Journal.begin

    def begin_then_act(*arguments):
        entry = begin(*arguments)
        monkeypatch.setattr(Journal, "begin", begin)
        action()
        return entry

    monkeypatch.setattr(Journal, "begin", begin_then_act)


def test_rule_3_age_weakness_and_findings_purge_nothing(workspace, chain):
    workspace.settings_file.save({"threshold": "100", "maxAgeDays": "0"})
    assert run_inspection(workspace).stores[0].faded == 4
    assert purge_now(workspace).done == []
    assert reasons(purge_now(workspace, "a")) == {"a": "It is not marked."}
    assert len(chain.live) == 4


@pytest.mark.parametrize("marker", ["us", "the agent"])
def test_rule_3_a_partial_mark_is_purged_only_by_name(workspace, db, marker):
    db.add("old", "The cache expires after 5 minutes. Olga holds the signing key.")
    db.add("new", "The cache expires after 30 minutes.")
    run_inspection(workspace)
    assert review.suggested(read_stores(workspace)) == []
    if marker == "us":
        mark(workspace, "old", "new")
        workspace.reports.file.path.unlink()
    else:
        db.supersede("old", "new")
    assert "Olga holds the signing key" in reasons(purge_now(workspace))["old"]
    assert plan(workspace, "old").items[0][1].loses == "Olga holds the signing key."
    assert purge_now(workspace, "old").done == ["old"]


@pytest.mark.parametrize("immunity", ["importance = 4", "access_count = 3", "protected"])
def test_rule_4_the_immune_are_inspected_and_marked_but_never_purged(workspace, chain, immunity):
    if immunity == "protected":
        protect_ids(workspace, "a", "b")
    else:
        chain.sql(f"UPDATE insights SET {immunity}")
    run_inspection(workspace)
    assert store_state(workspace).open_findings["a"].new.id == "b"
    assert mark(workspace, "a", "b").done == ["a"]
    assert "immune" in reasons(purge_now(workspace, "a"))["a"]
    assert "a" in chain.live


def test_rule_5_a_chain_leaves_its_last_version(workspace, chain):
    chain.supersede("a", "b")
    chain.supersede("b", "c")
    assert [(item.memory.id, item.successor.id) for _, item in plan(workspace).items] == [
        ("a", "c"),
        ("b", "c"),
    ]
    purge_now(workspace)
    assert chain.live == {"c", "x"}


def test_rule_5_an_immune_link_is_the_successor(workspace, chain):
    chain.supersede("a", "b")
    chain.supersede("b", "c")
    protect_ids(workspace, "b")
    assert [(item.memory.id, item.successor.id) for _, item in plan(workspace).items] == [("a", "b")]


def test_rule_5_purging_the_middle_leaves_the_first_marked_by_the_last(workspace, chain):
    mark(workspace, "a", "b")
    mark(workspace, "b", "c")
    purge_now(workspace, "b")
    assert chain.native_marks == {("a", "c")}
    assert purge_now(workspace).done == ["a"]


@pytest.mark.parametrize("named", [(), ("a",)])
def test_rule_5_a_cycle_is_refused(workspace, chain, named):
    for old, new in ("ab", "bc", "ca"):
        chain.supersede(old, new)
    assert "cycle" in reasons(purge_now(workspace, *named))["a"]
    assert len(chain.live) == 4


def test_rule_5_a_two_way_mark_is_refused_until_one_side_is_unmarked(workspace, data_dir):
    db = copy_sample("five-edge-types", data_dir)["default"]
    assert set(reasons(purge_now(workspace))) == {db["rest"], db["lint_old"], db["lint_new"]}
    decide.unmark(workspace, targets(workspace, db["lint_new"]))
    assert purge_now(workspace).done == [db["lint_old"]]


def test_rule_5_a_deleted_successor_is_refused(workspace, chain):
    chain.supersede("a", "b")
    chain.sql("UPDATE insights SET deleted_at = '2026-12-21T09:14:07.318Z' WHERE id = 'b'")
    assert "lapsed" in reasons(purge_now(workspace, "a"))["a"]


CHANGES = {
    "its text": lambda db: db.edit("a", "Edited"),
    "the successor's text": lambda db: db.edit("b", "Edited"),
    "the successor goes": lambda db: db.forget("b"),
    "the mark goes": lambda db: db.sql("DELETE FROM edges"),
    "it is recalled into immunity": lambda db: db.sql("UPDATE insights SET access_count = 3"),
    "a cycle appears": lambda db: db.supersede("b", "a"),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("moment", ["while the person reads", "just before the write"])
def test_rule_6_what_changed_is_refused(workspace, chain, monkeypatch, change, moment):
    chain.supersede("a", "b")
    shown = plan(workspace).confirmed
    if moment == "while the person reads":
        CHANGES[change](chain)
    else:
        after_journal(monkeypatch, lambda: CHANGES[change](chain))
    outcome = purge.purge(workspace, shown)
    assert list(reasons(outcome)) == ["a"]
    assert "a" in chain.live
    assert workspace.journal.batch_ids() == []


def test_rule_6_later_marks_and_protections_count(workspace, chain):
    chain.supersede("a", "c")
    chain.supersede("b", "c")
    shown = plan(workspace).confirmed
    chain.supersede("x", "c")
    protect_ids(workspace, "b")
    purge.purge(workspace, shown)
    assert chain.live == {"b", "c", "x"}


def test_rule_6_one_confirmation_sent_twice_purges_once(workspace, chain):
    chain.supersede("a", "b")
    shown = plan(workspace).confirmed
    with ThreadPoolExecutor() as pool:
        outcomes = list(pool.map(lambda _: purge.purge(Workspace("test"), shown), range(4)))
    assert sorted(len(outcome.done) for outcome in outcomes) == [0, 0, 0, 1]
    assert len(workspace.journal.batch_ids()) == 1


def test_rule_7_an_edge_added_at_the_last_moment_is_journalled_too(workspace, chain, monkeypatch):
    chain.supersede("a", "b")
    after_journal(monkeypatch, lambda: chain.link("x", "a"))
    assert purge_now(workspace).done == ["a"]
    restore_ids(workspace, "a")
    assert [edge[:2] for edge in chain.edges] == [("x", "a")]


def test_rule_8_the_store_is_free_while_we_journal_and_between_writes(
    workspace, chain, monkeypatch, one_at_a_time
):
    chain.supersede("a", "c")
    chain.supersede("b", "c")

    def agent_writes():
        with closing(sqlite3.connect(chain.path, timeout=0)) as agent, agent:
            agent.execute("UPDATE insights SET access_count = access_count + 1 WHERE id = 'x'")

    after_journal(monkeypatch, agent_writes)
    purge.purge(workspace, plan(workspace).confirmed, on_step=agent_writes)
    assert chain.sql("SELECT access_count FROM insights WHERE id = 'x'") == [(3,)]


def test_rule_8_no_table_is_added_and_unknown_fields_are_kept(workspace, chain):
    chain.sql("ALTER TABLE insights ADD COLUMN mood TEXT")
    chain.sql("UPDATE insights SET mood = 'calm', embedding = x'00ff'")
    chain.link("a", "x")
    chain.sql("ALTER TABLE edges ADD COLUMN colour TEXT")
    chain.sql("UPDATE edges SET colour = 'red'")
    before = chain.rows, chain.edges, chain.sql("SELECT * FROM sqlite_master")
    protect_ids(workspace, "x")
    mark(workspace, "a", "b")
    purge_now(workspace)
    protect_ids(workspace, "x", protected=False)
    chain.sql("DELETE FROM insights WHERE id = 'a'")
    restore_ids(workspace, "a")
    assert (chain.rows, chain.edges, chain.sql("SELECT * FROM sqlite_master")) == before


@pytest.mark.parametrize("new", ["The cache expires after 30 minutes.", "The cache expires after 5 minutes."])
def test_rule_3_a_mark_is_partial_even_with_no_finding_on_it(workspace, db, new):
    db.add("old", "The cache expires after 5 minutes. Olga holds the signing key.")
    db.add("new", new)
    db.supersede("old", "new")
    assert "lose: Olga holds the signing key" in reasons(purge_now(workspace))["old"]


def test_rule_4_a_symlink_to_a_store_does_not_get_round_a_protection(workspace, chain):
    chain.supersede("a", "b")
    protect_ids(workspace, "a")
    for alias in ("alias", "zed"):
        chain.path.parent.with_name(alias).symlink_to("default")
    outcome = purge_now(workspace)
    assert (outcome.done, list(reasons(outcome))) == ([], ["a"])
    assert reasons(outcome)["a"].startswith("It is immune: you protected it.")
