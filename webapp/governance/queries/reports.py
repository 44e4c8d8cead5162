"""Saved reports, as the front ends show and download them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from webapp.decay.credentials import mask
from webapp.governance.workspace import Workspace
from webapp.outbound import exports, report_text
from webapp.outbound.exports import FORMATS, Listed, summary
from webapp.state.report import ListedFinding, Report

__all__ = ["FORMATS", "Listed", "Point", "document", "export", "listed", "report_text", "summary", "trend"]

_QUOTING = ("old_text", "new_text", "reason", "loses", "opinion", "stale", "evidence")


def listed(workspace: Workspace, report: Report) -> Listed:
    """With secrets masked, as everything that leaves must be (rule 10)."""
    return [(store, _masked(finding)) for store, finding in listed_in_clear(workspace, report)]


def _masked(finding: ListedFinding) -> ListedFinding:
    texts = finding.old_text, finding.new_text
    quotes: dict[str, Any] = {name: mask(getattr(finding, name), *texts) for name in _QUOTING}
    return replace(finding, **quotes)


def listed_in_clear(workspace: Workspace, report: Report) -> Listed:
    return [(store, f) for store in report.stores for f in workspace.reports.findings(report.id, store.uid)]


def document(workspace: Workspace, report: Report) -> dict[str, Any]:
    return exports.document(report, listed(workspace, report))


def export(workspace: Workspace, report: Report, format_name: str) -> bytes:
    return FORMATS[format_name].render(report, listed(workspace, report)).encode()


@dataclass(frozen=True)
class Point:
    report: int
    at: datetime
    open: int
    new: int
    resolved: int


def trend(workspace: Workspace) -> Iterator[Point]:
    """Today's stores, oldest report first. One that a report did not read keeps its last count."""
    current = {store.uid for store in workspace.discover().stores}
    last_open: dict[str, int] = {}
    for report in reversed(workspace.reports.latest(workspace.reports.KEPT)):
        read = [store for store in report.readable if store.uid in current]
        if read and report.status == "done":
            last_open |= {store.uid: store.open for store in read}
            new, resolved = sum(store.new for store in read), sum(store.resolved for store in read)
            yield Point(report.id, report.started_at, sum(last_open.values()), new, resolved)
