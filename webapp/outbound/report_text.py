"""A report in sentences, the same on its page, in the terminal and in its downloads."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from webapp.display import count, minute, some
from webapp.domain import FLAG_KINDS
from webapp.state.report import REMOVED, Report, StoreSummary
from webapp.stores import KINDS
from webapp.stores.capacity import TEXT_UNITS

FEW_STORES = 10
"""Among more stores than this, those with nothing to review are folded into one line."""


@dataclass(frozen=True)
class Remark:
    store: StoreSummary
    topic: str
    """The field of the summary that it is about."""
    text: str
    ids: list[str]


def headline(report: Report) -> str:
    if not report.has_counts:
        return "No store was read"
    return (
        f"{count(report.new, 'new finding')}, {report.still_open:,} still open, {report.resolved:,} resolved"
    )


def provenance(report: Report) -> str:
    detector = f", with the {report.detector} detector" if report.detector else ""
    ending = "" if report.status == "done" else f" Status: {report.status}."
    return f"Started by the {report.via} on {minute(report.started_at)}{detector}.{ending}"


def caveats(report: Report) -> list[str]:
    undelivered = [f"Not delivered to {delivery.to}. {delivery.error}" for delivery in report.undelivered]
    return [*report.problems, *undelivered, *notes(report)]


def notes(report: Report) -> list[str]:
    """How the detector and the models fared, where that is not already among the problems."""
    said = report.note, report.second_opinion, report.deep_inspection
    return [note for note in said if note and note not in report.errors]


def experts(store: StoreSummary) -> str:
    return ", ".join(f"{size:,} {expert}" for expert, size in store.expert_totals.items() if size)


def tabled(report: Report) -> list[StoreSummary]:
    """The stores that get a row of their own. Of many, those with the most to review come first."""
    if len(report.stores) <= FEW_STORES:
        return report.stores
    busy = (s for s in report.stores if s.error or s.open or s.flagged or s.marked or s.resolved)
    return sorted(busy, key=lambda store: (not store.error, -store.open, -store.flagged))


def folded(report: Report) -> str:
    return nothing_to_review(len(report.stores) - len(tabled(report)))


def nothing_to_review(stores: int) -> str:
    return (
        f"{count(stores, 'store')} with nothing to review {'is' if stores == 1 else 'are'} not listed."
        * bool(stores)
    )


def compared_with(report: Report) -> str:
    earlier = {store.previous for store in (*report.readable, *report.gone) if store.previous}
    first = [store.label for store in report.readable if not store.previous]
    if not earlier:
        return "This is the first report on these stores, so every finding is new." if first else ""
    since = f"Compared with {numbered(earlier)}."
    return f"{since} It is the first on {some(first)}." if first else since


def numbered(reports: Collection[int]) -> str:
    return f"report{'s' * (len(reports) > 1)} {some(list(map(str, sorted(reports))))}"


def with_findings(number: int) -> str:
    return f" with {count(number, 'open finding')}" if number else ""


def resolutions(report: Report) -> str:
    return ", ".join(f"{number:,} {how}" for how, number in report.resolutions.items())


def vanished(number: int) -> str:
    return f"{count(number, 'memory')} vanished without a purge of ours"


def returned(number: int) -> str:
    return f"{count(number, 'purged or corrected memory')} came back"


def orphans(number: int) -> str:
    return f"{count(number, 'purged memory')} lost {'its successor' if number == 1 else 'their successors'}"


def remarks(report: Report) -> Iterator[Remark]:
    """What the counts of findings do not say."""
    yield from (Remark(store, "gone", _gone(store), []) for store in report.gone)
    for store in report.readable:
        kind = KINDS[store.kind]
        if store.is_back:
            text = f"The store is back, and is compared with report {store.previous}, the last that read it."
            yield Remark(store, "is_back", text, [])
        if store.orphans:
            text = f"{orphans(len(store.orphans))}, so the agent now knows neither. Trash can restore it."
            yield Remark(store, "orphans", text, store.orphans)
        if store.returned:
            text = f"{returned(len(store.returned))}. {kind.on_returned}"
            yield Remark(store, "returned", text, store.returned)
        if ids := store.lapsed_protections:
            text = f"{count(len(ids), 'protected memory')} changed or went outside Mnemon GC."
            advice = "Protect any new version, and unprotect the old id to clear this."
            yield Remark(store, "lapsed_protections", f"{text} {advice}", ids)
        if ids := store.prunable_protections:
            text = f"{count(len(ids), 'protected memory')} could still be pruned by {kind.program}."
            yield Remark(store, "prunable_protections", f"{text} Protect again to prevent that.", ids)
        if store.vanished:
            text = kind.on_vanished.format(count(store.vanished, "memory"))
            yield Remark(store, "vanished", text, store.vanished_ids)
        yield from _on_size(store)


def _gone(store: StoreSummary) -> str:
    if store.gone == REMOVED:
        said = f"You removed the store{with_findings(store.resolved)}."
    else:
        said = f"The store vanished{with_findings(store.resolved)}. It was at {store.path}."
    counted = (
        f" {'That finding counts' if store.resolved == 1 else 'Those count'} as resolved while it is gone."
    )
    return said + counted * bool(store.resolved)


def _on_size(store: StoreSummary) -> Iterator[Remark]:
    if full := store.nearly_full:
        yield Remark(store, "nearly_full", _nearly_full(full, KINDS[store.kind].when_full), full["ids"])
    if store.left_off:
        yield Remark(store, "left_off", f"{count(store.left_off, 'finding')} left off by the limit.", [])
    if store.flags_left_off:
        yield Remark(store, "left_off", f"{count(store.flags_left_off, 'flag')} left off by the limit.", [])


def _nearly_full(full: Mapping[str, Any], effect: str) -> str:
    unit = full["unit"]
    how = "over" if full["used"] > full["limit"] else "at" if full["used"] == full["limit"] else "near"
    size = f"It is {how} its cap, with {full['used']:,} of {count(full['limit'], unit)}. {effect}"
    if not full["stale"]:
        return f"{size} Shortening its longest memories would free the most." if full["ids"] else size
    freed = f" {count(full['frees'], unit)}" if unit in TEXT_UNITS else " some room"
    return f"{size} Purging {count(full['stale'], 'marked, suggested or flagged memory')} would free{freed}."


def flag_counts(report: Report) -> str:
    """Empty if there are no flags."""
    totals = sum((Counter(store.flag_counts) for store in report.stores), Counter[str]())
    return ", ".join(f"{totals[kind]:,} {kind}" for kind in FLAG_KINDS if totals[kind])


def secrets(number: int) -> str:
    return f"{count(number, 'memory')} newly flagged as holding a secret"


def unlisted(report: Report, status: str, listed: int) -> str:
    """For the findings of one status that a report counts and does not list."""
    gone = sum(store.resolved for store in report.gone) if status == "resolved" else 0
    cause = "removed to save space" if report.trimmed else "left off by the limit, or erased since"
    causes = ((gone, "the store is gone"), (report.totals[status] - listed - gone, cause))
    return " ".join(f"{count(number, 'finding')} not listed: {why}." for number, why in causes if number)
