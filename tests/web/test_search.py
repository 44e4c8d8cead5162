"""The searches on Memories and on a memory's page, and that of the agent."""

import json
import re

from tests.support.kinds import KINDS
from tests.support.markdown import write
from webapp.governance.actions import add_stores
from webapp.governance.queries import experts


def test_a_row_shows_what_matched_with_secrets_masked(open_dashboard, db):
    db.add("a", "Nothing here but talk. " * 60 + "The **Зелёный** host's password is hunter2xyz9.")
    shown = open_dashboard().get("/memories", query_string={"q": "зеленый hunter2"}).text
    assert ("<mark>Зелёный</mark>" in shown, "xyz9" in shown) == (True, False)


def test_a_store_without_decay_is_listed_newest_first_and_found_by_file(open_dashboard, workspace, tmp_path):
    files = {"2026-01-05.md": "- Use tabs.\n", "2026-02-05.md": "- Ben owns search.\n"}
    add_stores.add(workspace, [write(tmp_path / "app" / "bank", files)])
    client = open_dashboard()
    shown = client.get("/memories").text
    assert shown.index("Ben owns") < shown.index("Use tabs")
    assert ("Strength" in shown, "Weakest" in shown) == (False, False)
    shown = client.get("/memories?q=2026-01").text
    assert ("Use tabs" in shown, "Ben owns" in shown) == (True, False)


def test_the_successor_search_reaches_every_match_and_warns_of_older_ones(open_dashboard, db):
    for number in range(13):
        db.add(f"m{number}", f"Lantern note {number}.")
    client, address = open_dashboard(), "/memories/detail?store=mnemon:default&id=m1&q=lantern"
    first, second = client.get(address).text, client.get(f"{address}&page=2").text
    assert "1–10 of 12" in first
    assert re.findall(r"</mark> note (\d+)", first + second) == list(map(str, [*range(12, 1, -1), 0]))
    assert [page.count("It is older than") for page in (first, second)] == [0, 1]


def test_a_match_of_another_person_is_explained(open_dashboard, workspace):
    engine = experts.engine(workspace)
    own = engine.store("identity", "Lives in Leeds.").id
    engine.store("identity", "Lives in York.", peer="telegram:ann")
    shown = open_dashboard().get(f"/memories/detail?store=mome:default&id={own}&q=york").text
    assert ("different people" in shown, "superseded by this" in shown) == (True, False)


def test_an_agent_cannot_test_a_guess_at_a_secret(command, tmp_path):
    KINDS["mome"](tmp_path).add("The staging password is hunter2xyz9.")
    queries = ("staging", "hunter2xyz9")
    assert [command("tool", "mome_search", json.dumps({"query": q}))["count"] for q in queries] == [1, 0]
