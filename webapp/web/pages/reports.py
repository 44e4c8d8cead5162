"""Reports: the history, one report, and its download."""

from flask import Blueprint, Response, abort, jsonify, render_template

from webapp.governance import reporting
from webapp.governance.inspect import Report
from webapp.web.dashboard import workspace
from webapp.web.paging import Page

blueprint = Blueprint("reports", __name__, url_prefix="/reports")


@blueprint.get("")
def page() -> str:
    saved = workspace().reports
    paging = Page(saved.count(), 25)
    return render_template(
        "reports.html", reports=saved.latest(paging.size, paging.offset), paging=paging, kept=saved.KEPT
    )


def _report(number: int) -> Report:
    return workspace().reports.get(number) or abort(404, f"There is no report {number}.")


@blueprint.get("/<int:number>")
def detail(number: int) -> str:
    report = _report(number)
    findings = [
        (store, f) for store in report.stores for f in workspace().reports.findings(report.id, store.uid)
    ]
    findings.sort(key=lambda row: not row[1].is_new)
    paging = Page(len(findings), 50)
    return render_template("report.html", report=report, findings=paging.of(findings), paging=paging)


@blueprint.get("/<int:number>.json")
def download(number: int) -> Response:
    response = jsonify(reporting.document(workspace(), _report(number)))
    response.headers["Content-Disposition"] = f"attachment; filename=mnemon-gc-report-{number}.json"
    return response
