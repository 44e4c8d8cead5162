"""Governance in the few words that a test needs."""

from webapp.governance.actions import decide, edit, erase, protect, purge, restore
from webapp.governance.actions import retire as retirement
from webapp.governance.all_stores import read_stores
from webapp.governance.inspection import run
from webapp.governance.queries import edit_plan, held_texts, purge_plan, review, trash


def run_inspection(workspace, **options):
    return run.inspect(workspace, run.Options(**options))


def store_state(workspace):
    return read_stores(workspace).states[0]


def mark(workspace, old, new, reason=""):
    return decide.mark(workspace, [review.find_pair(read_stores(workspace), old, new, reason)])


def targets(workspace, *ids):
    return [read_stores(workspace).find(memory_id) for memory_id in ids]


def plan(workspace, *ids):
    return purge_plan.plan(read_stores(workspace), targets(workspace, *ids) or None)


def purge_now(workspace, *ids):
    planned = plan(workspace, *ids)
    outcome = purge.purge(workspace, planned.confirmed)
    outcome.refused += planned.refusals
    return outcome


def restore_ids(workspace, *ids):
    return restore.restore(workspace, [trash.find(workspace, memory_id) for memory_id in ids])


def restore_batch(workspace, batch, **options):
    return restore.restore(workspace, trash.batch(workspace, batch).to_restore, **options)


def reasons(outcome):
    return {refusal.id: refusal.reason for refusal in outcome.refused}


def erase_batch(workspace, batch):
    return erase.erase(workspace, held_texts.of_batch(workspace, trash.batch(workspace, batch))).count


def protect_ids(workspace, *ids, protected=True):
    return protect.protect(workspace, targets(workspace, *ids), protected)


def retire(workspace, *ids):
    return retirement.retire(workspace, targets(workspace, *ids))


def correction(workspace, memory_id, text, merged=None):
    stored, *others = targets(workspace, *filter(None, (memory_id, merged)))
    return edit_plan.unchanged(stored, *(other.memory for other in others)).edited(text)


def correct(workspace, memory_id, text, merged=None):
    return edit.correct(workspace, correction(workspace, memory_id, text, merged))


def lift(workspace, *ids):
    return edit.lift(workspace, targets(workspace, *ids))


def marks(workspace, store):
    """Each as the short names of its two memories."""
    names = {memory_id: name for name, memory_id in store.ids.items()}
    return {names[made.old] + names[made.new] for made in store_state(workspace).marks.values()}
