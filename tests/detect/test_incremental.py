"""Only pairs with a new memory are looked at, and the findings are those of a first inspection."""

import pytest

from tests.support.detection import count_calls, find_basic, links
from webapp.detect.job import UnsavedCache

PORTS = [f"The billing API listens on port {port}." for port in (8080, 9090)]
LARGE = [PORTS[0], *(f"Shelf s{n} of aisle a{n % 40} holds crate c{n}." for n in range(400)), PORTS[1]]


@pytest.fixture
def cache():
    return UnsavedCache()


def find(texts, cache, without=()):
    return find_basic(*texts, cache=cache, without=without)


def test_a_repeat_takes_little_work_and_finds_the_same(cache):
    first = count_calls(find, LARGE, cache)
    assert count_calls(find, LARGE, cache) < first / 20
    assert links(find(LARGE, cache)) == [(0, 401)]


def test_a_new_memory_in_a_large_store_takes_little_work_and_is_found(cache):
    first = count_calls(find, LARGE[:-1], cache)
    assert count_calls(find, LARGE, cache) < first / 20
    assert find(LARGE, cache) == find(LARGE, UnsavedCache()) != []


def test_an_edited_memory_is_looked_at_again(cache):
    assert links(find(PORTS, cache)) == [(0, 1)]
    assert find([PORTS[0], "The office has a red door."], cache) == []


def test_a_memory_whose_successors_have_gone_finds_the_next(cache):
    texts = [f"The app is now at version 1.{n}." for n in range(30)]
    find(texts, cache)
    assert links(find(texts, cache, without=range(1, 29))) == [(0, 29)]


def test_a_memory_that_was_away_meets_those_that_came_meanwhile(cache):
    texts = [PORTS[0], "The office has a red door.", PORTS[1]]
    find(texts[:2], cache)
    find(texts, cache, without=[0])
    assert links(find(texts, cache)) == [(0, 2)]


def test_the_words_of_a_successor_that_has_gone_are_forgotten(cache):
    find(PORTS, cache)
    find(PORTS[:1], cache)
    assert not any(b"9090" in value and b"port" in value for value in cache.values())
