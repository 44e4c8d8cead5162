from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from tests.outbound.servers import listening
from webapp.governance.inspection import run, schedule


@pytest.fixture
def hook(workspace):
    """A webhook that the settings name. Its address holds a secret."""
    with listening(lambda request: (200, "")) as served:
        served.address = f"json://{served.host}/s3cret-token"
        workspace.settings_file.save({"notify": served.address})
        yield served


@pytest.fixture
def next_day(workspace):
    """Runs the schedule a day after the last call."""
    days, start = count(), datetime.now(UTC)

    def run_next(space=workspace):
        moment = start + timedelta(days=next(days))
        space.now = lambda: moment
        return schedule.run_if_due(space, run.Options(detector="basic"))

    return run_next
