"""Insights: how memories fade, how old they are, and the sizes of the experts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webapp import display
from webapp.domain import EXPERTS, Store
from webapp.errors import InvalidSettings
from webapp.governance.queries import breakdown, experts, forecast
from webapp.governance.queries.forecast import Outlook
from webapp.governance.queries.pool import Pool, Rows
from webapp.governance.store_state import StoredMemory, StoreState
from webapp.web import decay_charts
from webapp.web.charts import Chart, Series
from webapp.web.dashboard import current_stores, workspace
from webapp.web.paging import Page
from webapp.web.plot import Plot

blueprint = Blueprint("insights", __name__, url_prefix="/insights")
blueprint.add_app_template_global(Plot)
_CURVES, _OVERVIEW_CURVES, _LISTED_IN_BAND = 8, 4, 6


@dataclass(frozen=True)
class Listing:
    """One page of the memories behind a figure."""

    memories: list[StoredMemory]
    paging: Page

    @classmethod
    def of(cls, pool: Pool, rows: Rows, size: int, argument: str) -> "Listing":
        paging = Page(len(rows), size, argument)
        return cls(pool.memories(rows[paging.offset : paging.offset + paging.size]), paging)


def overview_panels(states: Sequence[StoreState]) -> dict[str, object]:
    """What `parts/overview_charts.html` needs."""
    outlook = forecast.outlook(states)
    return {
        "outlook": outlook,
        "curves": outlook and decay_charts.curves(outlook.memories(outlook.examples(_OVERVIEW_CURVES))),
        "breakdown": None if outlook else breakdown.of(states),
        "expert_sizes": experts.sizes(states),
    }


def _chosen_store() -> Store | None:
    """None for all stores. An address may name one that has since gone."""
    stores = (state.store for state in current_stores().states)
    return next((store for store in stores if store.key == request.args.get("store")), None)


def _shown() -> list[StoreState]:
    chosen = _chosen_store()
    return [state for state in current_stores().states if chosen in (None, state.store)]


def _routed_store() -> Store | None:
    """The store asked for, or else the first that has experts of its own."""
    stores = [state.store for state in current_stores().states if state.kind.has_experts]
    return max(stores, key=lambda store: store.key == request.args.get("store"), default=None)


@blueprint.app_template_global()
def insights_url(anchor: str | None = None, **arguments: Any) -> str:
    """An address on the Decay tab that keeps the chosen store."""
    chosen = _chosen_store()
    return url_for("insights.page", store=chosen and chosen.key, _anchor=anchor, **arguments)


@blueprint.get("")
def page() -> str:
    shown = _shown()
    outlook, banded = forecast.outlook(shown), breakdown.of(shown)
    band = request.args.get("band", type=int)
    if not (banded and band in range(len(banded.counts))):
        band = None
    return render_template(
        "decay.html",
        states=current_stores().states,
        chosen=_chosen_store(),
        outlook=outlook,
        breakdown=banded,
        band=band,
        in_band=banded and Listing.of(banded.pool, banded.rows(band), _LISTED_IN_BAND, "band_page"),
        **(_decay_panels(outlook) if outlook else {}),
    )


def _decay_panels(outlook: Outlook) -> dict[str, object]:
    selection, rows = _selection(outlook)
    listing = Listing.of(outlook, rows, _CURVES, "page")
    return {
        "selection": selection,
        "paging": listing.paging,
        "curves": decay_charts.curves(listing.memories),
        "spread": decay_charts.spread(
            outlook, lambda low, high: insights_url("curves", show="strength", low=low, high=high)
        ),
        "forecast": decay_charts.forecast_chart(outlook),
    }


def _selection(outlook: Outlook) -> tuple[str, Rows]:
    """The memories whose curves are asked for, and a sentence that says which they are."""
    match request.args.get("show"):
        case "soon":
            rows = outlook.fading_soon()
            return f"Those that fade within {forecast.SOON_DAYS} days if unused, the soonest first.", rows
        case "strength":
            low, high = request.args.get("low", 0.0, float), request.args.get("high", math.inf, float)
            sentence = f"Those with a strength of {decay_charts.strength_range(low, high)}."
            return sentence, outlook.between(low, high)
        case "all":
            return "All of them, the strongest first.", outlook.between(0, math.inf)
    rows = outlook.examples(_CURVES)
    which = "All of them" if len(rows) == outlook.total else display.count(len(rows), "example")
    return f"{which}, the strongest first.", rows


@blueprint.get("/experts")
def expert_sizes() -> str:
    shown, routed = _shown(), _routed_store()
    history = experts.growth(workspace(), shown)
    growth = Chart(
        "Memories per expert, at each report",
        [at.timestamp() for at in history],
        [Series(name.capitalize(), [sizes[name] for sizes in history.values()], name) for name in EXPERTS],
        x_label="Report",
        x_kind="time",
    )
    paging = Page(len(shown), 12)
    return render_template(
        "experts.html",
        states=current_stores().states,
        chosen=_chosen_store(),
        sizes=experts.sizes(shown),
        by_store=[
            (state.store, experts.sizes([state]))
            for state in paging.of(sorted(shown, key=lambda state: not state.kind.has_experts))
        ],
        paging=paging,
        history=history,
        growth=growth,
        router=experts.engine(workspace(), routed).router_state(),
        routed=routed,
    )


@blueprint.post("/route")
def try_query() -> str:
    query, store = request.form.get("query", "").strip(), _routed_store()
    recall = query and experts.engine(workspace(), store).search(query)
    return render_template("parts/route.html", recall=recall, store=store)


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
