"""What `mnemon_gc_purge_superseded` shows the person, and what it tells the agent."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from webapp import display
from webapp.decay.credentials import mask
from webapp.domain import Refusal, digest
from webapp.governance.actions import purge
from webapp.governance.actions.outcome import Outcome
from webapp.governance.all_stores import read_stores
from webapp.governance.queries import purge_plan
from webapp.governance.store_state import StoredMemory
from webapp.governance.workspace import Workspace
from webapp.mcp.quoting import NOTICE, quoted

_NO_SUCCESSOR = "It is retired, and has no successor."
_HAND_OVER = (
    "The memories in `requested` are still there, since only their own agent may change their files. If you "
    "are the agent of a workspace named below, do as its message asks. Otherwise do not touch those files: "
    "give the person the message, word for word, to paste to that agent."
)
_MOST_AT_ONCE = 20
"""A client's dialog is small, and a list that nobody reads is no confirmation."""


@dataclass(frozen=True)
class Proposal:
    workspace: Workspace
    plan: purge_plan.Plan
    refused: list[Refusal]
    left_off: int
    ids: Sequence[str]
    errors: Sequence[str]


def propose(workspace: Workspace, ids: Sequence[str] | None) -> Proposal:
    found, named, unknown = read_stores(workspace), [], Outcome()
    for typed in dict.fromkeys(ids or ()):
        with unknown.attempt(typed):
            named.append(found.find(typed))
    whole = shown = purge_plan.plan(found, named if ids else None, by_person=False)
    if len(whole.items) > _MOST_AT_ONCE:
        first: list[StoredMemory] = [
            found.memory(store.uid, item.memory.id) for store, item in whole.items[:_MOST_AT_ONCE]
        ]
        shown = purge_plan.plan(found, first, by_person=False)
    planned = [item.memory.id for _, item in shown.items] if ids else []
    left_off = len(whole.items) - len(shown.items)
    return Proposal(workspace, shown, unknown.refused + whole.refusals, left_off, planned, found.problems)


def question(proposal: Proposal) -> str:
    plan = proposal.plan
    undo = f" You can undo {'the purge' if plan.requested else 'this'} from Mnemon GC's Trash."
    lines = [plan.question + undo * bool(plan.purged)]
    for store, item in plan.items:
        fate = "For the agent to remove" if plan.is_requested(store) else "Goes"
        lines += [
            "",
            f"{store.key}, marked by {_literal(item.mark.by)}",
            f"{fate}: {_literal(item.memory.text, *item.texts)}",
            f"Stays: {_literal(item.successor.text, *item.texts)}" if item.successor else _NO_SUCCESSOR,
        ]
        lines += [_literal(line, *item.texts) for line in item.also_going]
        lines += [f"You would lose: {_literal(item.loses, *item.texts)}"] if item.loses else []
    lines += ["", *plan.notes]
    if proposal.refused:
        lines.append(f"Refused, and staying: {display.count(len(proposal.refused), 'other memory')}.")
    # The SDK accepts an answer only for an identical question. This digest ties it to the ids too (rule 6).
    lines.append(f"List {digest(*(line.store + line.shown_digest for line in plan.confirmed))[:12]}.")
    return "\n".join(lines)


def _literal(text: str, *sources: str) -> str:
    """Quotes and escapes a text, so that a memory cannot pose as a line of the question."""
    return display.to_json(mask(text, *sources))


def confirmed(proposal: Proposal) -> dict[str, Any]:
    outcome = purge.purge(proposal.workspace, proposal.plan.confirmed)
    undo = f" To undo: mnemon-gc restore --batch {outcome.batch} --keep-marks" if outcome.batch else ""
    purged = f"Purged {display.count(len(outcome.done), 'memory')}.{undo}"
    requests = [_HAND_OVER, *outcome.messages.values()] if outcome.requests else []
    return _reply(proposal, outcome, "\n\n".join([f"The person confirmed. {purged}", *requests]))


def declined(proposal: Proposal) -> dict[str, Any]:
    return _with_directions(
        proposal,
        "The person did not confirm, so nothing was deleted. Do not ask again unless they want you to.",
    )


def unconfirmed(proposal: Proposal) -> dict[str, Any]:
    """The reply when the client cannot ask the person."""
    if not proposal.plan.items:
        return _reply(
            proposal, Outcome(), "Nothing can be purged. Only a marked memory that is not immune can."
        )
    return _with_directions(
        proposal,
        "Nothing was deleted: only the person can confirm a purge, and no confirmation came through this "
        "client. Show them this list.",
    )


def _with_directions(proposal: Proposal, message: str) -> dict[str, Any]:
    workspace = proposal.workspace
    words = ["mnemon-gc", "purge-superseded"]
    words += ["--data-dir", str(workspace.data_dir)] if workspace.data_dir else []
    words += ["--store", workspace.store_key] if workspace.store_key else []
    words += ["--", *proposal.ids] if proposal.ids else []
    command, page = display.command(words), "Review, then Marked, in the dashboard of `mnemon-gc serve`"
    directions = f"They can confirm by running `{command}` in their own terminal, or under {page}."
    reply = _reply(proposal, Outcome(), f"{message} {directions} Do not run it for them.")
    return reply | {"command": command, "page": page}


def _reply(proposal: Proposal, outcome: Outcome, message: str) -> dict[str, Any]:
    refused = proposal.refused + outcome.refused
    return {
        "notice": NOTICE,
        "message": message,
        "batch": outcome.batch,
        "purged": outcome.done,
        "requested": outcome.requested,
        "planned": [
            {
                "store": store.key,
                "id": item.memory.id,
                "text": quoted(item.memory.text, *item.texts),
                "successor": item.successor and item.successor.id,
                "successor_text": item.successor and quoted(item.successor.text, *item.texts),
                "marked_by": quoted(item.mark.by),
                "loses": quoted(item.loses, *item.texts),
            }
            for store, item in proposal.plan.items
        ],
        "left_off": proposal.left_off,
        "refused": [asdict(refusal) for refusal in refused[:_MOST_AT_ONCE]],
        "refused_count": len(refused),
        "notes": proposal.plan.notes,
        "errors": proposal.errors,
    }
