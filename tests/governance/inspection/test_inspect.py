"""Rules 1 and 9."""

import sqlite3

import pytest

from tests.support.actions import mark, protect_ids, purge_now, run_inspection, store_state
from tests.support.stores import Db, contents, copy_sample, empty_store
from webapp.governance.actions import decide
from webapp.governance.all_stores import read_stores
from webapp.governance.queries import review
from webapp.stores.mnemon.database import connect
from webapp.stores.mnemon.reader import MnemonReader


@pytest.mark.parametrize("sample", ["legacy-flat", "four-edge-types", "five-edge-types"])
def test_rule_1_an_inspection_changes_no_byte_and_runs_no_cli(workspace, data_dir, stand_in, sample):
    copy_sample(sample, data_dir)
    (data_dir / "data" / "empty").mkdir(parents=True)
    workspace.settings_file.save({"cliPath": str(stand_in.path)})
    before = contents(data_dir)
    assert run_inspection(workspace).open > 0
    assert contents(data_dir) == before
    assert stand_in.calls() == []


def test_rule_1_it_creates_no_data_dir(workspace, data_dir):
    assert run_inspection(workspace).stores == []
    assert not data_dir.exists()


def test_rule_1_it_leaves_an_abandoned_wal_alone(workspace, chain, data_dir):
    agent = sqlite3.connect(chain.path)
    agent.execute("DELETE FROM insights WHERE id = 'x'")
    agent.commit()
    crashed = empty_store(data_dir, "crashed")
    for suffix in ("", "-wal"):
        crashed.path.with_name(f"mnemon.db{suffix}").write_bytes(
            chain.path.with_name(f"mnemon.db{suffix}").read_bytes()
        )
    agent.close()
    before = crashed.path.read_bytes()
    assert sum(run_inspection(workspace).stores[1].tiers.values()) == 3
    assert crashed.path.read_bytes() == before


def test_rule_1_readers_cannot_write(workspace, chain):
    assert {name for name in vars(MnemonReader) if name[0] != "_"} == {"fingerprint", "read"}
    with (
        connect(store_state(workspace).store, "ro") as db,
        pytest.raises(sqlite3.OperationalError, match="readonly"),
    ):
        db.execute("DELETE FROM insights")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_text("not a database " * 20), "not a SQLite database"),
        (lambda path: path.write_bytes(b""), "not a Mnemon store"),
        (lambda path: path.write_bytes(path.read_bytes()[:6000]), "damaged"),
        (lambda path: Db(path).sql("DROP TABLE insights"), "not a Mnemon store"),
        (lambda path: path.unlink(), "no database"),
    ],
)
def test_rule_9_an_unreadable_store_is_named_kept_and_stops_nothing(
    workspace, chain, data_dir, damage, cause
):
    broken = empty_store(data_dir, "broken")
    damage(broken.path)
    before = contents(broken.path.parent)
    good, bad = run_inspection(workspace).stores
    assert (good.open, bad.tiers) == (2, None)
    assert "mnemon:broken" in bad.error
    assert cause in bad.error
    mark(workspace, "a", "b")
    assert purge_now(workspace).done == ["a"]
    assert contents(broken.path.parent) == before


def test_rule_9_findings_outlive_a_spell_of_being_unreadable(workspace, chain):
    run_inspection(workspace)
    whole = chain.path.read_bytes()
    chain.path.write_text("not a database " * 20)
    run_inspection(workspace)
    chain.path.write_bytes(whole)
    assert len(store_state(workspace).open_findings) == 2


def test_tiers(workspace, chain):
    assert run_inspection(workspace).stores[0].tiers == {"immune": 0, "superseded": 2, "watch": 2}
    protect_ids(workspace, "a")
    decide.dismiss(workspace, [review.find_pair(read_stores(workspace), "b", None)])
    assert store_state(workspace).tiers == {"immune": 1, "superseded": 0, "watch": 3}


def test_the_limit_cuts_the_list_and_not_the_counts(workspace, chain):
    report = run_inspection(workspace, limit=1)
    (store,) = report.stores
    assert (store.open, store.left_off, store.tiers["superseded"]) == (2, 1, 2)
    assert len(workspace.reports.findings(report.id, store.uid)) == 1


def test_a_report_says_what_is_new(workspace, chain):
    assert [run_inspection(workspace).new, run_inspection(workspace).new] == [2, 0]
    chain.add("d", "The billing API listens on port 6000.")
    assert run_inspection(workspace).new == 1


def test_a_finding_lapses_when_a_text_changes(workspace, chain):
    run_inspection(workspace)
    chain.edit("c", "Something else.")
    assert list(store_state(workspace).open_findings) == ["a"]


def test_chains_and_copies_are_one_card_each(workspace, chain):
    for number in range(30):
        chain.add(f"copy{number}", "Run the linter first.")
    run_inspection(workspace)
    cards = review.cards(read_stores(workspace))
    assert sorted((len(card.findings), card.findings[-1].new.id) for card in cards) == [
        (2, "c"),
        (29, "copy29"),
    ]
    decide.mark(workspace, review.pairs_for(read_stores(workspace), [card.key for card in cards]))
    purge_now(workspace)
    assert chain.live == {"c", "x", "copy29"}


def test_faded_memories_are_reviewed_first(workspace, db):
    db.add(
        "strong", "The mail relay gives up after 3 attempts.", last_accessed_at=workspace.now().isoformat()
    )
    db.add("weak", "The upload limit is 5 MB.")
    db.add("new1", "The mail relay gives up after 9 attempts.")
    db.add("new2", "The upload limit is 9 MB.")
    workspace.settings_file.save({"threshold": "0.4"})
    run_inspection(workspace)
    assert [card.findings[0].old.id for card in review.cards(read_stores(workspace))] == ["weak", "strong"]
