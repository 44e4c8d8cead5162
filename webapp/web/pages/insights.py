"""Insights: decay curves and expert sizes."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from webapp.errors import InvalidSettings
from webapp.governance import experts, fading
from webapp.governance.standing import Standing
from webapp.model import EXPERTS, Store
from webapp.web import decay_charts
from webapp.web.charts import Chart, Series
from webapp.web.dashboard import surveyed, workspace
from webapp.web.paging import Page

blueprint = Blueprint("insights", __name__, url_prefix="/insights")
_CURVES = 12


def _chosen() -> Standing | None:
    """The store asked for, or else the largest that has decay."""
    return max(
        surveyed().standings,
        key=lambda s: (
            s.store.key == request.args.get("store"),
            s.snapshot.has_decay,
            len(s.snapshot.memories),
        ),
        default=None,
    )


def _routed_store() -> Store | None:
    """The store asked for, or else the first that has experts of its own."""
    stores = [standing.store for standing in surveyed().standings if standing.has_experts]
    return max(stores, key=lambda store: store.key == request.args.get("store"), default=None)


@blueprint.get("")
def page() -> str:
    standing, charts = _chosen(), {}
    if standing and (memories := fading.sample(standing, _CURVES)):
        curves, sampled = decay_charts.curves(standing, memories)
        charts = {
            "curves": curves,
            "sampled": sampled,
            "spread": decay_charts.spread(standing),
            "forecast": decay_charts.forecast(standing),
        }
    return render_template("decay.html", standing=standing, standings=surveyed().standings, **charts)


@blueprint.get("/experts")
def expert_sizes() -> str:
    standings = surveyed().standings
    shown = [standing for standing in standings if request.args.get("store", "") in ("", standing.store.key)]
    history = experts.growth(workspace(), shown)
    growth = Chart(
        "Memories per expert, over reports",
        [at.timestamp() for at in history],
        [Series(name.capitalize(), [sizes[name] for sizes in history.values()], name) for name in EXPERTS],
        x_label="Report",
        x_kind="time",
    )
    paging, routed = Page(len(shown), 12), _routed_store()
    return render_template(
        "experts.html",
        standings=standings,
        shown=paging.of(sorted(shown, key=lambda standing: not standing.has_experts)),
        paging=paging,
        growth=growth,
        router=experts.engine(workspace(), routed).router_state(),
        routed=routed,
    )


@blueprint.post("/route")
def try_query() -> str:
    query = request.form.get("query", "").strip()
    engine = experts.engine(workspace(), _routed_store())
    return render_template("parts/route.html", routed=query and engine.preview(query))


@blueprint.post("/preview")
def preview_settings() -> ResponseReturnValue:
    try:
        settings = workspace().settings_file.preview(
            {name: request.form[name] for name in ("threshold", "maxAgeDays")}
        )
    except InvalidSettings:
        return "", 204  # The field says what is wrong, and the last good curve stays.
    return render_template(
        "parts/preview_chart.html", spec=decay_charts.preview(surveyed().standings, settings)
    )
