import stat

import pytest

from tests.support.actions import mark, plan, purge_now, restore_batch, run_inspection
from tests.support.stores import Db
from webapp.errors import StateError
from webapp.governance.actions import purge
from webapp.governance.queries import trash
from webapp.state.database import Database
from webapp.state.reports import Reports


def test_our_files_are_versioned_and_private(workspace, chain, home):
    chain.supersede("a", "b")
    run_inspection(workspace)
    purge_now(workspace)
    assert [Db(home / name).sql("PRAGMA user_version") for name in ("journal.db", "reports.db")] == [
        [(3,)],
        [(5,)],
    ]
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (home, *home.iterdir())} == {0}


def test_a_migration_keeps_rows_or_changes_nothing(tmp_path):
    path, first = tmp_path / "x.db", "CREATE TABLE t (a); INSERT INTO t VALUES (1)"
    with Database(path, [first], "").reading():
        pass
    with pytest.raises(StateError), Database(path, [first, "DELETE FROM t; nonsense"], "").reading():
        pass
    with Database(path, [first, "ALTER TABLE t ADD b"], "").reading() as db:
        assert tuple(db.execute("SELECT * FROM t").fetchone()) == (1, None)
    with pytest.raises(StateError, match="newer"), Database(path, [first], "").reading():
        pass


DAMAGE = {
    "overwritten": lambda saved: b"garbage " * 50,
    "cut short": lambda saved: saved[:5000],
    "a schema that is not UTF-8": lambda saved: saved.replace(b"CREATE TABLE log", b"CREATE \xffABLE log"),
    "holed": lambda saved: saved[:4096] + b"\xff" * (len(saved) - 4096),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_journal_is_set_aside_and_its_backup_takes_over(gc, workspace, chain, home, damage):
    chain.supersede("a", "b")
    batch = purge_now(workspace).batch
    damaged = DAMAGE[damage]((home / "journal.db").read_bytes())
    (home / "journal.db").write_bytes(damaged)
    said = gc("trash", status=1)["error"]
    (aside,) = home.glob("journal.damaged-*")
    assert (str(aside) in said, "Try again" in said, aside.read_bytes()) == (True, True, damaged)
    assert str(aside) in gc("restore", "--batch", batch, as_json=False).stderr
    assert "a" in chain.live


def test_an_emptied_journal_comes_back_and_restore_needs_no_other_file(workspace, chain, home):
    chain.supersede("a", "b")
    run_inspection(workspace)
    batch = purge_now(workspace).batch
    (home / "journal.db").write_bytes(b"")
    (home / "reports.db").write_text("garbage " * 50)
    (home / "cache.db").unlink(missing_ok=True)
    assert restore_batch(workspace, batch).done == ["a"]


def test_damaged_reports_are_set_aside_and_made_again(gc, chain, home):
    home.mkdir()
    (home / "reports.db").write_text("garbage " * 50)
    assert "inspect again" in gc("inspect", as_json=False).stderr
    assert len(gc("inspect")["stores"][0]["findings"]) == 2
    assert [path.read_text() for path in home.glob("reports.damaged-*")] == ["garbage " * 50]


def test_old_reports_go_but_the_last_scheduled_one_stays(workspace, chain, monkeypatch):
    monkeypatch.setattr(Reports, "KEPT", 2)
    for via in ("schedule", "test", "test", "test", "test"):
        run_inspection(workspace, via=via)
    assert [report.id for report in workspace.reports.latest(9)] == [5, 4, 1]


def smash(path, table):
    ((page,),) = Db(path).sql("SELECT rootpage FROM sqlite_master WHERE name = ?", table)
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)


def test_damage_that_nothing_has_read_is_found_before_a_purge(workspace, chain, home):
    mark(workspace, "a", "b")
    shown = plan(workspace).confirmed
    smash(home / "journal.db", "log_by_memory")
    with pytest.raises(StateError, match="damaged"):
        purge.purge(workspace, shown)
    assert "a" in chain.live


def test_damage_in_mid_purge_stops_it_and_trash_is_salvaged(workspace, chain, home, one_at_a_time):
    for old in "abx":
        mark(workspace, old, "c")
    steps = []

    def smash_once():
        if not steps:
            steps.append(smash(home / "journal.db", "edges_by_entry"))

    outcome = purge.purge(workspace, plan(workspace).confirmed, smash_once)
    assert (len(outcome.done), len(chain.live)) == (1, 3)
    assert restore_batch(workspace, outcome.batch).done == outcome.done


def test_a_damaged_backup_is_kept_too(workspace, chain, home):
    mark(workspace, "a", "b")
    for name in ("journal.db", "journal.backup.db"):
        (home / name).write_text(name * 50)
    with pytest.raises(StateError):
        trash.count(workspace)
    mark(workspace, "b", "c")
    assert len({path.read_text() for path in home.glob("journal.damaged-*")}) == 2
