"""`mark`, `retire`, `unmark`, `dismiss`, `keep`, `protect` and `unprotect`."""

from functools import partial
from itertools import chain

import click

from webapp.cli.inspect import run_inspection
from webapp.cli.refusals import Subject
from webapp.cli.session import Session, each_found, on_stores
from webapp.domain import FLAG_KINDS
from webapp.governance.actions import decide
from webapp.governance.actions import protect as protection
from webapp.governance.actions import retire as retirement
from webapp.governance.actions.keep import keep_flags
from webapp.governance.all_stores import read_stores
from webapp.governance.queries import flagged, reports, review
from webapp.governance.store_state import Pair, StoredMemory

_ids = click.argument("ids", nargs=-1, required=True, metavar="ID...")


def _noted(session: Session, pairs: list[Pair]) -> list[Pair]:
    session.refusals.may_concern(Subject.of(StoredMemory(pair.state, pair.old)) for pair in pairs)
    return pairs


@click.command()
@click.argument("old", required=False)
@click.argument("new", required=False)
@click.argument("reason", default="")
@click.option("--suggested", is_flag=True, help="Mark every open superseded and duplicate finding.")
@on_stores
def mark(session: Session, old: str | None, new: str | None, reason: str, suggested: bool) -> None:
    """Record that OLD is superseded by NEW. Deletes nothing.

    --suggested inspects first, with the detector that you last used.
    """
    if bool(old) == suggested or bool(old) != bool(new):
        raise click.UsageError("Give OLD and NEW, or --suggested.")
    workspace, message = session.workspace, "Marked {}. Nothing is deleted until you run purge-superseded."
    if old:
        pairs, unknown = each_found(
            [old], lambda typed: review.find_pair(read_stores(workspace), typed, new, reason)
        )
        session.finish_action(
            "marked", decide.mark(workspace, _noted(session, pairs)).after(unknown), message
        )

    report = run_inspection(session, limit=None, detector=reports.last_detector_choice(workspace))
    outcome = decide.mark(workspace, _noted(session, review.suggested(read_stores(workspace))))
    if (report.note or report.detector == "basic") and not session.as_json:
        session.out.say(report.note or "The basic detector ran, and finds much less.", "yellow")
    session.finish_action(
        "marked", outcome, message, report.problems, detector=report.detector, note=report.note
    )


@click.command()
@_ids
@on_stores
def retire(session: Session, ids: tuple[str, ...]) -> None:
    """Record that memories are no longer true, and have no successor. Deletes nothing."""
    memories, unknown = session.memories(ids, read_stores(session.workspace).find)
    outcome = retirement.retire(session.workspace, memories).after(unknown)
    session.finish_action(
        "retired", outcome, "Retired {}. Nothing is deleted until you run purge-superseded."
    )


@click.command()
@_ids
@on_stores
def unmark(session: Session, ids: tuple[str, ...]) -> None:
    """Take back the marks on memories, whoever made them, and retirements."""
    memories, unknown = session.memories(ids, read_stores(session.workspace).find)
    session.finish_action(
        "unmarked", decide.unmark(session.workspace, memories).after(unknown), "Unmarked {}."
    )


@click.command()
@click.argument("old")
@click.argument("new", required=False)
@click.option("--undo", is_flag=True, help="Let the pair be found again.")
@on_stores
def dismiss(session: Session, old: str, new: str | None, undo: bool) -> None:
    """Keep both OLD and NEW, and never suggest the pair again.

    NEW defaults to the successor in OLD's mark or finding.
    """
    found = read_stores(session.workspace)
    pairs, unknown = each_found([old], lambda typed: review.find_pair(found, typed, new))
    outcome = decide.dismiss(session.workspace, _noted(session, pairs), undo).after(unknown)
    if undo:
        session.finish_action("undismissed", outcome, "Took back the dismissal of {}.")
    session.finish_action("dismissed", outcome, "Dismissed the finding on {}.")


@click.command()
@_ids
@click.option("--kind", type=click.Choice(FLAG_KINDS), help="Only this flag.")
@click.option("--undo", is_flag=True, help="Let them be flagged again.")
@on_stores
def keep(session: Session, ids: tuple[str, ...], kind: str | None, undo: bool) -> None:
    """Keep flagged memories as they are. Their flags do not come back unless the text changes."""
    found, unknown = each_found(ids, partial(flagged.on_memory, read_stores(session.workspace), kind=kind))
    outcome = keep_flags(session.workspace, chain.from_iterable(found), undo).after(unknown)
    if undo:
        session.finish_action("unkept", outcome, "Took back “keep” for {}.")
    session.finish_action("kept", outcome, "Kept {}.")


@click.command()
@_ids
@on_stores
def protect(session: Session, ids: tuple[str, ...]) -> None:
    """Make memories immune, so that neither a purge nor Mnemon's pruning takes them."""
    memories, unknown = session.memories(ids, read_stores(session.workspace).find)
    session.finish_action(
        "protected", protection.protect(session.workspace, memories).after(unknown), "Protected {}."
    )


@click.command()
@_ids
@on_stores
def unprotect(session: Session, ids: tuple[str, ...]) -> None:
    """Take back a protection, or clear one that has lapsed."""
    memories, unknown = session.memories(ids, partial(review.find_protected, read_stores(session.workspace)))
    outcome = protection.protect(session.workspace, memories, protected=False).after(unknown)
    session.finish_action("unprotected", outcome, "Took back the protection of {}.")
