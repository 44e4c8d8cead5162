import pytest

from tests.support.kinds import CHAIN, KINDS
from webapp.governance.all_stores import read_stores
from webapp.governance.queries import held_texts, search
from webapp.text.matching import matches, search_words


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("PORT billing", "abc"),
        ("port 94", "b"),
        ("port invoices", ""),
        ("STRASSE жд 口", "long-id"),
        ("LONG-", "long-id"),
        ("lon", ""),
    ],
)
def test_a_search_needs_every_word_in_any_case_or_the_start_of_an_id(workspace, chain, query, expected):
    chain.add("long-id", "Straße ЖДЁТ 网关口")
    found = search.search(read_stores(workspace), query, order="oldest")[:]
    assert "".join(each.memory.id for each in found) == expected


def test_pages_across_stores_join_into_the_whole_order(workspace, tmp_path):
    for kind in KINDS.values():
        kind(tmp_path).fill(CHAIN)
    found = search.search(read_stores(workspace), order="newest")
    paged = [target.memory for start in range(0, 18, 3) for target in found[start : start + 3]]
    assert paged == [target.memory for target in found[:]]
    dates = [memory.created_at for memory in paged]
    assert dates == sorted(filter(None, dates), reverse=True) + [None] * 4


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        ("Зелёный", "зеленый"),
        ("User’s", "user's"),
        ("ＡＰＩ", "api"),
        ("cafe\u0301", "CAFÉ"),
        ("Straße", "strasse"),
    ],
)
def test_every_search_folds_as_the_tokeniser_does(workspace, command, db, stored, typed):
    text = f"Maß…({stored})，ﬁne"
    db.add("a", text)
    assert len(command("list", "--search", typed)["memories"]) == 1
    assert [text[start:end] for start, end in matches(text, search_words(typed))] == [stored]
    command("retire", "a")
    command("purge-superseded", "--yes")
    assert [held.text for held in held_texts.search(workspace, typed)] == [text]


def test_undated_memories_go_by_their_place(workspace, tmp_path):
    KINDS["hermes"](tmp_path).fill(CHAIN)
    oldest, newest = (search.search(read_stores(workspace), order=order)[:] for order in ("oldest", "newest"))
    assert [each.memory.text for each in oldest] == list(CHAIN.values())
    assert [each.memory for each in newest] == [each.memory for each in reversed(oldest)]
