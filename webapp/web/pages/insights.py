"""Insights: decay curves and expert sizes."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from webapp.domain import EXPERTS, Store
from webapp.errors import InvalidSettings
from webapp.governance.queries import experts, forecast
from webapp.governance.store_state import StoreState
from webapp.web import decay_charts
from webapp.web.charts import Chart, Series
from webapp.web.dashboard import current_stores, workspace
from webapp.web.paging import Page

blueprint = Blueprint("insights", __name__, url_prefix="/insights")
_CURVES = 12


def _chosen() -> StoreState | None:
    """The store asked for, or else the largest that has decay."""
    return max(
        current_stores().states,
        key=lambda s: (
            s.store.key == request.args.get("store"),
            s.kind.has_decay,
            len(s.snapshot.memories),
        ),
        default=None,
    )


def _routed_store() -> Store | None:
    """The store asked for, or else the first that has experts of its own."""
    stores = [state.store for state in current_stores().states if state.kind.has_experts]
    return max(stores, key=lambda store: store.key == request.args.get("store"), default=None)


@blueprint.get("")
def page() -> str:
    state, charts = _chosen(), {}
    if state and (memories := forecast.sample(state, _CURVES)):
        curves, sampled = decay_charts.curves(state, memories)
        charts = {
            "curves": curves,
            "sampled": sampled,
            "spread": decay_charts.spread(state),
            "forecast": decay_charts.forecast_chart(state),
        }
    return render_template("decay.html", state=state, states=current_stores().states, **charts)


@blueprint.get("/experts")
def expert_sizes() -> str:
    states = current_stores().states
    shown = [state for state in states if request.args.get("store", "") in ("", state.store.key)]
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
        states=states,
        shown=paging.of(sorted(shown, key=lambda state: not state.kind.has_experts)),
        paging=paging,
        growth=growth,
        router=experts.engine(workspace(), routed).router_state(),
        routed=routed,
    )


@blueprint.post("/route")
def try_query() -> str:
    query = request.form.get("query", "").strip()
    engine = experts.engine(workspace(), _routed_store())
    return render_template("parts/route.html", routed=query and engine.search(query))


@blueprint.post("/preview")
def preview_settings() -> ResponseReturnValue:
    try:
        settings = workspace().settings_file.preview(
            {name: request.form[name] for name in ("threshold", "maxAgeDays")}
        )
    except InvalidSettings:
        return "", 204  # Keep the last chart. The form shows the error beside its field.
    return render_template(
        "parts/preview_chart.html", spec=decay_charts.preview(current_stores().states, settings)
    )
