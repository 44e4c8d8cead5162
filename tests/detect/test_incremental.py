"""Only pairs with a new memory are looked at, and the findings are those of a first inspection."""

from datetime import timedelta

import pytest

from tests.support.stores import START
from webapp.detect import Detector, Job, evidence
from webapp.detect.job import UnsavedCache
from webapp.domain import Memory
from webapp.models.folder import ModelFolder

PORTS = [f"The billing API listens on port {port}." for port in (8080, 9090, 7070)]


@pytest.fixture
def cache():
    return UnsavedCache()


@pytest.fixture
def compared(monkeypatch):
    seen, pattern = [], evidence.pattern

    def noting(pair):
        seen.append((pair.old.statement.text, pair.new.statement.text))
        return pattern(pair)

    monkeypatch.setattr(evidence, "pattern", noting)
    return seen


def find(texts, cache, without=()):
    memories = [Memory(str(n), t, START + timedelta(days=n)) for n, t in enumerate(texts) if n not in without]
    return Detector("basic", ModelFolder.at("")).find(Job(memories, cache=cache, judgements=cache))


def links(findings):
    return [(int(finding.old.id), int(finding.new.id)) for finding in findings]


def test_a_repeat_compares_nothing_and_finds_the_same(cache, compared):
    first = find(PORTS, cache)
    compared.clear()
    assert (find(PORTS, cache), compared) == (first, [])


def test_a_new_memory_in_a_large_store_costs_only_its_own_pairs(cache, compared):
    texts = [PORTS[0], *(f"Shelf s{n} of aisle a{n % 40} holds crate c{n}." for n in range(600)), PORTS[1]]
    find(texts[:-1], cache)
    compared.clear()
    found = find(texts, cache)
    assert {new for _, new in compared} == {PORTS[1]}
    assert (0, 601) in links(found)
    assert found == find(texts, UnsavedCache())


def test_an_edited_memory_is_looked_at_again(cache):
    assert links(find(PORTS[:2], cache)) == [(0, 1)]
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
    find(PORTS[:2], cache)
    find(PORTS[:1], cache)
    assert not any(b"9090" in value and b"port" in value for value in cache.values())
