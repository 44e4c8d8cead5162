"""Reports: the history with its trend, one report, and its downloads."""

from collections.abc import Sequence

from flask import Blueprint, Response, abort, render_template, request, url_for

from webapp import display
from webapp.domain import FLAG_KINDS, Span
from webapp.errors import SettingsError
from webapp.governance.inspection import delivery
from webapp.governance.queries import reports
from webapp.governance.queries.reports import Backlog, Report
from webapp.web import replies
from webapp.web.charts import Chart, Series
from webapp.web.dashboard import workspace
from webapp.web.paging import Page

blueprint = Blueprint("reports", __name__, url_prefix="/reports")
blueprint.add_app_template_global(reports.folder_of)
_ROWS = 10


@blueprint.get("")
def page() -> str:
    paging = Page(reports.count(workspace()), 25)
    return render_template(
        "reports.html",
        reports=reports.latest(workspace(), paging.size, paging.offset),
        paging=paging,
        trend=_trend(),
        kept=reports.KEPT,
        megabytes=reports.MEGABYTES_KEPT,
    )


def _trend() -> Chart | None:
    try:
        points = sorted(reports.trend(workspace()), key=lambda point: point.at)
    except SettingsError:  # The page must still open, since the latest report explains the damage.
        return None
    if len(points) < 2:
        return None
    return Chart(
        "Open, new and resolved findings in each report",
        [point.at.timestamp() for point in points],
        [
            Series("Open", [point.open for point in points], "superseded", "area"),
            Series("New", [point.new for point in points], "immune"),
            Series("Resolved", [point.resolved for point in points], "accent", "dashed"),
        ],
        x_label="Report",
        x_kind="date" if (points[-1].at - points[0].at).days >= 3 else "time",
        x_names=[f"Report {point.report}, {display.minute(point.at)}" for point in points],
        links=[url_for("reports.detail", number=point.report) for point in points],
    )


def _report(number: int) -> Report:
    return reports.get(workspace(), number) or abort(404, f"There is no report {number}.")


@blueprint.get("/<int:number>")
def detail(number: int) -> str:
    report = _report(number)
    shown = request.args.get("show", "")
    if shown not in report.totals:
        shown = next((status for status, total in report.totals.items() if total), "new")
    findings = [(store, f) for store, f in reports.listed_unmasked(workspace(), report) if f.status == shown]
    paging = Page(len(findings), 25)
    lists: dict[str, Sequence[object]] = {
        "remarks": list(reports.report_text.remarks(report)),
        "flags": sorted(reports.flags(workspace(), report), key=lambda each: FLAG_KINDS.index(each[1].kind)),
        "stores": reports.report_text.tabled(report),
    }
    return render_template(
        "report.html",
        saved=report,
        shown=shown,
        findings=paging.of(findings),
        paging=paging,
        lists=lists,
        pages={name: Page(len(items), _ROWS, name) for name, items in lists.items()},
        spans_of=_spans_of,
        formats=reports.FORMATS.values(),
        report_text=reports.report_text,
    )


def _spans_of(words: str, text: str) -> list[Span]:
    """A report keeps the outdated words and the evidence, but not where they stand in their texts."""
    at = text.find(words)
    return [(at, at + len(words))] if at >= 0 and 0 < len(words) < len(text) else []


@blueprint.app_template_global()
def failing_deliveries() -> list[Backlog]:
    return reports.failing_deliveries(workspace())


@blueprint.post("/deliveries")
def deliver_now() -> Response:
    delivery.retry(workspace(), at_once=True)
    if failing := failing_deliveries():
        return replies.notice(
            "Still not delivered.", [f"{each.to}: {each.error}" for each in failing], status=409
        )
    return replies.notice("Nothing waits to be delivered now.")


@blueprint.get("/<int:number>.<suffix>")
def download(number: int, suffix: str) -> Response:
    report = _report(number)
    names = {format_.suffix: name for name, format_ in reports.FORMATS.items()}
    name = names.get(suffix) or abort(404, f"A report comes as {', '.join(names)}.")
    format_ = reports.FORMATS[name]
    response = Response(reports.export(workspace(), report, name), mimetype=format_.media_type)
    response.headers.set("Content-Disposition", "attachment", filename=format_.file_name(report))
    return response
