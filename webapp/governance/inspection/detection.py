"""Runs the detector on a store, and looks after its cache."""

import os
import time
from collections import defaultdict
from functools import partial

from webapp import detect, stores
from webapp.detect import summary_loss
from webapp.domain import Finding, Memory, dismissal_key, uid_parts
from webapp.governance.store_state import StoreState
from webapp.governance.workspace import Workspace
from webapp.models.folder import ModelFolder, OnFetch
from webapp.settings import Settings
from webapp.state.cache import Section, StoreCache, drop_stores
from webapp.stores.base import Discovery

_SECONDS_BEFORE_EARLY_FINDINGS = 1


def detector_for(settings: Settings, on_fetch: OnFetch) -> detect.Detector:
    return detect.Detector(settings.detector, ModelFolder.at(settings.model_dir), on_fetch)


def find(
    workspace: Workspace,
    state: StoreState,
    detector: detect.Detector,
    numbers: StoreCache,
    on_step: detect.OnStep,
) -> dict[str, Finding]:
    """Findings by old id. Memories of different people or scopes are never compared."""
    started, uid = time.monotonic(), state.store.uid
    found: dict[str, Finding] = {}

    def save_early(so_far: list[Finding]) -> None:
        """Lets the person start reviewing during a long inspection."""
        if time.monotonic() - started >= _SECONDS_BEFORE_EARLY_FINDINGS:
            merged = {**state.detected, **found, **{finding.old.id: finding for finding in so_far}}
            workspace.findings.replace(uid, list(merged.values()))

    def show_step(done: int, stage: str, fraction: float) -> None:
        on_step(stage, (done + fraction) / len(by_audience))

    by_audience: dict[tuple[str, str], list[Memory]] = defaultdict(list)
    for memory in state.snapshot.memories.values():
        by_audience[memory.audience].append(memory.as_last_written())
    judgements = StoreCache(workspace.cache_file, uid, Section.QUOTES)
    for done, memories in enumerate(by_audience.values()):
        job = detect.Job(
            memories=memories,
            is_dismissed=lambda old, new: dismissal_key(old.text, new.text) in state.dismissed,
            on_step=partial(show_step, done),
            on_findings=save_early,
            cache=numbers,
            judgements=judgements,
        )
        found |= {finding.old.id: summary_loss.counted_in(finding) for finding in detector.find(job)}
    judgements.drop_unused()
    # Missing models may come back, and their vectors are slow to make again.
    if not (detector.missing_models and by_audience):
        numbers.drop_unused()
    return found


def drop_caches_of_gone_stores(workspace: Workspace, found: Discovery) -> None:
    """Stores of other data dirs share the cache. Their entries stay for as long as their dir exists."""
    live = {store.uid for store in found.stores}
    searched = {*found.places, *(str(store.data_dir) for store in found.stores)}

    def is_gone(uid: str) -> bool:
        kind, _, place = uid_parts(uid)
        is_absent = str(place) in searched or not os.path.lexists(place)
        return kind in stores.KINDS and uid not in live and is_absent

    if not (workspace.store_key or found.errors):
        drop_stores(workspace.cache_file, is_gone)
