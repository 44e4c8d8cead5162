"""Hands one store to the detector."""

import time
from collections import defaultdict
from functools import partial

from webapp import detect
from webapp.governance.standing import Standing
from webapp.governance.workspace import Workspace
from webapp.model import Finding, Memory, dismissal
from webapp.state.cache import StoreCache

_SECONDS_BEFORE_EARLY_FINDINGS = 1


def find(
    workspace: Workspace, standing: Standing, detector: detect.Detector, on_step: detect.OnStep
) -> list[Finding]:
    """Each peer's memories are searched apart. A long search saves what it has as it goes."""
    started, store = time.monotonic(), standing.store
    found: list[Finding] = []

    def show_early(so_far: list[Finding]) -> None:
        if time.monotonic() - started >= _SECONDS_BEFORE_EARLY_FINDINGS:
            merged = {**standing.findings, **{finding.old.id: finding for finding in found + so_far}}
            workspace.findings.replace(store.uid, list(merged.values()))

    def step_of(done: int, stage: str, fraction: float) -> None:
        on_step(stage, (done + fraction) / len(by_peer))

    by_peer: dict[str, list[Memory]] = defaultdict(list)
    for memory in standing.snapshot.memories.values():
        by_peer[memory.peer].append(memory)
    cache = StoreCache(workspace.cache_file, store.uid)
    for done, memories in enumerate(by_peer.values()):
        job = detect.Job(
            memories=memories,
            is_dismissed=lambda old, new: dismissal(old.text, new.text) in standing.dismissed,
            on_step=partial(step_of, done),
            on_findings=show_early,
            cache=cache,
        )
        found += detector.find(job)
    if not by_peer:
        cache.drop_all()
    else:
        # Models that are missing may come back, and their vectors are slow to make again.
        cache.drop_unused(only_quotes=bool(detector.lacking))
    return found
