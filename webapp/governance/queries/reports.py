"""Saved reports, as the front ends show and download them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby
from typing import Any

from webapp.decay.credentials import mask
from webapp.errors import SettingsError
from webapp.governance.flags import masked as masked_flags
from webapp.governance.workspace import Workspace
from webapp.outbound import exports, report_text
from webapp.outbound.exports import FORMATS, Flagged, Listed, summary
from webapp.settings import Settings
from webapp.settings.secrets import mask_addresses
from webapp.state.deliveries import Backlog
from webapp.state.report import ListedFinding, Report, folder_of, is_within
from webapp.state.reports import Reports

__all__ = ["FORMATS", "Backlog", "Listed", "Report", "folder_of", "report_text", "summary"]

KEPT, MEGABYTES_KEPT = Reports.KEPT, Reports.LISTED_BYTES_KEPT // 10**6
_QUOTING = ("old_text", "new_text", "reason", "loses", "opinion", "stale", "evidence", "correction")


def get(workspace: Workspace, number: int | None) -> Report | None:
    return _one(workspace, workspace.reports.get(number) if number else None)


def count(workspace: Workspace) -> int:
    return workspace.reports.count()


def latest(workspace: Workspace, limit: int, offset: int = 0) -> list[Report]:
    return _without_past_failures(workspace, workspace.reports.latest(limit, offset))


def last_ended(workspace: Workspace) -> Report | None:
    """The last report on the stores in view, whether it succeeded or failed."""
    return _one(workspace, workspace.reports.last_ended(workspace.scope()))


def had_stores(workspace: Workspace) -> bool:
    """Whether the last report read a store, or named one as gone."""
    last = workspace.reports.last_ended(workspace.scope())
    return bool(last and (last.stores or last.gone))


def destinations(settings: Settings) -> list[str]:
    """The masked addresses, and then the folder."""
    folder = [str(settings.report_folder)] if settings.report_folder else []
    return [*map(mask_addresses, settings.addresses), *folder]


def failing_deliveries(workspace: Workspace) -> list[Backlog]:
    wanted = destinations(workspace.settings())
    return [backlog for backlog in workspace.deliveries.backlogs() if backlog.error and backlog.to in wanted]


def _one(workspace: Workspace, report: Report | None) -> Report | None:
    return report and _without_past_failures(workspace, [report])[0]


def _without_past_failures(workspace: Workspace, saved: Sequence[Report]) -> list[Report]:
    """A failure to reach a folder or address that is no longer set is nothing to act on."""
    try:
        wanted = destinations(workspace.settings()) if any(report.undelivered for report in saved) else []
    except SettingsError:
        return list(saved)
    return [
        replace(
            report, deliveries=[each for each in report.deliveries if not each.error or each.to in wanted]
        )
        for report in saved
    ]


def last_number(workspace: Workspace) -> int:
    return workspace.reports.last_finished_id()


def last_detector_choice(workspace: Workspace) -> str | None:
    """`basic` if the last inspection asked for it. None leaves the choice to the settings."""
    last = workspace.reports.last_done()
    return "basic" if last and last.detector == "basic" and not last.missing_models else None


def listed(workspace: Workspace, report: Report) -> Listed:
    """With secrets masked, as everything that leaves must be (rule 10)."""
    return [(store, _masked(finding)) for store, finding in listed_unmasked(workspace, report)]


def _masked(finding: ListedFinding) -> ListedFinding:
    texts = finding.old_text, finding.new_text
    quotes: dict[str, Any] = {name: mask(getattr(finding, name), *texts) for name in _QUOTING}
    return replace(finding, **quotes)


def listed_unmasked(workspace: Workspace, report: Report) -> Listed:
    return [(store, f) for store in report.stores for f in workspace.reports.findings(report.id, store.uid)]


def flags(workspace: Workspace, report: Report) -> Flagged:
    """With secrets masked."""
    return [
        (s, flag) for s in report.stores for flag in masked_flags(workspace.reports.flags(report.id, s.uid))
    ]


def document(workspace: Workspace, report: Report) -> dict[str, Any]:
    return exports.document(report, listed(workspace, report), flags(workspace, report))


def export(workspace: Workspace, report: Report, format_name: str) -> bytes:
    return FORMATS[format_name].render(report, listed(workspace, report), flags(workspace, report)).encode()


@dataclass(frozen=True)
class TrendPoint:
    report: int
    at: datetime
    open: int
    new: int
    resolved: int


def trend(workspace: Workspace) -> Iterator[TrendPoint]:
    """Counts for the stores that are or were in view, oldest first, so that a lost store keeps its past.

    A store that a report skipped or could not read keeps its last count.
    """
    scope, history = workspace.scope(), workspace.reports.store_counts()
    wanted = {store.uid for store in workspace.discover().stores}
    wanted |= {counts.uid for counts in history if is_within(counts.scope, scope)}
    last_open: dict[str, int] = {}
    in_view = (counts for counts in history if counts.uid in wanted)
    for (number, at), stores in groupby(in_view, key=lambda counts: (counts.report, counts.at)):
        read = list(stores)
        last_open |= {store.uid: store.open for store in read}
        new, resolved = sum(store.new for store in read), sum(store.resolved for store in read)
        yield TrendPoint(number, at, sum(last_open.values()), new, resolved)
