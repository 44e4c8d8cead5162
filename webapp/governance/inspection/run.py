"""An inspection: one read-only pass over the stores, saved as a report (rule 1)."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from webapp.domain import Store
from webapp.errors import Problem, StoreError
from webapp.governance import moves
from webapp.governance.inspection import gone_stores, since_last_report
from webapp.governance.inspection.deep import progress
from webapp.governance.inspection.unchanged import UnchangedShortcut
from webapp.governance.store_state import read_store_state
from webapp.governance.workspace import Workspace
from webapp.models.folder import OnFetch
from webapp.state.cache import Section, StoreCache
from webapp.state.report import Report, StoreSummary

LOCK = "inspection"


@dataclass(frozen=True)
class Progress:
    label: str
    fraction: float


@dataclass(frozen=True)
class Options:
    limit: int | None = None
    detector: str | None = None
    via: str | None = None
    deep: Collection[str] = ()
    """The uids of the stores that the server is to read."""
    reread: bool = False
    is_reading_stopped: Callable[[], bool] = lambda: False
    """Whether the person has stopped the server's reading."""
    on_progress: Callable[[Progress], None] = lambda progress: None
    on_fetch: OnFetch = lambda label, fraction: None


class Crashed(Exception):
    """A bug ended an inspection. Its report has been saved as failed."""

    def __init__(self, report: Report) -> None:
        super().__init__(f"Inspection {report.id} failed unexpectedly.")
        self.report = report


def inspect(workspace: Workspace, options: Options, wait_seconds: float = -1) -> Report:
    """First waits for any other inspection to end. A negative `wait_seconds` is for ever."""
    options.on_progress(Progress("Waiting for another inspection to end", 0))
    with workspace.lock(LOCK, wait_seconds):
        return inspect_under_lock(workspace, options)


def inspect_under_lock(workspace: Workspace, options: Options) -> Report:
    """A run that fails is saved as a report too, but the next one is not compared with it."""
    options.on_progress(Progress("Looking for stores", 0))
    reports = workspace.reports
    number = reports.begin(workspace.now(), options.via or workspace.via, scope_of(workspace))
    try:
        return _inspect_stores(workspace, number, options)
    except Problem as problem:
        return reports.finish(number, workspace.now(), "failed", [str(problem)])
    except Exception as error:
        # Report only the error's type. Its message may quote a memory, and this goes into notifications.
        cause = f"Unexpected error: {type(error).__name__}. Its traceback went to standard error."
        raise Crashed(reports.finish(number, workspace.now(), "failed", [cause])) from error


def _inspect_stores(workspace: Workspace, number: int, options: Options) -> Report:
    moves.follow(workspace)
    settings, found = workspace.settings(), workspace.discover()
    settings = replace(
        settings, limit=options.limit or settings.limit, detector=options.detector or settings.detector
    )
    shortcut = UnchangedShortcut(workspace, settings, found)
    if not options.deep and (copied := shortcut.copy_last_report(number)):
        return copied

    # Importing the detector would double the time of the shortcut, and slow every other command.
    from webapp.governance.inspection import detection, flagging
    from webapp.governance.inspection.deep.server import ServerReader
    from webapp.governance.inspection.second_opinion import SecondOpinions

    def show_step(done: int, stage: str, fraction: float) -> None:
        label = f"{found.stores[done].label}: {stage}"
        options.on_progress(Progress(label, (done + fraction) / len(found.stores)))

    detector = detection.detector_for(settings, options.on_fetch)
    opinions = SecondOpinions(workspace, settings)
    reader = ServerReader(workspace, settings, options.deep, options.reread, options.is_reading_stopped)
    errors, baselines, news = list(found.errors), {}, []
    for done, store in enumerate(found.stores):
        on_step = partial(show_step, done)
        with _honouring_erasures(workspace, store):
            # 1. Read the store, and our purges from it. Both may change while the detector runs.
            on_step("reading", 0)
            try:
                state = read_store_state(workspace, store, settings)
            except StoreError as error:
                workspace.reports.add_store(number, replace(StoreSummary.of(store), error=str(error)))
                continue
            errors += filter(None, [state.snapshot.warning])
            purges = since_last_report.Purges.of(workspace, state)

            # 2. Find flags and outdated memories, and ask another model about the doubtful ones if set up.
            numbers = StoreCache(workspace.cache_file, store.uid, Section.NUMBERS)
            flagged = flagging.find_in_store(state, numbers)
            workspace.flags.replace(store.uid, flagged.flags)
            state = replace(state, detected_flags=flagged.flags)
            state = replace(state, detected=detection.find(workspace, state, detector, numbers, on_step))
            state = opinions.review(state, on_step)
            workspace.findings.replace(store.uid, list(state.detected.values()))

            # 3. If this inspection is deep, have the server read the store. Add what any reader has claimed.
            progress.drop_lapsed_claims(workspace, state)
            reader.read(store, on_step)
            state = replace(state, claims=workspace.claims.current(store.uid, state.snapshot))

            # 4. Compare with the store's last report, and save its part of this one.
            changes = since_last_report.compare(workspace.baselines.get(store.uid), state, purges)
            earlier = workspace.reports.findings(changes.baseline.report or 0, store.uid)
            workspace.reports.add_store(
                number, changes.summary(), changes.listed(earlier), state.listed_flags
            )
            baselines[store.uid] = changes.next_baseline(number)
            news += changes.news(number, baselines[store.uid])
            shortcut.add_store(state, flagged.paths)

    gone = list(gone_stores.find(workspace, settings, found))
    for summary in gone:
        workspace.reports.add_store(number, summary)
    news += gone_stores.news(number, gone)

    status = "failed" if found.errors and not found.stores else "done"
    missing = [family.name for family in detector.missing_models]
    report = workspace.reports.finish(
        number,
        workspace.now(),
        status,
        errors + reader.errors,
        detector.name,
        detector.note,
        missing,
        opinions.note,
        reader.note,
    )
    # Save the baselines after the report. After a crash between the two, the next report lists the same
    # findings as new, which is better than missing them.
    workspace.baselines.advance(baselines, {store.uid: store.gone for store in gone}, news, workspace.now())
    detection.drop_caches_of_gone_stores(workspace, found)
    shortcut.save(report)
    return report


@contextmanager
def _honouring_erasures(workspace: Workspace, store: Store) -> Iterator[None]:
    """If a memory is erased during the block, this deletes what the block has saved about it."""
    events_before = workspace.log.count()
    try:
        yield
    finally:
        erased = [event for event in workspace.log.after(events_before) if event.action == "erase"]
        if ids := {(event.store, event.memory_id) for event in erased if event.store == store.uid}:
            workspace.erasure.erase_findings(ids)


def scope_of(workspace: Workspace) -> str:
    """Empty while the settings are damaged, so that failed runs are still spaced by the schedule."""
    try:
        return workspace.scope()
    except Problem:
        return ""
