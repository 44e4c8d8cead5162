import stat

import pytest

from tests.support.actions import purge_now, run_inspection
from tests.support.stores import Db
from webapp.errors import StateError
from webapp.state.database import Database
from webapp.state.reports import Reports


def test_our_files_are_versioned_and_private(workspace, chain, home):
    chain.supersede("a", "b")
    run_inspection(workspace)
    purge_now(workspace)
    assert [Db(home / name).sql("PRAGMA user_version") for name in ("journal.db", "reports.db")] == [
        [(1,)]
    ] * 2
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


def test_a_damaged_journal_is_named_and_kept(gc, chain, home):
    home.mkdir()
    (home / "journal.db").write_text("garbage " * 50)
    assert "do not delete" in gc("list", status=1)["error"]
    assert (home / "journal.db").read_text() == "garbage " * 50


def test_old_reports_go_but_the_last_scheduled_one_stays(workspace, chain, monkeypatch):
    monkeypatch.setattr(Reports, "KEPT", 2)
    for via in ("schedule", "test", "test", "test", "test"):
        run_inspection(workspace, via=via)
    assert [report.id for report in workspace.reports.latest(9)] == [5, 4, 1]
