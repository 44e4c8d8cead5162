import pytest

from tests.decay.agent import Agent


@pytest.fixture
def agent(tmp_path):
    return Agent(tmp_path / "context-decay")
