"""One store that serves several people."""

from tests.support.actions import run_inspection, store_state
from webapp.governance import settings as configure

ANN, BOB = "telegram:ann", "telegram:bob"


def test_findings_and_marks_stay_within_one_person(gc, engine, workspace):
    for peer in ("", ANN, BOB):
        engine.store("identity", "Lives in Leeds.", peer=peer)
    assert run_inspection(workspace).open == 0
    ids = {memory["peer"]: memory["id"] for memory in gc("list")["memories"]}
    assert gc("mark", ids[ANN], ids[BOB], status=1)["refused"]
    assert configure.consequence(workspace, "ownerIds", ANN) == f"Kept apart from yours: {BOB}."
    workspace.settings_file.save({"ownerIds": f" {ANN}, "})
    run_inspection(workspace)
    assert list(store_state(workspace).open_findings) == [ids[None]]


def test_a_purge_and_a_restore_keep_whose_it_is(gc, engine):
    old, new = (engine.store("identity", f"Lives in {town}.", peer=ANN).id for town in ("Leeds", "York"))
    gc("mark", old, new)
    gc("restore", "--batch", gc("purge-superseded", "--yes")["batch"])
    assert [len(engine.search("Leeds", peer=peer).hits) for peer in (ANN, BOB, "")] == [1, 0, 0]


def test_each_person_is_searched_by_meaning_among_their_own(start, real_models):
    engine = start(real_models)
    facts = {"": "Keeps a spaniel.", ANN: "Has a tabby cat.", BOB: "Keeps two parrots."}
    for peer, fact in facts.items():
        engine.store("identity", fact, peer=peer)
    found = [
        [hit.text for hit in engine.search("Do I have pets?", peer=peer).hits] for peer in (*facts, "cy")
    ]
    assert found == [*([fact] for fact in facts.values()), []]
