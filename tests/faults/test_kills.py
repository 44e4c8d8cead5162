"""Purges and restores that are killed at any moment."""

import json
import os
import random
import subprocess
import sys

import pytest

from tests.support.actions import mark, restore_batch, targets
from tests.support.rounds import rounds
from webapp.governance.actions import decide
from webapp.governance.queries import trash
from webapp.governance.recovery import reconcile

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="Needs fork and SIGKILL.")

# Forks a victim for each order, so that no time goes on imports and every kill lands in the work.
KILLER = """
import json, os, signal, sys, time
import webapp.detect
from tests.support.actions import purge_now, restore_batch
from webapp.governance.workspace import Workspace

for line in sys.stdin:
    batch, delay = json.loads(line)
    started = time.monotonic()
    if not (victim := os.fork()):
        restore_batch(Workspace("victim"), batch) if batch else purge_now(Workspace("victim"))
        os._exit(0)
    if delay is not None:
        time.sleep(delay)
        os.kill(victim, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(victim, 0)[1])
    print(json.dumps([status, time.monotonic() - started]), flush=True)
"""
TEXTS = {name: f"The port is 800{number}." for number, name in enumerate("abcde")}


def test_each_memory_is_live_or_in_trash_and_the_next_start_tidies_up(workspace, outside, pytestconfig):
    store, rng = outside.fill(TEXTS), random.Random(7)
    pristine = store.whole
    killer = subprocess.Popen(
        [sys.executable, "-c", KILLER],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        cwd=pytestconfig.rootpath,
    )

    def in_trash():
        return [e for b in trash.batches(workspace, workspace.journal.batch_ids()[:1]) for e in b.in_trash]

    def live_or_in_trash():
        return [*store.texts.values(), *(store.body(entry.text) for entry in in_trash())]

    def attempt(batch, delay):
        print(json.dumps([batch, delay]), file=killer.stdin, flush=True)
        status, seconds = json.loads(killer.stdout.readline())
        assert status in (0, -9)
        assert set(live_or_in_trash()) == set(TEXTS.values())
        reconcile(workspace)
        assert workspace.journal.unsettled() == []
        assert sorted(live_or_in_trash()) == sorted(TEXTS.values())
        return status == -9, seconds

    kills, purging, restoring = 0, None, None
    with killer:
        while kills < rounds(8, 500):
            for old, new in ("ab", "bc", "ce", "de"):
                mark(workspace, store[old], store[new])
            killed, seconds = attempt(None, purging and rng.uniform(0, purging))
            kills, purging = kills + killed, purging if killed else seconds
            if entries := in_trash():
                killed, seconds = attempt(entries[0].batch, restoring and rng.uniform(0, restoring))
                kills, restoring = kills + killed, restoring if killed else seconds
                restore_batch(workspace, entries[0].batch)
            assert store.live == set(TEXTS)
    decide.unmark(workspace, targets(workspace, *store.texts))
    assert store.whole == pristine
