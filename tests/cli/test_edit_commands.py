import os
import pty
import subprocess

from tests.support.actions import run_inspection
from tests.support.serving import COMMAND

OLD = "The cache lasts 5 minutes. The vault password is zq7Tulip42."


def test_correct_retire_lift_and_keep(gc, workspace, db):
    db.add("a", "The CI runs on Jenkins.", importance=5), db.add("b", "TODO: renew the certificate.")
    rows = db.rows
    run_inspection(workspace, detector="basic")
    for command in (("correct", "a", "--text", "No CI."), ("correct", "a", "--yes"), ("lift", "a")):
        assert [refusal["id"] for refusal in gc(*command, status=1)["refused"]] == ["a"]
    assert db.rows == rows

    corrected = gc("correct", "a", "--text", "The CI runs on Drone.", "--yes")
    assert gc("retire", "a", "nope", status=1)["retired"] == ["a"]
    lifted = gc("lift", "a", "--yes")
    purged = gc("purge-superseded", "--yes")
    assert [corrected["corrected"], lifted["lifted"], purged["purged"], gc("keep", "b")["kept"]] == [
        *[["a"]] * 3,
        ["b"],
    ]
    listed = [(row["action"], row["new_text"]) for row in gc("trash")["trash"]]
    assert listed == [("purge", None), ("lift", None), ("correct", "The CI runs on Drone.")]
    for reply in (purged, lifted, corrected):
        gc("restore", "--batch", reply["batch"])
    assert db.rows == rows


def test_the_editor_opens_on_our_proposal_with_secrets_masked(workspace, db, tmp_path):
    db.add("old", OLD), db.add("new", "The cache lasts 9 minutes.")
    run_inspection(workspace, detector="basic")
    editor, seen = tmp_path / "editor.sh", tmp_path / "seen.txt"
    editor.write_text(f'cp "$1" "{seen}"; echo "Ask Ben." >> "$1"')
    ours, theirs = pty.openpty()
    os.write(ours, b"y\n")
    environment = os.environ | {"VISUAL": f"sh {editor}"}
    done = subprocess.run(
        [COMMAND, "correct", "old"], stdin=theirs, capture_output=True, text=True, timeout=60, env=environment
    )
    os.close(ours), os.close(theirs)
    assert seen.read_text("utf-8") == "The cache lasts 9 minutes. The vault password is ••••••••.\n"
    assert ("- The cache lasts 5" in done.stdout, "zq7" in done.stdout) == (True, False)
    assert db.sql("SELECT content FROM insights WHERE id = 'old'") == [
        (OLD.replace("5", "9") + "\nAsk Ben.",)
    ]
