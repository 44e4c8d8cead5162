import pytest

from tests.support.actions import mark, store_state
from tests.support.kinds import CHAIN, KINDS
from webapp import stores


@pytest.fixture(params=stores.KINDS)
def store(request, tmp_path, workspace):
    """Read after each new memory, so that even undated ones have an order."""
    outside = KINDS[request.param](tmp_path)
    for name, text in CHAIN.items():
        outside.fill({name: text})
        store_state(workspace)
    return outside


@pytest.fixture
def marked(store, workspace):
    mark(workspace, store["a"], store["b"], "port changed")
    mark(workspace, store["b"], store["c"])
    return store
