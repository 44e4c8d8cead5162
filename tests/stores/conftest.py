import json

import pytest
from click.testing import CliRunner

from tests.support.actions import mark, store_state
from tests.support.every_kind import OUTSIDES, WRITTEN
from tests.support.kinds import CHAIN
from webapp import cli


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


@pytest.fixture
def command():
    """Like `gc`, but in this process, which saves a start for each command and kind."""

    def run(*arguments, status=0):
        done = CliRunner().invoke(cli.main, [*map(str, arguments), "--json"], catch_exceptions=False)
        assert done.exit_code == status, done.output
        return json.loads(done.stdout)

    return run
