"""`inspect` and `reports`."""

import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from webapp import display
from webapp.cli.models import fetch_progress
from webapp.cli.session import Session, on_stores, with_session
from webapp.cli.stores import no_stores
from webapp.errors import Problem
from webapp.governance.all_stores import read_stores, short_key
from webapp.governance.inspection import run
from webapp.governance.queries import reports, store_list
from webapp.governance.queries.reports import report_text
from webapp.settings.fields import DETECTORS

_OPEN_FINDINGS_STATUS = 3


def run_inspection(
    session: Session, limit: int | None, detector: str | None, deep: Sequence[str] = (), reread: bool = False
) -> reports.Report:
    session.workspace.discover()  # A mistyped --store is no reason to save a failed report.
    with session.err.progress() as show:
        options = run.Options(
            limit,
            detector,
            deep=deep,
            reread=reread,
            on_progress=lambda step: show(step.label, step.fraction),
            on_fetch=fetch_progress(session, show),
        )
        return run.inspect(session.workspace, options)


def _announce_deep(session: Session, reread: bool) -> list[str]:
    """Says how much text will go where, and returns the uids of the stores."""
    from webapp.governance.inspection.deep.preview import preview  # It imports the detector, which is slow.

    states = read_stores(session.workspace).states
    session.err.say(preview(session.workspace, states, reread).sentence)
    return [state.store.uid for state in states]


@click.command("inspect")
@click.option(
    "--limit",
    type=click.IntRange(1, 100_000),
    help="The most findings, and the most flags, listed per store.",
)
@click.option(
    "--detector",
    type=click.Choice(DETECTORS),
    help="basic needs no model; model fetches what it needs; auto falls back to basic.",
)
@click.option(
    "--exit-status", is_flag=True, help="Exit 3 when there are open findings. A failure is still 1."
)
@click.option("--deep", is_flag=True, help="Also send what is unread to the server of opinionUrl, to read.")
@click.option("--reread", is_flag=True, help="With --deep: send what has been read before too.")
@on_stores
def inspect_stores(
    session: Session, limit: int | None, detector: str | None, exit_status: bool, deep: bool, reread: bool
) -> None:
    """Find outdated memories and save a report. Changes no store."""
    if reread and not deep:
        raise click.UsageError("--reread needs --deep.")
    report = run_inspection(session, limit, detector, _announce_deep(session, reread) if deep else (), reread)
    can_fetch = report.missing_models and not deep and not session.workspace.settings().model_dir
    if (
        can_fetch
        and not session.as_json
        and session.confirm(f"{report.note} Fetch them from huggingface.co now?")
    ):
        report = run_inspection(session, limit, "model")

    def show() -> None:
        _show_report(session, report)
        for note in report_text.notes(report):
            session.out.say(note)
        if report.missing_models:
            session.out.say(
                "To fetch the models: mnemon-gc models --fetch "
                + " --fetch ".join(report.missing_models).lower()
            )
        if report.open:
            session.out.say("Next: `mnemon-gc serve` to review, or `mnemon-gc mark OLD NEW`.")
        if any(store.flagged for store in report.stores):
            session.out.say("For a flag: `mnemon-gc correct ID`, `retire ID` or `keep ID`.")
        if not report.stores and not report.errors:
            session.out.say(
                no_stores(session.workspace.discover().places, store_list.found(session.workspace))
            )

    status = _OPEN_FINDINGS_STATUS if exit_status and report.open else 0
    session.finish(reports.document(session.workspace, report), show, report.problems, status)


@click.command("reports")
@click.argument("number", type=click.IntRange(1), required=False)
@click.option("--format", "format_name", type=click.Choice(list(reports.FORMATS)), help="Print it as a file.")
@with_session
def list_reports(session: Session, number: int | None, format_name: str | None) -> None:
    """List saved reports, or show one by its NUMBER."""
    if format_name and number is None:
        raise click.UsageError("--format needs a report's NUMBER. `mnemon-gc reports` lists them.")
    if session.as_json and format_name not in (None, "json"):
        raise click.UsageError(f"Choose either --json or --format {format_name}.")
    if number is not None:
        _show_saved(session, number, format_name)
    saved = reports.latest(session.workspace, reports.count(session.workspace))

    def show() -> None:
        if not saved:
            session.out.say("No reports yet. `mnemon-gc inspect` makes one.")
            return
        cells = [
            (
                r.id,
                display.minute(r.started_at),
                r.via,
                r.status,
                len(r.stores),
                *r.totals.values(),
                " ".join([*r.problems, *(f"Not delivered to {d.to}." for d in r.undelivered)]),
            )
            for r in saved
        ]
        headings = ("Report", "When", "Through", "Status", "Stores", "New", "Still open", "Resolved")
        session.out.table((*headings, "Problems"), cells)

    session.finish({"reports": [reports.summary(report) for report in saved]}, show)


def _show_report(session: Session, report: reports.Report) -> None:
    out, workspace = session.out, session.workspace
    listed, flagged = reports.listed(workspace, report), reports.flags(workspace, report)
    for store in report.readable:
        findings = [f for owner, f in listed if owner.uid == store.uid and not f.resolution]
        flags = [flag for owner, flag in flagged if owner.uid == store.uid]
        if findings or flags:
            out.say(store.key, "bold underline")
            for f in findings:
                heading = f"{f.verdict} {f.score:.2f}{' (new)' if f.is_new else ''}  {f.reason}"
                loses = f.loses and f"A purge would lose: {f.loses}"
                out.pair(heading, (f.old, f.old_text), (f.new, f.new_text), loses, f.opinion)
            if flags:
                cells = [(f.id[:8], f.kind, f.reason + (f.reader and f" By {f.reader}.")) for f in flags]
                out.table(("Flagged", "Kind", "Reason"), cells)
            out.say("")
    if not report.has_counts:
        return
    if tabled := [store for store in report_text.tabled(report) if not store.error]:
        columns = [name for name in tabled[0].counts if name != "open"]
        rows = [(short_key(s.key), *(s.counts[name] for name in columns)) for s in tabled]
        out.table(("Store", *map(str.capitalize, columns)), rows)
    if folded := report_text.folded(report):
        out.say(folded)
    _show_remarks(session, report)
    if report.trimmed:
        out.say(f"{display.count(report.open, 'finding')} not listed: removed to save space.")
    out.say(f"{report_text.headline(report)}. {report_text.compared_with(report)}", "bold")
    if counts := report_text.flag_counts(report):
        out.say(f"Flags: {counts}.")
    out.say(f"Report {report.id}, by the {report.detector} detector.")


def _show_remarks(session: Session, report: reports.Report) -> None:
    out = session.out
    for remark in report_text.remarks(report):
        out.say(f"{remark.store.key}: {remark.text}", "yellow")
        if remark.topic == "nearly_full" and remark.ids:
            out.say("  The largest: " + ", ".join(memory_id[:8] for memory_id in remark.ids))
        for memory_id in remark.ids if remark.topic == "orphans" else ():
            out.say("  " + display.command(["mnemon-gc", "restore", "--store", remark.store.key, memory_id]))


def _show_saved(session: Session, number: int, format_name: str | None) -> NoReturn:
    workspace = session.workspace
    report = reports.get(workspace, number)
    if report is None:
        raise Problem(f"There is no report {number}.")
    if format_name:
        # As bytes, so that neither the locale nor Windows' line endings change the file.
        click.echo(reports.export(workspace, report, format_name), nl=False)
        sys.exit(0)

    def show() -> None:
        _show_report(session, report)
        for line in report_text.caveats(report):
            session.out.say(line, "red" if line in report.problems else "yellow")

    session.finish(reports.document(workspace, report), show)
