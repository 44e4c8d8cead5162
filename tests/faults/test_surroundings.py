"""A full disk, a read-only folder, and a store that is swapped under us."""

import ctypes
import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.actions import correction, mark, plan, restore_batch
from tests.support.kinds import CHAIN
from tests.support.rounds import rounds
from webapp.governance.actions import edit, purge
from webapp.governance.queries import trash
from webapp.governance.recovery import reconcile

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Needs Linux's limits and capabilities.")


@pytest.fixture
def store(outside, workspace):
    outside.fill(CHAIN)
    mark(workspace, outside["a"], outside["c"])
    mark(workspace, outside["b"], outside["c"])
    return outside


def undo_everything(workspace):
    reconcile(workspace)
    for batch in workspace.journal.batch_ids():
        restore_batch(workspace, batch)


def test_writes_that_run_out_of_room_lose_nothing(workspace, store):
    """A limit on file size fails a write partway, as a full disk does. Each size stops another file."""
    import resource

    shown, refusals = plan(workspace).confirmed, []
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    for room in (0, 100, *range(4096, 140_000, rounds(32_768, 2048))):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
        try:
            refusals += purge.purge(workspace, shown).refused
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)
        undo_everything(workspace)
        assert store.live == set(CHAIN)
        for name in "ab":
            mark(workspace, store[name], store["c"])
    assert refusals
    assert all(refusal.reason.count("/") for refusal in refusals), "Each names the file."


def test_a_correction_that_runs_out_of_room_loses_nothing(workspace, store):
    import resource

    whole, refusals = store.whole, []
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    for room in (0, *range(4096, 140_000, rounds(65_536, 2048))):
        shown = correction(workspace, store["x"], "Invoices are numbered by quarter.")
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
        try:
            refusals += edit.correct(workspace, shown).refused
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)
        undo_everything(workspace)
        assert store.whole == whole
    assert refusals


def as_an_ordinary_user():
    """Root may write anywhere, until it gives that up."""
    pr_capbset_drop, cap_dac_override = 24, 1
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).prctl(pr_capbset_drop, cap_dac_override, 0, 0, 0) == 0


# One process for both commands, since starting it takes most of the time.
INSPECT_THEN_PURGE = """
from click.testing import CliRunner
from webapp.cli import main

for arguments, status in ((["inspect"], 0), (["purge-superseded", "--yes"], 1)):
    done = CliRunner().invoke(main, [*arguments, "--json"], catch_exceptions=False)
    assert done.exit_code == status, done.output
    print(done.stdout.replace("\\n", ""))
"""


@pytest.mark.parametrize("sealed", ["folder", "file"])
def test_a_read_only_store_is_inspected_and_not_written(workspace, store, sealed):
    before = store.whole
    paths = [store.path.parent] if sealed == "folder" else getattr(store, "paths", [store.path])
    paths += [*store.path.parent.glob(".mnemon-gc")] * (sealed == "folder")
    for path in paths:
        path.chmod(0o500)
    try:
        argv = [sys.executable, "-c", INSPECT_THEN_PURGE]
        replies = subprocess.check_output(argv, preexec_fn=as_an_ordinary_user)
    finally:
        for path in paths:
            path.chmod(0o700)
    inspected, purged = map(json.loads, replies.splitlines())
    assert inspected["stores"][0]["marked"] == 2
    refused = purged["refused"]
    assert [any(cause in r["reason"] for cause in ("read-only", "denied")) for r in refused] == [True, True]
    assert (store.whole, trash.count(workspace)) == (before, 0)


@pytest.mark.parametrize("fate", ["replaced by a backup", "removed"])
def test_a_store_that_goes_mid_purge_loses_nothing(workspace, store, tmp_path, fate, one_at_a_time):
    backup = shutil.copytree(store.folder, tmp_path / "backup")
    steps = []

    def meddle():
        if not steps:
            shutil.rmtree(store.folder)
            if fate != "removed":
                shutil.copytree(backup, store.folder)
        steps.append(1)

    outcome = purge.purge(workspace, plan(workspace).confirmed, on_step=meddle)
    assert outcome.done
    if fate == "removed":
        assert (len(outcome.refused), store.folder.exists()) == (1, False)
        shutil.copytree(backup, store.folder)
    else:
        assert [store[name] in store.texts for name in "ab"].count(False) == len(outcome.done) - 1
    undo_everything(workspace)
    assert (store.live, len(store.texts), trash.count(workspace)) == (set(CHAIN), 4, 0)
