"""Seeded and quick by default. `make test-long` sets LONG_FAULTS, for many more rounds."""

import pytest

from tests.support.every_kind import OUTSIDES, WRITTEN


@pytest.fixture(params=WRITTEN)
def outside(request, tmp_path):
    return OUTSIDES[request.param](tmp_path)
