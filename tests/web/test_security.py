import re
import socket
import urllib.request
from http.cookiejar import CookieJar

import pytest

from tests.support.serving import serving


def test_every_route_needs_the_token(open_dashboard, chain):
    client = open_dashboard(with_token=False)
    rules = [rule for rule in client.application.url_map.iter_rules() if rule.endpoint != "static"]
    assert len(rules) > 20
    for rule in rules:
        for method in rule.methods - {"OPTIONS"}:
            assert (
                client.open(re.sub("<.*?>", "1", rule.rule) + "?token=wrông", method=method).status_code
                == 401
            )


def test_the_token_becomes_a_strict_cookie_and_leaves_the_address(open_dashboard, chain):
    client = open_dashboard(with_token=False)
    reply = client.get(f"/review?token={client.access.token}")
    assert reply.location == "/review"
    assert "HttpOnly" in reply.headers["Set-Cookie"]
    assert "SameSite=Strict" in reply.headers["Set-Cookie"]


def test_the_browsers_link_works_once(open_dashboard, chain):
    client = open_dashboard(with_token=False)
    path = "/?" + client.access.single_use_link().partition("?")[2]
    assert [client.application.test_client().get(path).status_code for _ in range(2)] == [302, 401]


def test_another_host_name_is_refused_even_with_the_token(open_dashboard, chain):
    client = open_dashboard()
    reply = client.get(f"/?token={client.access.token}", headers={"Host": "rebound.example"})
    assert reply.status_code == 400
    assert "Set-Cookie" not in reply.headers


@pytest.mark.parametrize(
    ("headers", "allowed"),
    [
        ({"Sec-Fetch-Site": "same-origin"}, True),
        ({"Origin": "http://localhost"}, True),
        ({"Sec-Fetch-Site": "same-site"}, False),
        ({"Sec-Fetch-Site": "cross-site"}, False),
        ({"Origin": "http://localhost:3000"}, False),
        ({"Origin": "null"}, False),
    ],
)
def test_other_sites_cannot_post(open_dashboard, workspace, chain, headers, allowed):
    reply = open_dashboard().post("/settings", data={"limit": "7"}, headers=headers)
    assert (reply.status_code, workspace.settings().limit) == ((200, 7) if allowed else (403, 500))


def test_pages_carry_the_policy_and_are_not_cached(open_dashboard, chain):
    headers = open_dashboard().get("/").headers
    assert "default-src 'none'; script-src 'self'" in headers["Content-Security-Policy"]
    assert headers["Cache-Control"] == "no-store"


def test_a_taken_port_is_passed_over_and_the_cookie_outlives_a_restart(gc, chain):
    browser = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(CookieJar())
    )
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with serving("--port", str(port)) as link:
            assert link.startswith("http://127.0.0.1:")
            assert f":{port}/" not in link
            assert browser.open(link).status == 200
            assert gc("link")["link"] == link
    with serving() as link:
        assert browser.open(link.partition("?")[0]).status == 200
