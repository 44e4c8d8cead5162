"""Governance in the few words that a test needs."""

from webapp.governance import decide, erase, inspect, protect, purge, restore, trash
from webapp.governance.standing import survey


def run_inspection(workspace, **options):
    return inspect.inspect(workspace, inspect.Options(**options))


def standing(workspace):
    return survey(workspace).standings[0]


def mark(workspace, old, new, reason=""):
    return decide.mark(workspace, [decide.find_pair(survey(workspace), old, new, reason)])


def targets(workspace, *ids):
    return [survey(workspace).find(memory_id) for memory_id in ids]


def plan(workspace, *ids):
    return purge.plan(survey(workspace), targets(workspace, *ids) or None)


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
    return erase.erase(workspace, erase.of_batch(workspace, trash.batch(workspace, batch))).count


def protect_ids(workspace, *ids, protected=True):
    return protect.protect(workspace, targets(workspace, *ids), protected)
