"""Stores that an earlier inspection read, and that are no longer among those found."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from webapp import stores
from webapp.domain import uid_parts
from webapp.governance.workspace import Workspace
from webapp.settings import Settings
from webapp.state.news import NewsItem, Topic
from webapp.state.report import REMOVED, VANISHED, StoreSummary, is_within
from webapp.stores.base import Discovery


def find(workspace: Workspace, settings: Settings, found: Discovery) -> Iterator[StoreSummary]:
    """Each is found once. A store of another data dir is not gone, nor is one behind a closed folder."""
    if workspace.store_key:
        return
    added = {stores.as_store(store).uid for store in settings.added}
    for uid in sorted(workspace.baselines.present() - {store.uid for store in found.stores}):
        kind, name, place = uid_parts(uid)
        if kind not in stores.KINDS:
            continue
        baseline = workspace.baselines.get(uid)
        last = workspace.reports.get(baseline.report or 0)
        is_in_view = str(place) in found.places or bool(last and is_within(last.scope, workspace.scope()))
        if stores.KINDS[kind].is_added and uid not in added:
            how = REMOVED
        elif (is_in_view or uid in added) and (not found.errors or _is_missing(uid)):
            how = VANISHED
        else:
            continue
        # Retention may have taken the last report that knew the store's names.
        unnamed = StoreSummary(uid, f"{kind}:{name}", kind, name, name, str(place))
        known = next((store for store in (last.stores if last else ()) if store.uid == uid), unnamed)
        summary = StoreSummary(uid, known.key, kind, known.name, known.label, known.path, gone=how)
        resolutions = {"gone with the store": len(baseline.open)} if baseline.open else {}
        yield replace(summary, previous=baseline.report, resolutions=resolutions)


def news(report: int, gone: Iterable[StoreSummary]) -> Iterator[NewsItem]:
    """People know what they have removed. That is news only if findings went unreviewed with it."""
    for store in gone:
        if store.gone == VANISHED or store.resolved:
            topic = Topic.STORE_VANISHED if store.gone == VANISHED else Topic.STORE_REMOVED
            yield NewsItem(report, store.uid, store.label, topic, amount=store.resolved)


def _is_missing(uid: str) -> bool:
    kind, name, place = uid_parts(uid)
    for path in stores.KINDS[kind].paths(place, name):
        try:
            path.stat()
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return False
        return False
    return True
