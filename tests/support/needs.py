import os
import warnings

import pytest


def unavailable(message):
    """Skips loudly, or fails in CI."""
    if os.environ.get("CI"):
        pytest.fail(message)
    warnings.warn(message, stacklevel=2)
    pytest.skip(message)
