"""Sends a scheduled report to the folder and addresses. It is saved first, so a failure loses nothing."""

import os
from collections.abc import Iterable
from pathlib import Path

from webapp import files
from webapp.errors import Problem, SettingsError
from webapp.governance.queries import reports
from webapp.governance.workspace import Workspace
from webapp.outbound import notices
from webapp.settings import Settings
from webapp.state.report import Delivery, Report

_FOLDER_FORMATS = ("html", "json")


def deliver(workspace: Workspace, report: Report) -> Report:
    """The caller holds the inspection lock."""
    if workspace.is_demo:
        return report
    try:
        settings = workspace.settings()
    except SettingsError:  # The damaged file holds the addresses, so there is nowhere to send.
        return report
    deliveries = _notify(workspace, settings, report)
    if settings.report_folder:
        deliveries.append(_write(workspace, settings.report_folder, report))
    return workspace.reports.set_deliveries(report, deliveries) if deliveries else report


def rewrite(workspace: Workspace, numbers: Iterable[int]) -> list[str]:
    """After an erasure, renews the files that these reports left in a folder. Returns what went wrong."""
    failures = []
    for report in filter(None, map(workspace.reports.get, numbers)):
        for folder in (each.folder for each in report.deliveries if each.folder and not each.error):
            names = (reports.FORMATS[name].file_name(report) for name in _FOLDER_FORMATS)
            is_there = any(os.path.exists(folder / name) for name in names)  # noqa: PTH110
            if is_there and (error := _write(workspace, folder, report).error):
                failures.append(f"Report {report.id} in {folder} still quotes it. {error}")
    return failures


def send_test(settings: Settings) -> str:
    if not settings.addresses:
        raise Problem("Give an address first.")
    deliveries = notices.send(settings.addresses, notices.TEST)
    failures = [f"{delivery.to}: {delivery.error}" for delivery in deliveries if delivery.error]
    reached = len(deliveries) - len(failures)
    sent = f"A test went to {reached} address{'es' * (reached != 1)}."
    if failures:
        raise Problem(" ".join(failures if len(failures) == len(deliveries) else [*failures, sent]))
    return sent


def _notify(workspace: Workspace, settings: Settings, report: Report) -> list[Delivery]:
    unsent = {store.uid: workspace.baselines.unsent(store.uid) for store in report.readable}
    deliveries = []
    if settings.addresses:
        quotable = reports.listed(workspace, report) if settings.notify_with == "text" else []
        if notice := notices.compose(report, unsent, quotable):
            deliveries = notices.send(settings.addresses, notice)
    # News that reached nobody goes out with the next report.
    if not deliveries or not all(delivery.error for delivery in deliveries):
        workspace.baselines.set_sent([uid for uid, news in unsent.items() if news])
    return deliveries


def _write(workspace: Workspace, folder: Path, report: Report) -> Delivery:
    try:
        if not folder.is_dir():  # Creating it would hide that a drive is not mounted.
            return Delivery(str(folder), "The folder is not there.")
        for name in _FOLDER_FORMATS:
            path = folder / reports.FORMATS[name].file_name(report)
            files.write_atomically(path, reports.export(workspace, report, name))
    except OSError as error:
        return Delivery(str(folder), f"It could not be written: {error.strerror}.")
    return Delivery(str(folder))
