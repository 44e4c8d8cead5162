import os
import pty
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.serving import COMMAND
from tests.support.stores import copy_sample


def test_the_whole_job(gc, data_dir):
    db = copy_sample("four-edge-types", data_dir)["work"]
    before = db.rows, db.edges
    assert [(s["key"], s["error"]) for s in gc("stores")["stores"]] == [
        ("mnemon:default", None),
        ("mnemon:work", None),
    ]

    report = gc("inspect", "--store", "work", "--detector", "basic")
    (store,) = report["stores"]
    assert (report["detector"], store["kind"], store["name"]) == ("basic", "mnemon", "work")
    assert store["tiers"] == {"immune": 2, "superseded": 1, "watch": 7}
    finding = next(f for f in store["findings"] if f["old"] == db["py310"])
    assert (finding["new"], finding["verdict"], finding["reason"]) == (
        db["py312"],
        "superseded",
        "“The Kestrel pipeline targets Python 3.10” → “The Kestrel pipeline targets Python 3.12”",
    )

    assert gc("mark", db["py310"][:6], db["py312"][:6])["marked"] == [db["py310"]]
    assert gc("mark", "--suggested", "--store", "mnemon:work")["marked"] == [db["cron_old"]]
    doubtful = next(f for f in store["findings"] if f["verdict"] == "conflict")
    assert gc("mark", doubtful["old"], doubtful["new"])["marked"] == [db["ru_db_old"]]
    listed = {memory["id"]: memory for memory in gc("list", "--store", "work")["memories"]}
    assert (listed[db["cron_old"]]["tier"], listed[db["cron_old"]]["marked"]) == ("immune", True)

    purged = gc("purge-superseded", "--store", "work", "--yes", status=1)
    assert set(purged["purged"]) == {db["py310"], db["ru_db_old"]} == set(listed) - db.live
    assert [refusal["id"] for refusal in purged["refused"]] == [db["cron_old"]]

    assert gc("restore", "--batch", purged["batch"])["restored"] == purged["purged"]
    gc("unmark", db["cron_old"])
    assert (db.rows, db.edges) == before
    log = gc("log")["log"]
    assert [event["action"] for event in log] == ["unmark", *["restore"] * 2, *["purge"] * 2, *["mark"] * 3]
    assert {event["via"] for event in log} == {"command line"}
    assert gc("reports", gc("reports")["reports"][-1]["report"])["stores"] == report["stores"]


def test_dismiss_protect_and_erase(gc, chain):
    assert gc("dismiss", "b", "c")["dismissed"] == ["b"]
    assert gc("mark", "--suggested")["marked"] == ["a"]
    assert gc("protect", "a", "nobody", status=1)["protected"] == ["a"]
    assert gc("purge-superseded", "--yes", status=1)["purged"] == []
    gc("unprotect", "a")
    batch = gc("purge-superseded", "--yes")["batch"]
    assert "Not confirmed" in gc("erase", batch, status=1)["error"]
    assert gc("erase", batch, "--yes")["erased"] == 1


@pytest.mark.parametrize(("flags", "status"), [((), 1), (("--dry-run", "--yes"), 0)])
def test_no_terminal_or_a_dry_run_deletes_nothing(gc, chain, flags, status):
    chain.supersede("a", "b")
    reply = gc("purge-superseded", *flags, status=status, input="y\n")
    assert (reply["batch"], reply["purged"], reply["planned"]) == (None, [], ["a"])
    assert "a" in chain.live


def test_an_unknown_id_does_not_widen_a_purge(gc, chain):
    chain.supersede("a", "b")
    assert gc("purge-superseded", "nobody", "--yes", status=1)["purged"] == []


@pytest.mark.parametrize(("answer", "purged"), [("y", True), ("", False)])
def test_on_a_terminal_it_shows_the_list_and_asks(chain, answer, purged):
    chain.supersede("a", "b")
    ours, theirs = pty.openpty()
    os.write(ours, f"{answer}\n".encode())
    done = subprocess.run(
        [COMMAND, "purge-superseded"], stdin=theirs, capture_output=True, text=True, timeout=60
    )
    os.close(ours), os.close(theirs)
    for shown in ("port 8080", "port 9443", "marked by the agent", "Purge 1 memory?"):
        assert shown in done.stdout + done.stderr
    assert ("a" not in chain.live) is purged


def test_settings(gc):
    assert gc("settings", "intervalMs=6h", "threshold=0,3")["settings"]["intervalMs"] == 21_600_000
    assert "from 1" in gc("settings", "limit=0", status=1)["error"]
    assert gc("settings")["settings"]["threshold"] == 0.3


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("stores --data-dir /no/such/folder", "/no/such/folder does not exist"),
        ("inspect --data-dir /no/such/folder", "/no/such/folder does not exist"),
        ("purge-superseded --data-dir /no/such/folder", "/no/such/folder does not exist"),
        ("list --store nope", "Stores found: mnemon:default"),
        ("mark a nobody", "“nobody”"),
        ("restore nobody", "No memory in Trash"),
        ("restore --batch nope", "no batch"),
        ("reports 99999999999999999999", "no report"),
    ],
)
def test_errors_name_their_cause(gc, chain, arguments, said):
    assert said in gc(*arguments.split(), status=1, as_json=False).stderr
    assert isinstance(gc(*arguments.split(), status=1), dict)


@pytest.mark.parametrize(
    "arguments",
    ["mark", "mark a", "mark a b --suggested", "restore", "inspect --limit 0", "list --data-dir="],
)
def test_wrong_usage_is_exit_2(gc, arguments):
    assert "Usage" in gc(*arguments.split(), status=2, as_json=False).stderr


def test_a_file_that_is_no_database(gc, db):
    db.path.write_text("hello " * 50)
    assert "not a SQLite database" in gc("inspect", status=1)["stores"][0]["error"]


def test_a_locked_store(gc, chain):
    chain.supersede("a", "b")
    with closing(sqlite3.connect(chain.path)) as agent:
        agent.execute("BEGIN IMMEDIATE")
        assert gc("inspect")["stores"][0]["error"] is None
        assert "locked" in gc("purge-superseded", "--yes", status=1)["refused"][0]["reason"]
    assert gc("trash")["trash"] == []


@pytest.mark.parametrize("arguments", ["list", "inspect", "purge-superseded --dry-run"])
def test_rule_10_text_cannot_drive_the_terminal(gc, db, arguments):
    for memory_id, port in (("a", 1), ("b", 2), ("c", 3)):
        db.add(memory_id, f"[bold]x[/bad] \x1b[2J \x9b \u202e the port is {port}")
    db.supersede("a", "b")
    printed = gc(*arguments.split(), as_json=False).stdout
    assert "[bold]x[/bad]" in printed
    assert not set(printed) & set("\x1b\x9b\u202e")


def test_every_table_prints_on_a_legacy_code_page(gc, data_dir, monkeypatch):
    copy_sample("five-edge-types", data_dir)
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    gc("purge-superseded", "--yes", status=1)
    for command in ("stores", "list", "inspect", "reports", "trash", "log", "settings"):
        assert len(gc(command, as_json=False).stdout.splitlines()) > 2


@pytest.mark.parametrize("detector", ["basic", "auto"])
def test_marking_suggestions_says_when_the_basic_detector_ran(gc, chain, detector):
    gc("settings", f"detector={detector}")
    assert "basic detector ran" in " ".join(gc("mark", "--suggested", as_json=False).stdout.split())
    assert gc("mark", "--suggested")["detector"] == "basic"


@pytest.mark.parametrize("moment", ["Journal.finish_purge", "Journal.begin"])
def test_ctrl_c_in_a_purge_says_what_was_done_and_how_to_undo_it(gc, chain, moment):
    """The real command sends itself the signal during the second of three writes."""
    script = f"""
import itertools, signal
from webapp.cli import main
from webapp.state.journal import Journal
from webapp.stores.mnemon.writer import MnemonWriter
MnemonWriter.most_at_once, real, calls = 1, {moment}, itertools.count(1)
{moment} = lambda *given: signal.raise_signal(signal.SIGINT) if next(calls) == 2 else real(*given)
signal.signal(signal.SIGINT, signal.default_int_handler)
main()
"""
    for old in "abx":
        chain.supersede(old, "c")
    before = chain.rows, chain.edges
    done = subprocess.run(
        [sys.executable, "-c", script, "purge-superseded", "--yes"], capture_output=True, text=True
    )
    purged, undo = re.search(r"Purged (\d) memor\w+ of 3. To undo: mnemon-gc (.*)", done.stdout).groups()
    assert (done.returncode, done.stderr.strip()) == (1, "Interrupted. The rest was left as it is.")
    assert int(purged) == 4 - len(chain.live) == (2 if "finish" in moment else 1)
    gc(*undo.split())
    assert (chain.rows, chain.edges) == before
