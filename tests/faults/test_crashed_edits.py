"""Corrections, lifts and their undo, when the process dies on either side of the store's write."""

import pytest

from tests.support.actions import correct, lift, protect_ids, restore_batch, store_state
from tests.support.kinds import CHAIN
from tests.support.node_kinds import entry, write_runtime
from webapp.governance.actions import writers
from webapp.governance.queries import trash
from webapp.governance.recovery import reconcile
from webapp.state.edits import Edits
from webapp.state.journal import Journal

FIXED = "Invoices are numbered by quarter."
# Each step of the journal, and whether the process dies after it or before.
MOMENTS = {
    "before the write": ((Journal, "begin"), (Edits, "begin_undo"), True),
    "after the write": ((Edits, "finish"), (Edits, "finish_undo"), False),
}


class Died(BaseException):
    pass


def dying(workspace, step, is_after, action):
    """Nothing tidies up on the way out, as after a kill."""
    real = getattr(*step)

    def die(*arguments):
        if is_after:
            real(*arguments)
        raise Died

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Died):  # noqa: PT012
        patch.setattr(*step, die)
        patch.setattr(writers, "settle", lambda workspace: None)
        action()
    assert workspace.journal.unsettled()
    reconcile(workspace)
    assert workspace.journal.unsettled() == []


@pytest.mark.parametrize("moment", MOMENTS)
def test_a_correction_is_in_trash_exactly_if_it_is_in_the_store(workspace, outside, moment):
    store, (doing, undoing, is_early) = outside.fill(CHAIN), MOMENTS[moment]
    protect_ids(workspace, store["x"])
    before = store.whole

    def check(is_corrected):
        state = store_state(workspace)
        protected = [state.snapshot.memory(memory_id).body for memory_id in state.protected]
        assert (protected, state.lapsed_protections) == ([FIXED if is_corrected else CHAIN["x"]], [])
        assert (trash.count(workspace), store.whole == before) == (is_corrected, not is_corrected)

    dying(workspace, doing, is_early, lambda: correct(workspace, store["x"], FIXED))
    check(not is_early)
    batch = correct(workspace, store["x"], FIXED).batch if is_early else workspace.journal.batch_ids()[0]
    dying(workspace, undoing, is_early, lambda: restore_batch(workspace, batch))
    check(is_early)


@pytest.mark.parametrize("moment", MOMENTS)
def test_a_lift_is_in_trash_exactly_if_it_is_in_the_store(workspace, db, moment):
    doing, undoing, is_early = MOMENTS[moment]
    db.add("x", FIXED, access_count=5)

    def state():
        return trash.count(workspace), db.sql("SELECT access_count FROM insights")[0][0]

    dying(workspace, doing, is_early, lambda: lift(workspace, "x"))
    assert state() == ((0, 5) if is_early else (1, 0))
    batch = lift(workspace, "x").batch if is_early else workspace.journal.batch_ids()[0]
    dying(workspace, undoing, is_early, lambda: restore_batch(workspace, batch))
    assert state() == ((1, 0) if is_early else (0, 5))


@pytest.mark.parametrize("moment", MOMENTS)
def test_a_lift_in_dsh_is_in_trash_exactly_if_it_is_in_the_store(workspace, data_dir, moment):
    doing, undoing, is_early = MOMENTS[moment]
    path = write_runtime(data_dir, [entry(FIXED, importance="critical")])
    (memory_id,) = store_state(workspace).snapshot.memories

    def state():
        return trash.count(workspace), b"critical" in path.read_bytes()

    dying(workspace, doing, is_early, lambda: lift(workspace, memory_id))
    assert state() == ((0, True) if is_early else (1, False))
    batch = lift(workspace, memory_id).batch if is_early else workspace.journal.batch_ids()[0]
    dying(workspace, undoing, is_early, lambda: restore_batch(workspace, batch))
    assert state() == ((1, False) if is_early else (0, True))
