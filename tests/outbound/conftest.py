import socket

import pytest

from tests.outbound.servers import answering, listening


@pytest.fixture
def hook(workspace):
    """A webhook that the settings name. Its address holds a secret."""
    with listening(lambda request: (200, "")) as served:
        served.address = f"json://{served.host}/s3cret-token"
        workspace.settings_file.save({"notify": served.address})
        yield served


@pytest.fixture
def model(workspace):
    with listening(answering("superseded")) as served:
        workspace.settings_file.save(
            {"opinionUrl": f"http://{served.host}", "opinionModel": "tiny", "opinionKey": "sk-s3cret"}
        )
        yield served


@pytest.fixture
def deaf_host():
    """A port that we hold and do not listen on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"
