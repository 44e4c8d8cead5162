import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.actions import (
    correct,
    correction,
    purge_now,
    reasons,
    restore_batch,
    retire,
    run_inspection,
    store_state,
)
from tests.support.markdown import holding, memories, purge_holding, stores_at, texts, write
from tests.support.node_kinds import RELATION, entity, write_graph
from tests.support.rounds import examples
from webapp import stores
from webapp.decay import disk
from webapp.domain import Verdict
from webapp.errors import Refused
from webapp.governance.actions import add_stores
from webapp.governance.all_stores import read_stores
from webapp.governance.inspection import claims
from webapp.settings import AddedStore
from webapp.stores import node_file
from webapp.stores.mcp_memory.writer import GraphWriter

PORT = "The API listens on port {}".format
KIM = json.dumps(entity("Kim", "Lives in Porto"))


@pytest.fixture
def path(tmp_path, workspace):
    path = write_graph(tmp_path / "shop" / "memory.jsonl", [])
    assert add_stores.add(workspace, [path]).done == ["mcp-memory:shop"]
    return path


def findings(workspace):
    run_inspection(workspace, detector="basic")
    return {(f.old.body, f.new.body, f.verdict) for f in store_state(workspace).open_findings.values()}


def items(path):
    return list(map(json.loads, path.read_bytes().splitlines()))


@pytest.mark.parametrize(
    ("files", "added", "expected"),
    [
        ({"app/.ai/memory.json": KIM}, "app/.ai", "mcp-memory:app"),
        ({"app/memory.jsonl": KIM, "app/README.md": "Hello"}, "app", "mcp-memory:app"),
        ({"app/memory.jsonl": KIM, "app/notes.md": "Hello"}, "app", "markdown"),
        ({"work.txt": f'\ufeff\n{{"type": "header"}}\n{KIM}'}, "work.txt", "mcp-memory:work"),
        ({".cursor/data/memory.json": KIM.encode("utf-16")}, ".cursor/data", "mcp-memory:cursor"),
        ({"app/notes.md": f"An example:\n\n{KIM}\n"}, "app/notes.md", "markdown"),
        ({"app/chat.jsonl": f'{{"type": "call", "input": {KIM}}}'}, "app/chat.jsonl", ""),
        ({"app/memory.json": '{"theme": "dark"}'}, "app", ""),
    ],
)
def test_a_graph_is_known_by_its_content_and_named_for_its_owner(tmp_path, files, added, expected):
    found = stores_at(write(tmp_path, files) / added)
    assert "".join(each.key if each.kind == "mcp-memory" else each.kind for each in found) == expected


def test_a_folder_with_two_graphs_is_refused(tmp_path):
    with pytest.raises(Refused, match="Add the file that your server uses"):
        stores_at(write(tmp_path / "app", {"memory.json": KIM, "memory.jsonl": KIM}))


def test_an_observation_is_read_with_its_entitys_name_and_a_relation_is_not_read(workspace, path):
    write_graph(path, [entity("Kim: CEO", "Lives\u2028in Porto"), entity("Bo"), {"type": "other"}, RELATION])
    assert [(m.heading, m.text, m.body) for m in memories(workspace)] == [
        ("Kim: CEO", "Kim: CEO: Lives\u2028in Porto", "Lives\u2028in Porto")
    ]


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        (f"{KIM}\n\n{KIM[:-9]}", "not valid JSON at line 3"),
        (json.dumps(entity("Kim", {"text": "x"})), "on line 1 has no list of texts"),
        ('{"role": "user"}', "none of its lines"),
        (json.dumps(entity("Kim", *"abcd")), "more than 3 memories"),
        (" " * (16 * 2**20 + 1), "larger than 16 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(workspace, path, monkeypatch, written, cause):
    monkeypatch.setattr(node_file, "MOST_MEMORIES", 3)
    path.write_text(written)
    (error,) = read_stores(workspace).unreadable.values()
    assert (cause in error, str(path) in error) == (True, True)


def test_observations_that_the_server_skips_are_reported(workspace, path):
    write_graph(path, [entity("Bo", "b"), entity("Kim", "k") | {"type": "Entity"}])
    assert (texts(workspace), "line 2 of" in store_state(workspace).snapshot.warning) == (["Bo: b"], True)


def test_no_restore_makes_a_file_too_large_to_read(workspace, path, monkeypatch):
    monkeypatch.setattr(node_file, "MOST_MEMORIES", 2)
    write_graph(path, [entity("Kim", "one", "two")])
    batch = purge_holding(workspace, "one")
    write_graph(path, [entity("Kim", "two", "three")])
    assert "more than 2 memories" in restore_batch(workspace, batch).refused[0].reason


def test_the_later_observation_is_the_newer_also_after_the_list_is_reordered(workspace, path):
    for first, last in ((8080, 9443), (9443, 8080)):
        write_graph(path, [entity("Shop", PORT(first), "Sells tea", PORT(last))])
        assert findings(workspace) == {(PORT(first), PORT(last), "superseded")}


def test_neighbours_that_may_be_one_list_are_not_suggested(workspace, path):
    write_graph(path, [entity("Shop", "Has endpoint /users", "Has endpoint /orders")])
    assert findings(workspace) == {("Has endpoint /users", "Has endpoint /orders", "conflict")}


def test_an_observation_that_was_said_again_is_not_outdated_by_its_first_date(workspace, path):
    for ports in ([8080], [8080, 9443], [9443, 8080]):
        write_graph(path, [entity("Shop", *map(PORT, ports))])
        found = findings(workspace)
    assert [verdict for _, _, verdict in found] == ["conflict"]


@pytest.mark.parametrize("other", ["Bo", "kim", "Kim Lund"])
@pytest.mark.parametrize("says", ["Lives in Porto", "Lives in Ghent", "Moved from Porto to Ghent"])
def test_two_entities_never_outdate_each_other(workspace, path, other, says):
    write_graph(path, [entity("Kim", "Lives in Porto")])
    store_state(workspace)
    write_graph(path, [entity("Kim", "Lives in Porto"), entity(other, says)])
    assert findings(workspace) == set()


@pytest.mark.parametrize(("said", "city"), [(Verdict.DUPLICATE, "Porto"), (Verdict.SUPERSEDED, "Ghent")])
def test_no_reader_gets_one_entity_suggested_against_another(workspace, path, said, city):
    write_graph(path, [entity("Kim", "Lives in Porto")])
    store_state(workspace)
    write_graph(path, [entity("Kim", "Lives in Porto"), entity("kim", f"Lives in {city}")])
    old, new = memories(workspace)
    assert claims.allowed_verdict(said, old, new, (0, len(old.text)))[0] is Verdict.CONFLICT


def test_a_correction_changes_only_that_observations_bytes(workspace, path):
    line = r'{ "observations" : [ "Caf\u00e9" ,"b\/c"], "x": 1.50, "name":"Kim", "type":"entity" }'
    path.write_bytes(before := f"{line}\r\n\r\n{json.dumps(RELATION)}\r\n".encode())
    batch = correct(workspace, holding(workspace, "Café").id, 'Kim: "Thé"').batch
    assert path.read_bytes() == before.replace(rb"Caf\u00e9", r"\"Thé\"".encode())
    restore_batch(workspace, batch)
    assert path.read_bytes() == before


spaces = st.text(" \t", max_size=2)
strings = st.builds(json.dumps, st.text('ab"\\],é\ud83d', max_size=2), ensure_ascii=st.just(True))
lists = st.lists(st.tuples(spaces, strings, spaces).map("".join), max_size=4).map(",".join)
lines = st.builds(
    '{{"type":"entity","observations":{}[{}],"name":"{}","more":{{"observations":[1]}}}}{}'.format,
    spaces,
    lists,
    st.sampled_from("AB"),
    st.sampled_from(["", "\r", "\n"]),
)


@examples(150, 5000)
@given(st.lists(lines, min_size=1, max_size=3), st.data())
def test_any_purge_of_any_spelling_is_undone_byte_for_byte(tmp_path, written, data):
    (path := tmp_path / "graph").write_bytes(before := "\n".join(written).encode())
    store = stores.as_store(AddedStore("mcp-memory", "graph", path))
    reader, writer = stores.KINDS["mcp-memory"].reader(store), GraphWriter(store)
    all_of_them = reader.read().memories
    chosen = {memory.text for memory in all_of_them.values() if data.draw(st.booleans())}
    going = data.draw(st.permutations([i for i, memory in all_of_them.items() if memory.text in chosen]))
    writer.remove(captures := writer.capture(going), lambda: None)
    assert list(reader.read().memories) == [i for i in all_of_them if i not in going]
    writer.put_back(captures[::-1])
    assert path.read_bytes() == before


OLD = [entity("Al", "a"), entity("Kim", "one", "two", "three"), entity("Bo", "b"), RELATION]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([entity("Kim", "three", "new")], [entity("Kim", "two", "three", "new")]),
        ([entity("Kim", "new", "newer")], [entity("Kim", "two", "new", "newer")]),
        ([OLD[0], OLD[2], RELATION], [OLD[0], entity("Kim", "two"), OLD[2], RELATION]),
        ([OLD[0]], [OLD[0], entity("Kim", "two")]),
        ([], [entity("Kim", "two")]),
        ([entity("Kim", "two")], [entity("Kim", "two")]),
    ],
)
def test_a_restore_finds_its_place_after_the_server_rewrote_the_file(workspace, path, later, expected):
    write_graph(path, OLD)
    batch = purge_holding(workspace, "two")
    write_graph(path, later)
    assert restore_batch(workspace, batch).refused == []
    assert path.read_bytes() == write_graph(path.with_name("expected"), expected).read_bytes()


def test_trash_holds_no_other_observation_of_the_entity(workspace, path):
    write_graph(path, [entity("Kim", "Drinks tea", "Lives in Porto")])
    (entry,) = workspace.journal.batch(purge_holding(workspace, "tea"))
    assert "Porto" not in workspace.journal.saved(entry)[0].record


def test_what_the_server_writes_just_before_our_rename_is_kept(workspace, path, monkeypatch):
    write_graph(path, [entity("Kim", "one")])
    write_draft, interruptions = disk.write_draft, [[entity("Kim", "one", "two")]]

    def interrupted(target, *arguments, **options):
        if target == str(path) and interruptions:
            write_graph(path, interruptions.pop())
        return write_draft(target, *arguments, **options)

    monkeypatch.setattr(disk, "write_draft", interrupted)
    purge_holding(workspace, "one")
    assert (texts(workspace), list(path.parent.iterdir())) == (["Kim: two"], [path])


def test_copies_keep_their_ids_and_no_correction_makes_one(workspace, path):
    write_graph(path, [entity("Kim", "other", "same", "same"), entity("Bo", "b")])
    other, first, last, bos = memories(workspace)
    with pytest.raises(Refused, match="exactly this text"):
        correction(workspace, other.id, "same")
    assert correct(workspace, bos.id, "same").done
    retire(workspace, first.id, last.id)
    assert "Exact copies go from the top" in reasons(purge_now(workspace, last.id))[last.id]
    batch = purge_now(workspace, first.id).batch
    write_graph(path, [entity("Kim", "same", "other")])
    restore_batch(workspace, batch)
    assert [memory.id for memory in memories(workspace)] == [first.id, last.id, other.id]
    assert items(path) == [entity("Kim", "same", "same", "other")]
