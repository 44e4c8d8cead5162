"""Mark, retire, keep, swap and protect, from Review and from a memory's own page."""

from dataclasses import replace

from flask import Blueprint, Response, request, url_for

from webapp.errors import Refused
from webapp.governance.actions import decide
from webapp.governance.actions import protect as protection
from webapp.governance.actions import retire as retirement
from webapp.governance.actions.keep import keep_flags
from webapp.governance.actions.outcome import Outcome
from webapp.governance.queries import flagged, review
from webapp.governance.store_state import Pair, StoredMemory
from webapp.web.dashboard import current_stores, dashboard, workspace
from webapp.web.replies import Undo, notice, outcome_notice, reference, references

blueprint = Blueprint("decisions", __name__)


def _findings() -> list[Pair]:
    return review.pairs_for(current_stores(), request.form.getlist("finding"))


def _flags() -> list[flagged.Flagged]:
    return flagged.by_keys(current_stores(), request.form.getlist("flag"))


def _memories() -> list[StoredMemory]:
    return [current_stores().memory(store, memory_id) for store, memory_id in references("memory", 2)]


def _pairs() -> list[Pair]:
    reason = request.form.get("reason", "")
    return [
        current_stores().pair_as_shown(store, old_id, new_id, texts_digest, reason)
        for store, old_id, new_id, texts_digest in references("pair", 4)
    ]


def _undo(endpoint: str, pairs: list[Pair], outcome: Outcome) -> Undo:
    done = set(outcome.done)
    values = [
        reference(p.state.store.uid, p.old.id, p.new.id, p.texts_digest) for p in pairs if p.old.id in done
    ]
    return Undo(url_for(endpoint), "pair", list(dict.fromkeys(values)))


def _mark(pairs: list[Pair]) -> Response:
    outcome = decide.mark(workspace(), pairs)
    return outcome_notice(
        outcome, "Marked {}. Nothing is deleted until you purge.", _undo(".undo_marks", pairs, outcome)
    )


@blueprint.post("/mark/undo")
def undo_marks() -> Response:
    return outcome_notice(decide.undo_marks(workspace(), _pairs()), "Unmarked {}.")


@blueprint.post("/mark")
def mark() -> Response:
    return _mark(_pairs() or _findings())


@blueprint.post("/swap")
def swap() -> Response:
    return _mark(review.in_favour_of_the_oldest(_findings()))


@blueprint.post("/retire")
def retire() -> Response:
    memories = [current_stores().memory_as_shown(*shown) for shown in references("memory", 3)]
    return _retired(retirement.retire(workspace(), memories), memories)


@blueprint.post("/retire/flagged")
def retire_flagged() -> Response:
    flags = _flags()
    outcome = retirement.retire_flagged(workspace(), flags, ticked_singly="all" not in request.form)
    return _retired(outcome, [each.stored for each in flags])


def _retired(outcome: Outcome, memories: list[StoredMemory]) -> Response:
    pairs = [Pair(each.state, each.memory, each.memory) for each in memories]
    return outcome_notice(
        outcome, "Retired {}. Nothing is deleted until you purge.", _undo(".undo_marks", pairs, outcome)
    )


@blueprint.post("/keep")
def keep() -> Response:
    undo = Undo(url_for(".unkeep"), "flag", request.form.getlist("flag"))
    return outcome_notice(keep_flags(workspace(), _flags()), "Kept {}. The flag will not come back.", undo)


@blueprint.post("/unkeep")
def unkeep() -> Response:
    return outcome_notice(keep_flags(workspace(), _flags(), undo=True), "Took back “keep” for {}.")


@blueprint.post("/unmark")
def unmark() -> Response:
    return outcome_notice(decide.unmark(workspace(), _memories()), "Unmarked {}.")


@blueprint.post("/dismiss")
def dismiss() -> Response:
    pairs = _pairs() or _findings()
    outcome = decide.dismiss(workspace(), pairs)
    return outcome_notice(
        outcome, "Kept {}, and will not bring that up again.", _undo(".undismiss", pairs, outcome)
    )


@blueprint.post("/undismiss")
def undismiss() -> Response:
    pairs = _pairs()
    outcome = decide.dismiss(workspace(), pairs, undo=True)
    if outcome.done and not all(pair.finding for pair in pairs):
        dashboard().inspector.inspect_now()
        outcome.notes.append("An inspection is looking again. What it misses, you can mark from Memories.")
    return outcome_notice(outcome, "Took back “keep both” for {}.", _undo(".dismiss", pairs, outcome))


@blueprint.post("/protect/kept")
def protect_and_keep() -> Response:
    """Settles a card: its old memories are protected, and its findings dismissed."""
    pairs = _findings()
    unprotected = [StoredMemory(p.state, p.old) for p in pairs if p.old.id not in p.state.protected]
    outcome = protection.protect(workspace(), unprotected)
    refused = {refusal.id for refusal in outcome.refused}
    kept = decide.dismiss(workspace(), [pair for pair in pairs if pair.old.id not in refused])
    kept.refused += outcome.refused
    protected = [("memory", reference(pairs[0].state.store.uid, memory_id)) for memory_id in outcome.done]
    undo = replace(_undo(".undo_protect_and_keep", pairs, kept), more=protected)
    return outcome_notice(kept, "Protected and kept {}.", undo)


@blueprint.post("/protect/kept/undo")
def undo_protect_and_keep() -> Response:
    pairs, unprotected = _pairs(), protection.protect(workspace(), _memories(), protected=False)
    outcome = decide.dismiss(workspace(), pairs, undo=True)
    outcome.refused += unprotected.refused
    return outcome_notice(outcome, "Took back “protect and keep” for {}.")


@blueprint.post("/protect")
def protect() -> Response:
    undo = Undo(url_for(".unprotect"), "memory", request.form.getlist("memory"))
    return outcome_notice(protection.protect(workspace(), _memories()), "Protected {}.", undo)


@blueprint.post("/unprotect")
def unprotect() -> Response:
    return outcome_notice(
        protection.protect(workspace(), _memories(), protected=False), "Took back the protection of {}."
    )


@blueprint.post("/unprotect/lapsed")
def clear_lapsed() -> Response:
    shown = references("memory", 2)
    lapsed = [t for t in review.lapsed_protections(current_stores()) if [t.store.uid, t.memory.id] in shown]
    return outcome_notice(
        protection.protect(workspace(), lapsed, protected=False), "Cleared the lapsed protection of {}."
    )


@blueprint.post("/moves/<any(follow, separate):answer>")
def answer_move(answer: str) -> Response:
    shown = references("move", 2)
    asked = [move for move in current_stores().moves if [move.origin, move.store.uid] in shown]
    if not asked:
        raise Refused("That question has already been answered.")
    decide.answer_moves(workspace(), asked, has_moved=answer == "follow")
    label = asked[0].store.label
    if answer == "follow":
        return notice(f"Trash and your decisions have followed {label}.")
    return notice(
        f"{label} is a separate store. It has a copy of your decisions, and Trash stays with the other."
    )
