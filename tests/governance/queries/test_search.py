from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from tests.support.kinds import CHAIN, KINDS
from tests.support.rounds import examples
from webapp.governance import haystack
from webapp.governance.queries import search
from webapp.governance.store_state import read_stores


@examples(300, 5000)
@given(
    st.lists(st.text("abЖß口 \n", max_size=20)),
    st.lists(st.text("aBжs口", min_size=1, max_size=4), min_size=1, max_size=3),
    st.sampled_from([0, 3000]),
)
def test_a_search_finds_what_a_plain_one_would(texts, words, few):
    with mock.patch.multiple(haystack, _SLICE=16, _FEW=few):
        found = haystack.Haystack(texts).holding(words).tolist()
    assert found == [all(word.casefold() in text.casefold() for word in words) for text in texts]


def test_pages_across_stores_join_into_the_whole_order(workspace, tmp_path):
    for kind in KINDS.values():
        kind(tmp_path).fill(CHAIN)
    found = search.search(read_stores(workspace), order="newest")
    paged = [target.memory for start in range(0, 18, 3) for target in found.slice(start, start + 3)]
    assert paged == [target.memory for target in found]
    dates = [memory.created_at for memory in paged]
    assert dates == sorted(filter(None, dates), reverse=True) + [None] * 4
