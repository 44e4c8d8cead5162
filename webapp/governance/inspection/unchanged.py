"""A shortcut for when nothing has changed: the last report is copied, and no store is opened.

At 10,000 memories this is four times as fast as reading them again. Anything that could change a report
must be part of `_inputs_digest`, be checked in `_flags_hold`, or be counted afresh in `_recounted`.
"""

import json
import math
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from webapp import files, stores
from webapp.domain import digest
from webapp.errors import StateError, StoreError
from webapp.governance.arrays import count
from webapp.governance.store_state import StoreState
from webapp.governance.workspace import Workspace
from webapp.models.catalog import FAMILIES
from webapp.models.folder import ModelFolder
from webapp.settings import Settings
from webapp.state.cache import Section, StoreCache
from webapp.state.report import Report, StoreSummary
from webapp.stores.base import Discovery

_LAST_REPORT, _FLAGS_DEPEND_ON = "last report", "flags depend on"


class UnchangedShortcut:
    def __init__(self, workspace: Workspace, settings: Settings, found: Discovery) -> None:
        """Create this before reading any store, or a change made meanwhile would go unnoticed."""
        self._workspace, self._settings = workspace, settings
        self._inputs_digest = _inputs_digest(workspace, settings, found)
        self._cache = StoreCache(workspace.cache_file, "repeat", Section.NUMBERS)
        self._quotes = StoreCache(workspace.cache_file, "repeat", Section.QUOTES)
        self._moments: dict[str, bytes] = {}
        self._next_flag_at = math.inf
        self._paths: dict[str, bool] = {}

    def add_store(self, state: StoreState, paths: Mapping[str, bool]) -> None:
        """Keeps when each memory fades and was last used, from which later days' counts can be made."""
        fades_at = state.arrays.decay.crossing(self._settings.threshold)
        self._moments[f"fades {state.store.uid}"] = fades_at.tobytes()
        self._moments[f"used {state.store.uid}"] = state.arrays.last_used.tobytes()
        self._next_flag_at = min(self._next_flag_at, state.next_flag_at)
        self._paths |= paths

    def save(self, report: Report) -> None:
        if self._inputs_digest and not report.problems:
            with suppress(StateError):
                self._quotes.put({_FLAGS_DEPEND_ON: json.dumps([self._next_flag_at, self._paths]).encode()})
                self._cache.put({**self._moments, _LAST_REPORT: self._signature(report)})
                self._cache.drop_unused()

    def copy_last_report(self, number: int) -> Report | None:
        """Finishes report `number` as a copy of the one before it. None if anything has changed."""
        workspace, reports = self._workspace, self._workspace.reports
        last = reports.get(number - 1)
        if (
            not (self._inputs_digest and last)
            or last.trimmed
            or self._cache.get(_LAST_REPORT) != self._signature(last)
            or not self._flags_hold()
        ):
            return None
        reports.add_unchanged(number, [self._recounted(summary, last) for summary in last.stores])
        report = reports.finish(
            number, workspace.now(), "done", [], last.detector, last.note, last.missing_models
        )
        workspace.baselines.confirm(last.id, number, workspace.now())
        with suppress(StateError):
            self._cache.put({_LAST_REPORT: self._signature(report)})
        return report

    def _flags_hold(self) -> bool:
        """Whether no flag has come due, and no file that a memory names has come or gone."""
        next_flag_at, paths = json.loads(self._quotes.get(_FLAGS_DEPEND_ON) or "[0, {}]")
        is_early = self._workspace.now().timestamp() <= next_flag_at
        return is_early and all(os.path.lexists(path) == existed for path, existed in paths.items())

    def _signature(self, report: Report) -> bytes:
        return digest(self._inputs_digest, str(report.id), report.started_at.isoformat()).encode()

    def _recounted(self, summary: StoreSummary, last: Report) -> StoreSummary:
        def before(name: str, moment: float) -> int:
            return count(np.frombuffer(self._cache.get(f"{name} {summary.uid}") or b"") < moment)

        now = self._workspace.now().timestamp()
        return replace(
            summary,
            previous=last.id,
            new=0,
            resolutions={},
            vanished=0,
            vanished_ids=[],
            is_back=False,
            faded=before("fades", now),
            idle=before("used", now - self._settings.max_age_days * 86_400),
        )


def _inputs_digest(workspace: Workspace, settings: Settings, found: Discovery) -> str:
    """Empty if the shortcut cannot be trusted, as when second opinions may still be outstanding."""
    if settings.opinion_url or found.errors or workspace.journal.unsettled():
        return ""
    try:
        fingerprints = [stores.KINDS[store.kind].reader(store).fingerprint() for store in found.stores]
    except StoreError:
        return ""
    if None in fingerprints:
        return ""
    model_folder = ModelFolder.at(settings.model_dir)
    models = [
        model_folder.path(model, file)
        for family in FAMILIES
        for model in family.models
        for file in model.files
    ]
    # Every decision is logged, so the log's last event changes whenever a decision does.
    known = (settings, found.stores, fingerprints, workspace.log.latest(1), workspace.claims.version())
    return digest(repr(known), repr(files.fingerprint(*models)), repr(files.own_code_fingerprint()))
