import pytest

from tests.support.actions import mark, store_state
from tests.support.every_kind import OUTSIDES, WRITTEN
from tests.support.kinds import CHAIN


@pytest.fixture(params=WRITTEN)
def store(request, tmp_path, workspace):
    """Read after each new memory, so that even undated ones have an order."""
    outside = OUTSIDES[request.param](tmp_path)
    for name, text in CHAIN.items():
        outside.fill({name: text})
        store_state(workspace)
    return outside


@pytest.fixture
def marked(store, workspace):
    mark(workspace, store["a"], store["b"], "port changed")
    mark(workspace, store["b"], store["c"])
    return store
