import pytest

from webapp.web.access import Access
from webapp.web.app import create_app
from webapp.web.dashboard import Dashboard


@pytest.fixture
def open_dashboard(workspace, home):
    def open_it(demo=False, with_token=True):
        access = Access.grant(home, 80)
        client = create_app(Dashboard(workspace, demo), access).test_client()
        client.access = access
        if with_token:
            client.get(f"/?token={access.token}")
        return client

    return open_it
