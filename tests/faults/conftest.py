"""Seeded and quick by default. `make test-long` sets LONG_FAULTS, for many more rounds."""

import pytest

from tests.support.kinds import KINDS


@pytest.fixture(params=KINDS)
def outside(request, tmp_path):
    return KINDS[request.param](tmp_path)
