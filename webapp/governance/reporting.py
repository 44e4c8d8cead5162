"""A report as the JSON document that the command line prints and the dashboard downloads."""

from dataclasses import asdict
from typing import Any

from webapp.governance.workspace import Workspace
from webapp.state.reports import Report


def summary(report: Report) -> dict[str, Any]:
    return {
        "report": report.id,
        "started": report.started_at.isoformat(timespec="seconds"),
        "via": report.via,
        "status": report.status,
        "detector": report.detector,
        "note": report.note,
        "errors": report.errors,
        "stores": [
            {name: value for name, value in asdict(store).items() if name != "uid"} for store in report.stores
        ],
    }


def document(workspace: Workspace, report: Report) -> dict[str, Any]:
    whole = summary(report)
    for store, described in zip(report.stores, whole["stores"], strict=True):
        described["findings"] = [
            asdict(finding) for finding in workspace.reports.findings(report.id, store.uid)
        ]
    return whole
