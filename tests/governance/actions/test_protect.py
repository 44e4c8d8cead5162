"""Protection against Mnemon's own pruning."""

from tests.support.actions import mark, protect_ids, purge_now, reasons, run_inspection, store_state


def prunable(db):
    """By the condition of Mnemon's auto-prune."""
    return {row[0] for row in db.sql("SELECT id FROM insights WHERE importance < 4 AND access_count < 3")}


def recalls(db):
    return db.sql("SELECT access_count FROM insights WHERE id = 'a'")[0][0]


def test_mnemon_spares_a_protected_memory_until_it_is_unprotected(workspace, chain):
    chain.sql("UPDATE insights SET access_count = 1")
    before = chain.rows
    for _ in range(2):
        protect_ids(workspace, "a")
    assert (prunable(chain), recalls(chain)) == ({"b", "c", "x"}, 4)
    protect_ids(workspace, "a", protected=False)
    assert chain.rows == before


def test_recalls_made_meanwhile_are_kept(workspace, chain):
    protect_ids(workspace, "a")
    chain.sql("UPDATE insights SET access_count = access_count + 2")
    protect_ids(workspace, "a", protected=False)
    assert recalls(chain) == 2


def test_a_memory_that_is_immune_already_is_not_changed(workspace, chain):
    chain.sql("UPDATE insights SET access_count = 5")
    before = chain.rows
    assert protect_ids(workspace, "a").done == ["a"]
    assert chain.rows == before
    assert protect_ids(workspace, "a", protected=False).done == ["a"]
    assert chain.rows == before


def test_a_protection_that_the_store_has_lost_is_reported_and_renewed(workspace, chain):
    protect_ids(workspace, "a")
    chain.sql("UPDATE insights SET access_count = 0")
    assert run_inspection(workspace).stores[0].prunable_protections == ["a"]
    assert "a" in prunable(chain)
    mark(workspace, "b", "c")
    assert ("a" in prunable(chain), store_state(workspace).prunable_protections) == (False, [])


def test_a_store_that_cannot_be_written_is_said_to_be_able_to_prune_it(workspace, chain):
    chain.supersede("a", "b")
    chain.sql("PRAGMA user_version = 2")
    assert "could still prune it" in reasons(protect_ids(workspace, "a"))["a"]
    assert "you protected it" in reasons(purge_now(workspace))["a"]
    assert protect_ids(workspace, "a", protected=False).done == ["a"]
