"""Hands one store to the detector."""

import time
from collections import defaultdict
from functools import partial

from webapp import detect
from webapp.domain import Finding, Memory, dismissal_key
from webapp.governance.store_state import StoreState
from webapp.governance.workspace import Workspace
from webapp.state.cache import Section, StoreCache

_SECONDS_BEFORE_EARLY_FINDINGS = 1


def find(
    workspace: Workspace, state: StoreState, detector: detect.Detector, on_step: detect.OnStep
) -> list[Finding]:
    """Each peer's memories are searched apart. A long search saves what it has as it goes."""
    started, store = time.monotonic(), state.store
    found: list[Finding] = []

    def show_early(so_far: list[Finding]) -> None:
        if time.monotonic() - started >= _SECONDS_BEFORE_EARLY_FINDINGS:
            merged = {**state.findings, **{finding.old.id: finding for finding in found + so_far}}
            workspace.findings.replace(store.uid, list(merged.values()))

    def step_of(done: int, stage: str, fraction: float) -> None:
        on_step(stage, (done + fraction) / len(by_peer))

    by_peer: dict[str, list[Memory]] = defaultdict(list)
    for memory in state.snapshot.memories.values():
        by_peer[memory.peer].append(memory)
    cache, judgements = (StoreCache(workspace.cache_file, store.uid, section) for section in Section)
    for done, memories in enumerate(by_peer.values()):
        job = detect.Job(
            memories=memories,
            is_dismissed=lambda old, new: dismissal_key(old.text, new.text) in state.dismissed,
            on_step=partial(step_of, done),
            on_findings=show_early,
            cache=cache,
            judgements=judgements,
        )
        found += detector.find(job)
    judgements.drop_unused()
    if not detector.missing_models:
        cache.drop_unused()
    return found
