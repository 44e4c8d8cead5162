"""An inspection of stores that have not changed is the last report again, with today's flags.

It opens no store and loads no detector. Whatever else could change a report must be among its conditions.
"""

from array import array
from bisect import bisect_left
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from webapp import files, stores
from webapp.domain import Store, digest
from webapp.errors import StateError, StoreError
from webapp.governance.workspace import Workspace
from webapp.models.catalog import FAMILIES
from webapp.models.folder import ModelFolder
from webapp.settings import Settings
from webapp.state.baselines import Baselines
from webapp.state.cache import Section, StoreCache
from webapp.state.report import Report, StoreSummary
from webapp.stores.base import Discovery

if TYPE_CHECKING:
    from webapp.governance.arrays import Numbers

_SEAL = "seal"


class Repeat:
    def __init__(self, workspace: Workspace, settings: Settings, found: Discovery) -> None:
        """Made before any store is read, so that a change during the inspection counts as one after it."""
        self._workspace, self._settings = workspace, settings
        self._conditions = _conditions(workspace, settings, found)
        self._cache = StoreCache(workspace.cache_file, "repeat", Section.NUMBERS)
        self._moments: dict[str, bytes] = {}

    def note(self, store: Store, fades_at: "Numbers", last_used: "Numbers") -> None:
        """Sorted, so that counting the faded and the idle on another day is a search. NaN is left out."""
        for name, moments in (("fades", fades_at), ("used", last_used)):
            known = moments[moments == moments]
            known.sort()
            self._moments[f"{name} {store.uid}"] = known.tobytes()

    def remember(self, report: Report) -> None:
        if self._conditions and not report.problems:
            with suppress(StateError):
                self._cache.put({**self._moments, _SEAL: self._seal(report)})
                self._cache.drop_unused()

    def of_last(self, number: int) -> Report | None:
        """Finishes report `number` as a repeat of the one just before it, if that is what it would be."""
        workspace, reports = self._workspace, self._workspace.reports
        last = reports.get(number - 1)
        if not (self._conditions and last) or last.trimmed or self._cache.get(_SEAL) != self._seal(last):
            return None
        reports.add_unchanged(number, [self._today(summary, last) for summary in last.stores])
        report = reports.finish(
            number, workspace.now(), "done", [], last.detector, last.note, last.missing_models
        )
        Baselines(reports.file).confirm(last.id, number, workspace.now())
        with suppress(StateError):
            self._cache.put({_SEAL: self._seal(report)})
        return report

    def _seal(self, report: Report) -> bytes:
        return digest(self._conditions, str(report.id), report.started_at.isoformat()).encode()

    def _today(self, summary: StoreSummary, last: Report) -> StoreSummary:
        def before(name: str, moment: float) -> int:
            return bisect_left(array("d", self._cache.get(f"{name} {summary.uid}") or b""), moment)

        now = self._workspace.now().timestamp()
        return replace(
            summary,
            previous=last.id,
            new=0,
            resolutions={},
            vanished=0,
            vanished_ids=[],
            faded=before("fades", now),
            idle=before("used", now - self._settings.max_age_days * 86_400),
        )


def _conditions(workspace: Workspace, settings: Settings, found: Discovery) -> str:
    """Empty when they cannot be told. A second opinion goes on from one inspection to the next."""
    if settings.opinion_url or found.errors or workspace.journal.unsettled():
        return ""
    try:
        fingerprints = [stores.KINDS[store.kind].reader(store).fingerprint() for store in found.stores]
    except StoreError:
        return ""
    if None in fingerprints:
        return ""
    model_folder, package = ModelFolder.at(settings.model_dir), Path(files.__file__).parent
    models = [
        model_folder.path(model, file)
        for family in FAMILIES
        for model in family.models
        for file in model.files
    ]
    ourselves = sorted(path for pattern in ("*.py", "trained/*") for path in package.rglob(pattern))
    # Every decision is logged, so the log's last line stands for them all.
    known = (settings, found.stores, fingerprints, workspace.log.latest(1))
    return digest(repr(known), *(repr(files.fingerprint(*paths)) for paths in (models, ourselves)))
