"""Takes scheduled reports to the folder, and their news to each address, until each has arrived.

A delivery is recorded after it is made. A crash between the two repeats a notice, and never loses one.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from webapp import files
from webapp.errors import Problem, SettingsError
from webapp.governance.inspection import run
from webapp.governance.queries import reports
from webapp.governance.workspace import Busy, Workspace
from webapp.outbound import notice_text, notices
from webapp.settings import Settings
from webapp.settings.secrets import mask_addresses
from webapp.state.deliveries import Backlog
from webapp.state.report import Report, folder_of

LOCK = "delivery"
_FOLDER_FORMATS = ("html", "json")
_WAITS = [timedelta(minutes=minutes) for minutes in (2, 10, 30, 60, 180, 360)]
"""After the first failure, the second, and so on. The last is repeated."""


def deliver(workspace: Workspace, report: Report) -> Report:
    """For a scheduled report that has just ended. The caller holds the inspection lock."""
    if workspace.is_demo:
        return report
    try:
        settings = workspace.settings()
    except SettingsError:  # The damaged file holds the addresses, so there is nowhere to send.
        workspace.deliveries.skip(report)
        return report
    _queue(workspace, settings)
    with workspace.lock(LOCK, wait_seconds=-1):
        _send_backlogs(workspace, settings)
    return workspace.reports.get(report.id) or report


def retry(workspace: Workspace, at_once: bool = False) -> None:
    """Takes up what has failed, or what a crash has left undone. Raises Busy while another process does."""
    if workspace.is_demo:
        return
    settings = workspace.settings()
    if workspace.deliveries.unqueued():
        # An inspection that holds the lock may not have saved its news yet.
        with suppress(Busy), workspace.lock(run.LOCK, wait_seconds=0):
            _queue(workspace, settings)
    if workspace.deliveries.backlogs():
        with workspace.lock(LOCK, wait_seconds=0):
            _send_backlogs(workspace, settings, at_once)


def rewrite(workspace: Workspace, numbers: Iterable[int]) -> list[str]:
    """After an erasure, renews the files that these reports left in a folder. Returns what went wrong."""
    failures = []
    # A delivery that is under way may have read the text before it was erased.
    with workspace.lock(LOCK, wait_seconds=-1):
        for report in filter(None, map(workspace.reports.get, numbers)):
            for folder in filter(None, (folder_of(each.to) for each in report.deliveries)):
                names = (reports.FORMATS[name].file_name(report) for name in _FOLDER_FORMATS)
                is_there = any(os.path.exists(folder / name) for name in names)  # noqa: PTH110
                if is_there and (error := _write(workspace, folder, report)):
                    failures.append(f"Report {report.id} in {folder} still quotes it. {error}")
    return failures


def send_test(settings: Settings) -> str:
    if not settings.addresses:
        raise Problem("Give an address first.")
    errors = [(mask_addresses(each), notices.send(each, notices.TEST)) for each in settings.addresses]
    failures = [f"{to}: {error}" for to, error in errors if error]
    reached = len(errors) - len(failures)
    sent = f"A test went to {reached} address{'es' * (reached != 1)}."
    if failures:
        raise Problem(" ".join([*failures, sent] if reached else failures))
    return sent


def _queue(workspace: Workspace, settings: Settings) -> None:
    for report in filter(None, map(workspace.reports.get, workspace.deliveries.unqueued())):
        workspace.deliveries.queue(report, reports.destinations(settings), workspace.now())


def _send_backlogs(workspace: Workspace, settings: Settings, at_once: bool = False) -> None:
    _follow_settings(workspace, settings)
    for backlog in workspace.deliveries.backlogs():
        if at_once or backlog.retry_at <= workspace.now():
            # Postpone it first, or a try that kills the process would be repeated without a pause.
            wait = _WAITS[min(backlog.tries, len(_WAITS) - 1)]
            workspace.deliveries.postpone(backlog, workspace.now() + wait, backlog.error)
            folder = folder_of(backlog.to)
            error = _fill(workspace, folder, backlog) if folder else _notify(workspace, settings, backlog)
            if error:
                # A service that is only slow has the notice already, and gets it again with each try.
                wait = _WAITS[-1] if error == notices.NO_ANSWER else wait
                workspace.deliveries.postpone(backlog, workspace.now() + wait, error)


def _follow_settings(workspace: Workspace, settings: Settings) -> None:
    """What waits for a folder or address that is no longer set passes to those that are."""
    destinations = reports.destinations(settings)
    for backlog in workspace.deliveries.backlogs():
        if backlog.to not in destinations:
            heirs = [to for to in destinations if bool(folder_of(to)) == bool(folder_of(backlog.to))]
            workspace.deliveries.hand_over(backlog, heirs, workspace.now())
    workspace.news.keep_only_for([to for to in destinations if not folder_of(to)])


def _notify(workspace: Workspace, settings: Settings, backlog: Backlog) -> str:
    """Sends one notice for the whole backlog. Returns the cause of a failure."""
    addresses = {mask_addresses(address): address for address in settings.addresses}
    report = workspace.reports.last_ended(backlog.scope, "schedule")
    if report is None:
        return ""
    news = workspace.news.owed_to(backlog.to, report.scope)
    notice = notice_text.compose(
        report,
        news,
        problems_told=workspace.news.problems_told(backlog.to, report.scope),
        whole_reports=workspace.reports.whole(),
        quotable=reports.listed(workspace, report) if news and settings.notify_with == "text" else [],
    )
    if notice is None:
        workspace.deliveries.hand_over(backlog, (), workspace.now())
        return ""
    if error := notices.send(addresses[backlog.to], notice):
        return error
    workspace.news.set_told(backlog.to, addresses, news, report)
    workspace.deliveries.set_delivered(backlog.to, backlog.reports)
    return ""


def _fill(workspace: Workspace, folder: Path, backlog: Backlog) -> str:
    """One report that cannot be written does not hold up the others. Returns the cause of a failure."""
    failure = ""
    for report in filter(None, map(workspace.reports.get, backlog.reports)):
        if error := _write(workspace, folder, report):
            failure = error
        else:
            workspace.deliveries.set_delivered(backlog.to, [report.id])
    return failure


def _write(workspace: Workspace, folder: Path, report: Report) -> str:
    # The file outlasts any failed delivery, so it does not speak of them.
    report = replace(report, deliveries=())
    try:
        if not folder.is_dir():  # Creating it would hide that a drive is not mounted.
            return "The folder is not there."
        for name in _FOLDER_FORMATS:
            path = folder / reports.FORMATS[name].file_name(report)
            files.write_atomically(path, reports.export(workspace, report, name))
    except OSError as error:
        return f"It could not be written: {error.strerror}."
    return ""
