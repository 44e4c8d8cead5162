"""`inspect` and `reports`."""

from typing import Any

import click

from webapp import phrases
from webapp.cli.models import announcing
from webapp.cli.session import Session, on_stores, with_session
from webapp.cli.terminal import Terminal
from webapp.errors import Problem
from webapp.governance import inspect, reporting
from webapp.settings.fields import DETECTORS


def run_inspection(session: Session, limit: int | None, detector: str | None) -> inspect.Report:
    session.workspace.discover()  # A mistyped --store is no reason to save a failed report.
    with session.err.progress() as show:
        options = inspect.Options(
            limit,
            detector,
            on_progress=lambda step: show(step.label, step.fraction),
            on_fetch=announcing(session, show),
        )
        return inspect.inspect(session.workspace, options)


@click.command("inspect")
@click.option("--limit", type=click.IntRange(1, 100_000), help="The most findings listed per store.")
@click.option(
    "--detector",
    type=click.Choice(DETECTORS),
    help="basic needs no model; model fetches what it needs; auto falls back to basic.",
)
@on_stores
def inspect_stores(session: Session, limit: int | None, detector: str | None) -> None:
    """Find superseded memories and save a report. Changes no store."""
    report = run_inspection(session, limit, detector)
    can_fetch = report.lacking and not session.workspace.settings().model_dir
    if (
        can_fetch
        and not session.as_json
        and session.confirm(f"{report.note} Fetch them from huggingface.co now?")
    ):
        report = run_inspection(session, limit, "model")
    document = reporting.document(session.workspace, report)

    def show() -> None:
        _show_report(session.out, document)
        if report.lacking:
            session.out.say(
                "To fetch the models: mnemon-gc models --fetch " + " --fetch ".join(report.lacking).lower()
            )
        if report.open:
            session.out.say("Next: `mnemon-gc serve` to review, or `mnemon-gc mark OLD NEW`.")
        elif not report.stores and not report.errors:
            session.out.say(f"No stores in {', '.join(session.workspace.discover().places)}.")

    session.finish(document, show, report.problems)


@click.command()
@click.argument("number", type=click.IntRange(1), required=False)
@with_session
def reports(session: Session, number: int | None) -> None:
    """List saved reports, or show one by its NUMBER."""
    workspace = session.workspace
    if number is not None:
        report = workspace.reports.get(number)
        if report is None:
            raise Problem(f"There is no report {number}.")
        document = reporting.document(workspace, report)
        session.finish(document, lambda: _show_report(session.out, document, *report.problems))
    saved = workspace.reports.latest(workspace.reports.count())

    def show() -> None:
        if not saved:
            session.out.say("No reports yet. `mnemon-gc inspect` makes one.")
            return
        cells = [
            (
                r.id,
                phrases.minute(r.started_at),
                r.via,
                r.status,
                len(r.stores),
                r.open,
                r.new,
                " ".join(r.problems),
            )
            for r in saved
        ]
        session.out.table(("Report", "When", "Through", "Status", "Stores", "Open", "New", "Problems"), cells)

    session.finish({"reports": [reporting.summary(report) for report in saved]}, show)


def _show_report(out: Terminal, document: dict[str, Any], *problems: str) -> None:
    readable = [store for store in document["stores"] if not store["error"]]
    for store in readable:
        if store["findings"]:
            out.say(store["key"], "bold underline")
        for f in store["findings"]:
            heading = f"{f['verdict']} {f['score']:.2f}  {f['reason']}"
            loses = f["loses"] and f"A purge would lose: {f['loses']}"
            out.pair(heading, (f["old"], f["old_text"]), (f["new"], f["new_text"]), loses)
        if store["left_off"]:
            out.say(f"{phrases.count(store['left_off'], 'more finding')} left off by the limit.")
        for memory_id in store["orphans"]:
            out.say(
                f"The successor of a purged memory has vanished. Undo: mnemon-gc restore {memory_id}",
                "yellow",
            )
        if store["findings"]:
            out.say("")
    if readable:
        out.table(
            ("Store", "Superseded", "Watch", "Immune", "Marked", "Findings", "New"),
            [
                (
                    s["key"],
                    *(s["tiers"][t] for t in ("superseded", "watch", "immune")),
                    s["marked"],
                    s["open"],
                    s["new"],
                )
                for s in readable
            ],
        )
        out.say(
            f"Report {document['report']}, by the {document['detector']} detector. {document['note']}".strip()
        )
    for problem in problems:
        out.say(problem, "red")
