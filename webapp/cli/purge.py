"""`purge-superseded`."""

import click

from webapp import display
from webapp.cli import agent_message
from webapp.cli.refusals import NOT_CONFIRMED, Subject
from webapp.cli.session import Session, on_stores, yes_option
from webapp.domain import Refusal
from webapp.governance.actions import purge
from webapp.governance.all_stores import read_stores
from webapp.governance.queries import purge_plan


@click.command("purge-superseded")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--dry-run", is_flag=True, help="Show what would be purged, and stop.")
@yes_option
@on_stores
def purge_superseded(session: Session, ids: tuple[str, ...], dry_run: bool, yes: bool) -> None:
    """Soft-delete marked and retired memories, after showing them and asking.

    With no ID it takes all that are marked, except those that are only partly superseded. For a store that
    only its own agent may change, it prints a message to paste to that agent.
    """
    found = read_stores(session.workspace)
    named, outcome = session.memories(ids, found.find)
    plan = purge_plan.plan(found, named if ids else None)
    outcome.refused += plan.refusals
    planned = [line.id for line in plan.confirmed]
    asking = bool(planned) and not (dry_run or yes)
    if asking or not session.as_json:
        _show(session, plan)
    _tell_what_stays(session, plan)
    session.refusals.may_concern(Subject(i.memory.id, store.label, i.memory.text) for store, i in plan.items)
    message = "Nothing was purged."
    if dry_run:
        asked = f", and leave {plan.requested:,} for your agent to remove" * bool(plan.requested)
        message = f"A purge would take {display.count(plan.purged, 'memory')}{asked}. Nothing was changed."
    elif asking and not session.confirm(plan.question):
        outcome.refused += [Refusal(i, NOT_CONFIRMED) for i in planned]
    else:
        with session.steps("Purging", len(planned)) as step:
            outcome = purge.purge(session.workspace, plan.confirmed, step).after(outcome)
        if outcome.batch:
            of = f" of {plan.purged:,}" * outcome.is_interrupted
            message = f"Purged {{}}{of}. To undo: mnemon-gc restore --batch {outcome.batch} --keep-marks"
    errors = [] if ids else found.problems
    if outcome.requests and not outcome.done:
        message = agent_message.NOTHING_WRITTEN
    asked_for = agent_message.hand_over(session, outcome)
    session.finish_action(
        "purged", outcome, message, errors, plan.notes, batch=outcome.batch, planned=planned, **asked_for
    )


def _show(session: Session, plan: purge_plan.Plan) -> None:
    for store, item in plan.items:
        file = item.memory.file and f"{item.memory.file}, "
        session.out.pair(
            f"{store.label}, {file}{'marked' if item.successor else 'retired'} by {item.mark.by}",
            (item.memory.id, item.memory.text),
            (item.successor.id, item.successor.text) if item.successor else None,
            *item.also_going,
            item.loses and f"You would lose: {item.loses}",
        )
    for note in plan.notes:
        session.out.say(note, "yellow")


def _tell_what_stays(session: Session, plan: purge_plan.Plan) -> None:
    for stored, reason in plan.refused:
        session.refusals.tell_of(Subject.of(stored), reason)
    if any(stored.state.immunity(stored.memory) for stored, _ in plan.refused):
        session.err.say("For an immune memory, see: mnemon-gc correct, lift or unprotect")
