"""The figures behind the charts."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.actions import run_inspection
from tests.support.kinds import CHAIN, ContextDecay, Hermes, Mome
from webapp import display

NOW = datetime(2026, 6, 1, 12, tzinfo=UTC)


def charts(reply):
    return [json.loads(spec) for spec in re.findall(r"data-chart='(.*?)'", reply.text)]


@pytest.fixture
def fading(workspace, tmp_path):
    """Four memories at 0.8, last used 0, 10, 20 and 30 days ago."""
    workspace.now = lambda: NOW
    store = ContextDecay(tmp_path).fill(CHAIN)
    for days, name in zip((0, 10, 20, 30), CHAIN, strict=True):
        store.change(store[name], lambda r, days=days: r | {"last_accessed": str(NOW - timedelta(days))})
    return store


def test_a_memorys_curve_follows_its_law_and_names_its_crossings(open_dashboard, fading):
    (curve,) = charts(open_dashboard().get(f"/memories/detail?store={fading.key}&id={fading['b']}"))
    used = NOW - timedelta(10)
    (series,) = curve["series"]
    assert (curve["x"][0], curve["x"][-1]) == (used.timestamp(), (NOW + timedelta(90)).timestamp())
    assert series["values"] == pytest.approx(
        [0.8 * 0.95 ** ((x - curve["x"][0]) / 86_400) for x in curve["x"]], abs=1e-4
    )
    assert [level["at"] for level in curve["levels"]] == [0.5, 0.3, 0.1]
    assert series["notes"] == [
        CHAIN["b"],
        f"Below threshold since {display.day(used + timedelta(9.163))}",
        f"Below recall from {display.day(used + timedelta(19.122))}",
        f"Below prune from {display.day(used + timedelta(40.540))}",
    ]


def test_the_forecast_agrees_with_the_flags_on_each_day(open_dashboard, workspace, fading):
    curves, spread, forecast = charts(open_dashboard().get("/insights"))
    assert curves["series"][0]["values"][0] is None, "A curve starts at its last use."
    assert [place for place, size in enumerate(spread["series"][0]["values"]) if size] == [3, 5, 9, 16]
    faded, _, pruned = (series["values"] for series in forecast["series"])
    assert [pruned[day] for day in (10, 11, 21, 31, 41)] == [0, 1, 2, 3, 4]
    for day in (0, 9, 10):
        workspace.now = lambda day=day: NOW + timedelta(day)
        assert run_inspection(workspace).stores[0].faded == faded[day]


def test_a_threshold_of_zero_is_never_crossed(open_dashboard, workspace, chain):
    workspace.settings_file.save({"threshold": "0"})
    curves, _, forecast = charts(open_dashboard().get("/insights"))
    assert (curves["series"][0]["notes"][1], set(forecast["series"][0]["values"])) == (
        "Never below threshold",
        {0},
    )


def test_a_store_without_decay_says_so(open_dashboard, tmp_path):
    store, client = Hermes(tmp_path).fill(CHAIN), open_dashboard()
    for page in ("/insights", f"/memories/detail?store={store.key}&id={store['a']}"):
        assert "This store has no decay" in client.get(page).text
    assert (
        "None of your stores" in client.post("/insights/preview", data={"threshold": 1, "maxAgeDays": 3}).text
    )


def test_the_preview_follows_what_is_typed(open_dashboard, chain):
    client = open_dashboard()
    (preview,) = charts(client.post("/insights/preview", data={"threshold": "0,25", "maxAgeDays": "45"}))
    assert (preview["levels"][0]["at"], preview["moments"][0]["at"]) == (0.25, 45)
    assert preview["series"][0]["values"][preview["x"].index(30)] == 0.25
    assert client.post("/insights/preview", data={"threshold": "x", "maxAgeDays": "45"}).status_code == 204


def test_experts_grow_over_reports_and_a_classified_store_says_so(open_dashboard, workspace, tmp_path, chain):
    store = Mome(tmp_path).fill(CHAIN)
    run_inspection(workspace)
    store.add("One more thing that I know.")
    run_inspection(workspace)
    client = open_dashboard()
    (growth,) = charts(client.get(f"/insights/experts?store={store.key}"))
    assert [series["values"] for series in growth["series"]] == [[0, 0], [2, 3], [2, 2], [0, 0]]
    assert re.findall(r'"tag">(.*?)<', client.get("/insights/experts").text) == [
        "its own experts",
        "classified by the router",
    ]
