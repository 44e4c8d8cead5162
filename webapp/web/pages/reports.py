"""Reports: the history with its trend, one report, and its downloads."""

from flask import Blueprint, Response, abort, render_template, request

from webapp import display
from webapp.errors import SettingsError
from webapp.governance.queries import reports
from webapp.governance.queries.reports import Report
from webapp.web.charts import Chart, Series
from webapp.web.dashboard import workspace
from webapp.web.paging import Page

blueprint = Blueprint("reports", __name__, url_prefix="/reports")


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
    return render_template(
        "report.html",
        saved=report,
        shown=shown,
        findings=paging.of(findings),
        paging=paging,
        formats=reports.FORMATS.values(),
        report_text=reports.report_text,
    )


@blueprint.get("/<int:number>.<suffix>")
def download(number: int, suffix: str) -> Response:
    report = _report(number)
    names = {format_.suffix: name for name, format_ in reports.FORMATS.items()}
    name = names.get(suffix) or abort(404, f"A report comes as {', '.join(names)}.")
    format_ = reports.FORMATS[name]
    response = Response(reports.export(workspace(), report, name), mimetype=format_.media_type)
    response.headers.set("Content-Disposition", "attachment", filename=format_.file_name(report))
    return response
