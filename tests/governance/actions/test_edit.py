"""Corrections and lifts, where a kind of store has something of its own."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.actions import (
    correct,
    correction,
    erase_batch,
    lift,
    mark,
    protect_ids,
    purge_now,
    reasons,
    restore_batch,
    retire,
    store_state,
)
from tests.support.kinds import ContextDecay, Hermes, Mome
from tests.support.stores import empty_store
from webapp.decay import recall, storefile
from webapp.errors import Refused
from webapp.governance.queries import experts, trash

REDIS, KAFKA = "The job queue runs on Redis.", "The job queue runs on Kafka."


def test_mnemon_no_longer_finds_a_corrected_memory_by_its_old_words(workspace, chain):
    derived = {"entities": '["Redis","job queue"]', "tags": '["redis","infra"]', "embedding": b"\1\2\3\4"}
    chain.add("q", REDIS, access_count=7, importance=5, **derived)
    chain.link("q", "a")
    rows, edges = chain.rows, chain.edges
    batch = correct(workspace, "q", KAFKA).batch
    query = "SELECT content, entities, tags, embedding, access_count FROM insights WHERE id = 'q'"
    assert (chain.sql(query), chain.edges) == ([(KAFKA, '["job queue"]', '["infra"]', None, 7)], edges)
    assert "Redis" not in str(chain.sql("SELECT * FROM oplog"))
    restore_batch(workspace, batch)
    assert chain.rows == rows


@pytest.mark.parametrize("sample", ["five-edge-types", "four-edge-types"])
def test_mnemon_stops_demoting_a_corrected_memory_and_keeps_its_other_edges(workspace, data_dir, sample):
    db = empty_store(data_dir, sample=sample)
    db.add("old", REDIS), db.add("new", "We moved the job queue to Kafka.")
    db.link("old", "new", "causal", '{"why":"load"}', 0.7)
    unmarked = db.edges
    mark(workspace, "old", "new")
    marked, batch = db.edges, correct(workspace, "old", KAFKA).batch
    assert db.edges == unmarked
    restore_batch(workspace, batch)
    assert db.edges == marked


def test_an_unknown_schema_is_not_corrected(workspace, chain):
    chain.sql("PRAGMA user_version = 9")
    assert "Upgrade Mnemon GC" in reasons(correct(workspace, "a", KAFKA))["a"]
    assert trash.count(workspace) == 0


def test_our_decay_plugin_recalls_the_new_words_and_no_retired_memory(workspace, tmp_path):
    store = ContextDecay(tmp_path).fill({"q": REDIS})

    def recalled(message):
        return [r["content"] for r, _ in recall.best(storefile.read(store.path), message, (), "", now, ())]

    now = datetime.now(UTC) + timedelta(minutes=1)
    correct(workspace, store["q"], KAFKA)
    assert (recalled("Kafka"), recalled("Redis"), "redis" in str(store.whole)) == ([KAFKA], [], False)
    retire(workspace, store["q"])
    assert recalled("Kafka") == []


def test_our_mome_provider_finds_the_new_words_and_no_retired_memory(workspace, tmp_path):
    store = Mome(tmp_path).fill({"q": REDIS})

    def found(query):
        return [hit.text for hit in experts.engine(workspace).search(query, "knowledge", 3).hits]

    assert found("Redis") == [REDIS]
    correct(workspace, store["q"], KAFKA)
    assert (found("Kafka"), found("Redis"), set(store.whole[0]["embedding"])) == ([KAFKA], [], {0})
    retire(workspace, store["q"])
    assert found("Kafka") == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_hermes_file_keeps_every_other_byte(workspace, tmp_path, encoding):
    store, written = Hermes(tmp_path), "§\r\nFirst.\r\n§\r\n\r\n§ \r\n  Two\r\nlines.  \r\n§\r\nLast.\r\n§"
    store.path.write_bytes(written.encode(encoding))
    memory_id = next(m.id for m in store_state(workspace).snapshot.memories.values() if "Two" in m.text)
    batch = correct(workspace, memory_id, "Now\nthree\nlines.").batch
    assert store.path.read_bytes() == written.replace("Two", "Now\r\nthree").encode(encoding)
    restore_batch(workspace, batch)
    assert store.path.read_bytes() == written.encode(encoding)


def test_a_hermes_entry_is_neither_split_nor_doubled_and_may_always_shrink(workspace, tmp_path):
    store = Hermes(tmp_path).fill({"q": REDIS, "long": "Many words. " * 200 + "End."})
    for text, cause in (("One\n § \nTwo", "split"), ("§\nOne", "split"), (REDIS, "exactly this text")):
        with pytest.raises(Refused, match=cause):
            correction(workspace, store["long"], text)
    batch = correct(workspace, store["long"], "Few words.").batch
    assert restore_batch(workspace, batch).done
    batch = correct(workspace, store["long"], "Few words.").batch
    store.add("The agent has used the room.")
    assert "no longer fits" in reasons(restore_batch(workspace, batch))[store["long"]]
    assert trash.count(workspace) == 1


def test_a_correction_that_the_agent_overwrites_is_reported(workspace, tmp_path):
    store = Mome(tmp_path).fill({"q": REDIS})
    correct(workspace, store["q"], KAFKA)
    store.edit(store["q"], REDIS)
    assert [entry.text for entry in trash.returned(workspace, store_state(workspace))] == [REDIS]


@pytest.mark.parametrize(
    "cause", [{"importance": 5}, {"access_count": 9}, {"importance": 4, "access_count": 3}]
)
def test_a_lift_makes_an_immune_memory_purgeable_and_is_undone_exactly(workspace, db, cause):
    db.add("old", REDIS, **cause), db.add("new", KAFKA)
    assert "ranks a marked memory lower" in mark(workspace, "old", "new").notes[0]
    rows = db.rows
    assert "immunity lifted" in reasons(purge_now(workspace))["old"]
    lifted = lift(workspace, "old").batch
    purged = purge_now(workspace).batch
    assert (db.live, restore_batch(workspace, lifted).done) == ({"new"}, [])
    for batch in (purged, lifted):
        restore_batch(workspace, batch, keep_marks=True)
    assert db.rows == rows


def test_one_recall_does_not_undo_a_lift_and_its_undo_keeps_that_recall(workspace, db):
    db.add("old", REDIS, access_count=9)
    batch = lift(workspace, "old").batch
    db.sql("UPDATE insights SET access_count = access_count + 1")
    assert store_state(workspace).tiers["immune"] == 0
    restore_batch(workspace, batch)
    assert db.sql("SELECT access_count FROM insights") == [(10,)]


def test_a_lift_takes_no_protection_and_needs_an_immunity(workspace, chain):
    protect_ids(workspace, "a")
    outcome = lift(workspace, "a", "b")
    assert ("Unprotect" in reasons(outcome)["a"], "not make it immune" in reasons(outcome)["b"]) == (
        True,
        True,
    )
    assert outcome.batch is None


def test_a_retirement_leaves_a_mnemon_store_alone_and_cannot_be_forged_in_it(workspace, chain):
    chain.supersede("b", "b")
    chain.link("c", "c", "supersedes", json.dumps({"gc_by": "the agent", "gc_texts": "x"}))
    before = chain.rows, chain.edges
    retire(workspace, "a")
    assert ((chain.rows, chain.edges), list(store_state(workspace).marks)) == (before, ["a"])


def test_a_secret_is_not_put_back_where_it_would_no_longer_be_masked(workspace, db):
    db.add("key", "Wifi password: correcthorse")
    with pytest.raises(Refused, match="no longer be masked"):
        correction(workspace, "key", "For the wifi use ••••••••")
    assert "Only a secret changes" in correction(workspace, "key", "Wifi password: zq7Tulip42").notes[0]


def test_a_lift_can_be_undone_after_its_text_was_corrected_and_erased(workspace, db):
    db.add("key", "The password is zq7Tulip42.", importance=5)
    lifted = lift(workspace, "key").batch
    erase_batch(workspace, correct(workspace, "key", "The password is in the vault.").batch)
    restore_batch(workspace, lifted)
    assert db.sql("SELECT content, importance FROM insights") == [("The password is in the vault.", 5)]


def test_tidying_a_stray_sign_out_of_a_hermes_entry_can_be_undone(workspace, tmp_path):
    store = Hermes(tmp_path).fill({"first": "§\nFirst.", "last": "Last."})
    restore_batch(workspace, correct(workspace, store["first"], "First.").batch)
    assert store.path.read_text("utf-8") == "§\nFirst.\n§\nLast."
