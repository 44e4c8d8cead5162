"""The write of a purge: a group of memories is checked, journalled, checked again and removed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import takewhile

from webapp.decay.credentials import mask
from webapp.domain import Capture, Mark, Store, StoreView, digest, dismissal_key
from webapp.errors import Refused, StoreError
from webapp.governance import rules
from webapp.governance.actions.outcome import Outcome
from webapp.governance.workspace import Workspace
from webapp.outbound.change_requests import Request
from webapp.state.journal import Action, Entry, Removal
from webapp.stores import KINDS
from webapp.stores.base import MOST_AT_ONCE, StoreChanged, Writer

_LOST_BY_FORWARDING = "whatever it shares with its first successor, which was only partly superseded."
_FORWARDED_EARLY = "Its first successor was superseded in turn, and the agent was asked to remove that."


class _CachedView:
    """Reads each memory once. The rules ask many times, partly while we hold the store's lock."""

    def __init__(self, view: StoreView) -> None:
        self.memory, self.marks_on = cache(view.memory), cache(view.marks_on)


class Removals:
    """The part of a purge that is in one store. `shown_digests` has what was confirmed, by id."""

    def __init__(
        self, workspace: Workspace, store: Store, batch: str, shown_digests: Mapping[str, str]
    ) -> None:
        self._workspace, self._store, self._batch, self._shown_digests = (
            workspace,
            store,
            batch,
            shown_digests,
        )

    def run(self, writer: Writer, memory_ids: Sequence[str]) -> Outcome:
        workspace, outcome, view = self._workspace, Outcome(), _CachedView(writer)
        purge_rules, items = self._admitted(view, memory_ids, outcome)
        if not items:
            return outcome
        captures = writer.capture(list(items))
        forwarded = _forwarded(writer, purge_rules, items, captures)
        removals = [
            self._removal(view, items[c.id], c, forwarded[c.id]) for c in self._with_neighbours(captures)
        ]

        def check(locked: StoreView) -> None:
            again = replace(purge_rules, view=_CachedView(locked))
            for memory_id in items:
                self._assess(again, memory_id)

        entries = workspace.journal.begin(self._batch, workspace.now(), workspace.via, removals)
        try:
            writer.purge(captures, [mark for marks in forwarded.values() for mark in marks], check)
        except (StoreChanged, Refused):
            workspace.journal.cancel(entries)
            _withdraw(writer, [mark for marks in forwarded.values() for mark in marks])
            raise
        except StoreError as error:
            entries = self._after_partial_failure(writer, entries, captures, forwarded)
            if not entries:
                raise
            gone = {entry.memory_id for entry in entries}
            outcome.refuse((memory_id for memory_id in items if memory_id not in gone), error)
        workspace.journal.finish_purge(entries)
        outcome.done += [entry.memory_id for entry in entries]
        return outcome

    def request(self, writer: Writer, memory_ids: Sequence[str]) -> Outcome:
        """In place of `run`, for a store that we never write. The marks stay until its agent has acted."""
        workspace, store, outcome = self._workspace, self._store, Outcome()
        snapshot = workspace.read(store)
        purge_rules, items = self._admitted(snapshot, memory_ids, outcome)
        # We will not be there when the memories go, so the marks that name them are forwarded now (rule 5).
        for marks in _forwarded(writer, purge_rules, items, writer.capture(list(items))).values():
            for mark in marks:
                writer.mark(replace(mark, reason=_FORWARDED_EARLY), lambda view: None)
        for item in items.values():
            outcome.requests.append(Request.of(store, item.memory, snapshot.memories.values(), item.texts))
        workspace.log.add(*(workspace.event("ask to remove", store, memory_id) for memory_id in items))
        return outcome

    def _with_neighbours(self, captures: Sequence[Capture]) -> Sequence[Capture]:
        extend, journal = KINDS[self._store.kind].with_purged_neighbours, self._workspace.journal
        if extend is None:
            return captures
        in_trash = [entry for entry in journal.of_store(self._store.uid, Action.PURGE) if entry.in_trash]
        return extend(captures, [journal.saved(entry)[0] for entry in in_trash[-MOST_AT_ONCE:]])

    def _admitted(
        self, view: StoreView, memory_ids: Sequence[str], outcome: Outcome
    ) -> tuple[rules.PurgeRules, dict[str, rules.Purgeable]]:
        """The memories that may go. The others are refused in `outcome`."""
        workspace, uid = self._workspace, self._store.uid
        findings = workspace.findings.current(uid, view, only=memory_ids)
        purge_rules = rules.PurgeRules(view, workspace.decisions.protected(uid), findings)
        items = {}
        for memory_id in memory_ids:
            with outcome.attempt(memory_id):
                items[memory_id] = self._assess(purge_rules, memory_id)
        return purge_rules, items

    def _assess(self, purge_rules: rules.PurgeRules, memory_id: str) -> rules.Purgeable:
        item = purge_rules.assess(memory_id, self._shown_digests)
        if item.shown_digest != self._shown_digests[memory_id]:
            raise Refused("It, its mark or its successor has changed since the confirmation was shown.")
        return item

    def _removal(
        self, view: StoreView, item: rules.Purgeable, capture: Capture, forwarded: Sequence[Mark]
    ) -> Removal:
        kept_pairs = (item.successor, rules.live(view, item.mark.new)) if item.successor else ()
        return Removal(
            store=self._store,
            capture=capture,
            successor=item.successor,
            dismissals={dismissal_key(item.memory.text, later.text): later.id for later in kept_pairs},
            forwarded=[(mark.old, mark.new) for mark in forwarded],
        )

    def _after_partial_failure(
        self,
        writer: Writer,
        entries: Sequence[Entry],
        captures: Sequence[Capture],
        forwarded: Mapping[str, Sequence[Mark]],
    ) -> list[Entry]:
        """Puts back the marks of memories that are still live, and returns the entries of the others."""
        stayed = [capture for capture in captures if writer.memory(capture.id)]
        for capture in stayed:
            _withdraw(writer, forwarded[capture.id])
            for mark in _marks_in(writer, capture):
                if rules.holds(writer, mark) and all(m.new != mark.new for m in writer.marks_on(mark.old)):
                    writer.mark(mark, lambda view: None)
        ids = {capture.id for capture in stayed}
        self._workspace.journal.cancel([entry for entry in entries if entry.memory_id in ids])
        return [entry for entry in entries if entry.memory_id not in ids]


def _marks_in(writer: Writer, capture: Capture) -> Iterator[Mark]:
    return filter(None, map(writer.mark_in, capture.edges))


def _forwarded(
    writer: Writer,
    purge_rules: rules.PurgeRules,
    items: Mapping[str, rules.Purgeable],
    captures: Sequence[Capture],
) -> dict[str, list[Mark]]:
    """Purging B of A -> B -> C leaves A marked, now by C (rule 5). Returns the new marks by B's id."""
    view = purge_rules.view
    found: dict[str, list[Mark]] = {capture.id: [] for capture in captures}
    made = set()
    for capture in captures:
        for mark in _marks_in(writer, capture):
            if mark.old in items or items[capture.id].mark.is_retirement or not rules.holds(view, mark):
                continue
            chain = [capture.id, *takewhile(items.__contains__, rules.successors(view, capture.id))]
            successor = rules.live(view, items[chain[-1]].mark.new)
            taken = {mark.old, *(other.new for other in view.marks_on(mark.old))}
            if successor.id in taken or (mark.old, successor.id) in made:
                continue
            made.add((mark.old, successor.id))
            old = rules.live(view, mark.old)
            is_partial = any(items[passed].loses for passed in chain)
            found[capture.id].append(
                replace(
                    mark,
                    new=successor.id,
                    reason="Its first successor was superseded in turn, and purged.",
                    texts_digest=digest(old.text, successor.text),
                    loses=mask(purge_rules.loses(mark), old.text)
                    or (_LOST_BY_FORWARDING if is_partial else ""),
                )
            )
    return found


def _withdraw(writer: Writer, forwarded: Sequence[Mark]) -> None:
    """Removes the forwarded marks of a purge that failed. Some stores write them in a separate step."""
    for mark in forwarded:
        if any(made.new == mark.new for made in writer.marks_on(mark.old)):
            writer.unmark(mark.old, mark.new)
