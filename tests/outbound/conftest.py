import pytest

from tests.outbound.servers import listening


@pytest.fixture
def hook(workspace):
    """A webhook that the settings name. Its address holds a secret."""
    with listening(lambda request: (200, "")) as served:
        served.address = f"json://{served.host}/s3cret-token"
        workspace.settings_file.save({"notify": served.address})
        yield served
