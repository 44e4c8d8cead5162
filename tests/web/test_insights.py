"""What the charts say, and where they lead."""

import html
import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.actions import run_inspection, store_state
from tests.support.kinds import CHAIN, ContextDecay, Hermes, Mome
from tests.support.stores import SAMPLES
from webapp import display
from webapp.decay import records
from webapp.domain import Certainty
from webapp.governance.queries import experts, forecast

NOW = datetime(2026, 6, 1, 12, tzinfo=UTC)


def words(reply):
    assert reply.status_code == 200
    text = re.sub(r"</?(?:a|span|strong)\b[^>]*>", "", reply.text)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", text)).split())


def link(reply, name):
    """The address of the link whose text or label starts with this."""
    found = re.search(rf'href="([^"]*)"[^>]*(?:aria-label="|>\s*(?:<span>)?){re.escape(name)}', reply.text)
    return html.unescape(found[1])


def curves(reply):
    return re.findall(r"id=(\w+)", reply.text.partition('class="curves"')[2].partition("</ul>")[0])


def ago(days):
    return (NOW - timedelta(days)).isoformat()


def day(days_ago):
    return display.day(NOW - timedelta(days_ago))


@pytest.fixture
def workspace(workspace):
    workspace.now = lambda: NOW
    return workspace


@pytest.fixture
def fading(tmp_path):
    """Four memories at 0.8, which our plugin last used 0, 10, 20 and 30 days ago."""
    store = ContextDecay(tmp_path).fill(CHAIN)
    listed = store.load(store.path)
    for days, record in zip((0, 10, 20, 30), listed, strict=True):
        records.use(record, 0.8, NOW - timedelta(days))
    store.save(store.path, listed)
    return store


@pytest.fixture
def original(workspace, tmp_path):
    """The original plugin's store after its call 50, and the calls up to that one."""
    lines = (SAMPLES / "context-decay" / "transcript.jsonl").read_text("utf-8").splitlines()
    calls, store = [json.loads(line) for line in lines[:50]], ContextDecay(tmp_path)
    store.save(store.path, calls[-1]["store_after"]["memories"])
    workspace.now = lambda: datetime.fromisoformat(calls[-1]["now"])
    return store, [
        call for call in calls if call["agent_id"] == calls[-1]["agent_id"] and call["store_after"]
    ]


def test_a_curve_names_its_crossings_and_starts_at_the_last_use(open_dashboard, fading):
    page = words(open_dashboard().get(f"/memories/detail?store={fading.key}&id={fading['b']}"))
    assert f"Faded on {day(10 - 9.163)}." in page
    assert f"recall level on {day(10 - 19.122)}. Below the prune level on {day(10 - 40.540)}." in page
    assert f"Last used on {day(10)}" in page
    strengths = re.findall(r"Strength: (\S+)", page)
    assert strengths[0] == "–"
    assert "not recorded" in page
    assert (next(value for value in strengths if value != "–"), strengths[-1]) == ("0.80", "0.00")


def test_a_turn_of_the_original_plugin_is_not_taken_for_a_use(open_dashboard, original):
    client = open_dashboard()

    def on(month, number, hour):
        return display.day(datetime(2026, month, number, hour, tzinfo=UTC))

    never_used = words(client.get("/memories/detail?store=context-decay:agent&id=m_011"))
    assert f"Faded on {on(3, 12, 13)}. Below the recall level on {on(3, 22, 12)}." in never_used
    assert "Last used never" in never_used
    assert "not recorded" not in never_used
    used = words(client.get("/memories/detail?store=context-decay:agent&id=m_003"))
    assert "Faded on or before" in used
    assert f"Last used on or before {on(4, 7, 9)}" in used


def test_every_past_crossing_agrees_with_what_the_original_really_did(workspace, original):
    state, seen = store_state(workspace), set()
    for call in original[1]:
        then = datetime.fromisoformat(call["now"])
        for record in call["store_after"]["memories"]:
            for level in (0.5, 0.3):
                crossing = forecast.crossing(state.snapshot.memories[record["id"]], level, state.now)
                if crossing.is_past and (crossing.certainty is Certainty.EXACT or then > crossing.at):
                    assert (records.strength(record, then) < level) == (then > crossing.at)
                    seen.add(crossing.certainty)
    assert seen == {Certainty.EXACT, Certainty.AT_LATEST}


def test_mnemons_past_is_an_estimate(open_dashboard, db):
    db.add("recalled", "One.", importance=5, access_count=1, last_accessed_at=ago(40))
    db.add("weak", "Two.", importance=2, access_count=1, last_accessed_at=ago(5))
    db.add("unused", "Three.", importance=2)
    db.add("untimed", "Four.", access_count=1)
    page = words(open_dashboard().get("/insights"))
    assert f"One. 0.40 on {day(40)} about {day(10)}" in page
    assert f"Two. 0.27 on {day(5)} on or before {day(5)}" in page
    assert re.search(r"Three. \S+ never from the start", page)
    assert re.search(r"Four. \S+ unknown", page)
    assert "so far, estimated" in page


def test_the_forecast_agrees_with_the_reports_and_leads_to_its_memories(open_dashboard, workspace, fading):
    client = open_dashboard()
    overview = client.get("/")
    assert "3 of 4 memories have faded. 1 more will within 30 days" in words(overview)
    assert curves(client.get(link(overview, "1 more"))) == [fading["a"]]
    assert "Below the prune level: 0 today, 2 in 30 days." in words(client.get("/insights"))
    faded = forecast.outlook([store_state(workspace)]).faded_by_day
    for days in (0, 9, 10):
        workspace.now = lambda days=days: NOW + timedelta(days)
        assert run_inspection(workspace).stores[0].faded == faded[days]


def test_the_spread_reaches_the_strongest_memory_and_the_threshold(open_dashboard, workspace, db):
    db.add("strong", "One.", importance=5, access_count=13, last_accessed_at=ago(0))
    db.add("plain", "Two.", importance=4, created_at=ago(1))
    client = open_dashboard()
    assert curves(client.get(link(client.get("/insights"), "2.6 "))) == ["strong"]
    workspace.settings_file.save({"threshold": "4"})
    assert 90 < float(re.search(r'x="([\d.]+)%" dy="-8">threshold 4', client.get("/insights").text)[1]) <= 100


@pytest.mark.parametrize("threshold", ["0", "0.5", "1" + "0" * 300], ids=["zero", "usual", "huge"])
def test_odd_dates_and_thresholds_are_drawn(open_dashboard, workspace, db, fading, threshold):
    workspace.settings_file.save({"threshold": threshold})
    for name, date in (("past", "0001-01-01T00:00:00Z"), ("future", "9999-12-31T00:00:00Z"), ("none", "?")):
        db.add(name, name, created_at=date)
    fading.change(fading["a"], lambda record: record | {"confidence": 0})
    fading.change(fading["b"], lambda record: record | {"last_accessed": ago(-400)})
    details = [f"mnemon:default&id={name}" for name in ("past", "future", "none")]
    details += [f"{fading.key}&id={fading[name]}" for name in "ab"]
    client = open_dashboard()
    for path in ("/", "/insights?show=all", *(f"/memories/detail?store={each}" for each in details)):
        reply = client.get(path)
        assert reply.status_code == 200, path
        assert not re.search(r"\b(nan|inf)\b[%, ]", reply.text), path
    assert ("No memory has faded" in words(client.get("/insights"))) == (threshold == "0")


def test_a_store_without_decay_shows_its_ages_and_leads_on(open_dashboard, tmp_path, fading):
    store = Mome(tmp_path).fill(CHAIN)
    for name, days in zip(CHAIN, (10, 45, 50, 100), strict=True):
        store.change(store[name], lambda r, days=days: r | {"timestamp": (NOW - timedelta(days)).timestamp()})
    client = open_dashboard()
    page = client.get(f"/insights?store={store.key}")
    assert "written 47 days ago" in words(page)
    assert "May 2026 1 Apr 2026 2 Mar 2026 0 Feb 2026 1" in words(page)
    april = words(client.get(link(page, "Apr 2026")))
    assert [name for name, text in CHAIN.items() if text in april] == ["b", "c"]
    assert len(curves(client.get(link(page, "See the curves")))) == 4


def test_overview_of_undated_stores_shows_lengths_and_calls_experts_a_guess(open_dashboard, tmp_path):
    Hermes(tmp_path).fill({"a": "x" * 60, "b": "y" * 70, "c": "z" * 300})
    client = open_dashboard()
    overview = words(client.get("/"))
    assert "The typical memory is 70 characters long." in overview
    assert "seems to hold the most" in overview
    assert "This is a guess" in overview
    preview = client.post("/insights/preview", data={"threshold": 1, "maxAgeDays": 3})
    assert "None of your stores" in preview.text


def test_the_preview_follows_what_is_typed_and_starts_at_a_use(open_dashboard, original):
    client = open_dashboard()
    preview = words(client.post("/insights/preview", data={"threshold": "0,25", "maxAgeDays": "45"}))
    assert "threshold 0.25" in preview
    assert "idle after 45 days" in preview
    assert " 0 days LibreFang: 0.80" in preview
    assert client.post("/insights/preview", data={"threshold": "x", "maxAgeDays": "45"}).status_code == 204


def test_experts_grow_over_reports_and_a_guess_is_called_one(open_dashboard, workspace, tmp_path, chain):
    store = Mome(tmp_path).fill(CHAIN)
    run_inspection(workspace)
    store.add("One more thing that I know.")
    workspace.now = lambda: NOW + timedelta(1)
    run_inspection(workspace)
    client = open_dashboard()
    own = words(client.get(f"/insights/experts?store={store.key}"))
    assert "Knowledge holds the most: 3 of 5" in own
    assert "guess" not in own
    assert re.findall(r"Knowledge: (\d)", own) == ["2", "3"]
    assert re.findall(r'"tag">(.*?)<', client.get("/insights/experts").text) == ["recorded", "guessed"]


def test_a_query_says_beforehand_what_it_searches(open_dashboard, tmp_path, chain):
    client = open_dashboard()
    assert "This searches nothing" in words(client.get("/insights/experts"))
    assert "relevant" not in words(client.post("/insights/route", data={"query": "Which port?"}))
    Mome(tmp_path).fill(CHAIN)
    page = words(client.get("/insights/experts?store=mnemon:default"))
    assert "does not search the store “default”" in page
    assert "searches your memories in MoME" in page


def test_undoing_a_move_takes_its_lesson_back(open_dashboard, workspace, tmp_path):
    store, client = Mome(tmp_path).fill(CHAIN), open_dashboard()
    engine, memory = experts.engine(workspace), json.dumps([store_state(workspace).store.uid, store["x"]])
    before = engine.search(CHAIN["x"]).probabilities
    moved = client.post("/move", data={"memory": memory, "expert": "identity"})
    undo = html.unescape(re.search(r'hx-post="(.*?)"', moved.text)[1])
    assert engine.search(CHAIN["x"]).probabilities["identity"] > before["identity"]
    assert "back to projects" in client.post(undo, data={"memory": memory}).text
    assert engine.search(CHAIN["x"]).probabilities == pytest.approx(before, abs=1e-6)
    assert client.post(undo, data={"memory": memory}).status_code == 409
    assert engine.router_state().examples == 0
