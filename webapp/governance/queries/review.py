"""What waits for the person: open findings as cards, marked and kept pairs, and lapsed protections."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from webapp.domain import UNDATED, Finding, Mark, Memory, Verdict, digest, dismissal_key
from webapp.errors import Refused
from webapp.governance import rules
from webapp.governance.all_stores import AllStores
from webapp.governance.store_state import Pair, StoredMemory, StoreState
from webapp.governance.workspace import Workspace
from webapp.outbound.report_text import FEW_STORES
from webapp.text.matching import fitting_ids


def finding_key(state: StoreState, finding: Finding) -> str:
    """Identifies a finding and both texts, so that a click on an outdated page matches nothing."""
    return digest(state.store.uid, finding.old.id, finding.new.id, finding.texts_digest)


@dataclass(frozen=True)
class Card:
    """One finding, or a chain or set of copies that ends in one memory."""

    state: StoreState
    findings: Sequence[Finding]
    """The finding whose new memory is the one that stays comes last."""

    @property
    def key(self) -> str:
        return digest(*(finding_key(self.state, finding) for finding in self.findings))

    @property
    def is_copies(self) -> bool:
        return len({text for f in self.findings for text in (f.old.text, f.new.text)}) == 1

    @property
    def score(self) -> float:
        return min(finding.score for finding in self.findings)


def cards(all_stores: AllStores) -> list[Card]:
    """Conflicts and then disputes last, faded first, changes before copies, then by score and age."""
    found = [Card(state, group) for state in all_stores.states for group in _groups(state.listed_findings)]

    def order(card: Card) -> tuple[bool, bool, bool, bool, float, datetime]:
        last = card.findings[-1]
        is_conflict, is_copy = last.verdict is Verdict.CONFLICT, last.verdict is Verdict.DUPLICATE
        score, created = round(min(card.score, 0.99), 2), last.old.created_at or UNDATED
        return last.is_disputed, is_conflict, not card.state.is_faded(last.old), is_copy, -score, created

    return sorted(found, key=order)


def _groups(findings: Sequence[Finding]) -> Iterator[list[Finding]]:
    """Partial findings and conflicts stay alone: each needs its own look.

    A memory may replace several that are unrelated, so a chain ends where different texts lead to one memory.
    """
    leading_to: dict[str, dict[str, list[Finding]]] = defaultdict(lambda: defaultdict(list))
    for finding in findings:
        if finding.verdict.suggested:
            leading_to[finding.new.id][finding.old.text].append(finding)
        else:
            yield [finding]
    superseded = {finding.old.id for finding in findings if finding.verdict.suggested}
    links = {new: copies for new, texts in leading_to.items() if len(texts) == 1 for copies in texts.values()}
    for new, texts in leading_to.items():
        for group in map(list, () if new in superseded and new in links else texts.values()):
            for finding in group:  # The list grows during the loop, which walks the whole chain.
                group += links.get(finding.old.id, [])
            yield group[::-1]


def find_pair(all_stores: AllStores, old_id: str, new_id: str | None, reason: str = "") -> Pair:
    """With no `new_id`, the pair is the memory's mark or finding."""
    with_both = [
        s.store for s in all_stores.states if new_id and all(map(s.snapshot.memory, (old_id, new_id)))
    ]
    old = all_stores.find(old_id, with_both[0] if len(with_both) == 1 else None)
    if new_id is not None:
        return Pair(old.state, old.memory, all_stores.find(new_id, old.store).memory, reason)
    if (mark := old.state.marks.get(old.memory.id)) and not mark.is_retirement:
        return Pair(old.state, old.memory, old.state.snapshot.memories[mark.new])
    if finding := old.state.findings.get(old.memory.id):
        return Pair.of(old.state, finding)
    raise Refused("It has no finding or mark. Name the other memory too.")


def suggested(all_stores: AllStores) -> list[Pair]:
    return [Pair.of(s, f) for s in all_stores.states for f in s.open_findings.values() if f.verdict.suggested]


def pairs_for(all_stores: AllStores, keys: Collection[str]) -> list[Pair]:
    """The findings behind keys of cards or of single findings."""
    if not keys:
        raise Refused("Nothing is selected.")
    known: dict[str, list[Pair]] = {}
    for card in cards(all_stores):
        known[card.key] = [Pair.of(card.state, finding) for finding in card.findings]
        known |= {finding_key(card.state, f): [Pair.of(card.state, f)] for f in card.findings}
    if not known.keys() >= set(keys):
        raise Refused("A finding has changed or was already decided, so nothing was done. Look again.")
    return [pair for key in dict.fromkeys(keys) for pair in known[key]]


def in_favour_of_the_oldest(pairs: Sequence[Pair]) -> list[Pair]:
    """A card's pairs the other way round: each of its other memories is superseded by the first."""
    oldest = pairs[0]
    others = {memory.id: memory for pair in pairs for memory in (pair.old, pair.new) if memory != oldest.old}
    return [replace(oldest, new=memory).swapped() for memory in others.values()]


@dataclass(frozen=True)
class Marked:
    state: StoreState
    mark: Mark

    @property
    def stored(self) -> StoredMemory:
        return StoredMemory(self.state, self.state.snapshot.memories[self.mark.old])

    @property
    def successor(self) -> Memory:
        return self.state.snapshot.memories[self.mark.new]

    @property
    def waits_for_retirement(self) -> bool:
        return rules.ends_in_retirement(self.state.snapshot, self.mark.old)

    @cached_property
    def loses(self) -> str:
        return self.state.purge_rules.loses(self.mark)

    @cached_property
    def refusal(self) -> str:
        """Why a purge would refuse it even when named."""
        try:
            self.state.purge_rules.admit(self.mark.old, named=True)
        except Refused as refused:
            return str(refused)
        return ""


def marked(all_stores: AllStores) -> list[Marked]:
    """Newest mark first."""
    found = [Marked(state, mark) for state in all_stores.states for mark in state.marks.values()]
    return sorted(found, key=lambda row: -row.mark.at.timestamp() if row.mark.at else 0)


def kept(workspace: Workspace, all_stores: AllStores) -> list[Pair]:
    """Dismissed pairs whose two memories are still there, and that have not been marked since."""
    pairs = []
    for state in all_stores.states:
        for old_id, new_id in workspace.decisions.dismissed_pairs(state.store.uid):
            old, new = state.snapshot.memory(old_id), state.snapshot.memory(new_id)
            if old_id in state.marks:
                continue
            if old and new and dismissal_key(old.text, new.text) in state.dismissed:
                pairs.append(Pair(state, old, new))
    return pairs


def lapsed_protections(all_stores: AllStores) -> list[StoredMemory]:
    """Protections that have lapsed. Unprotecting one acknowledges that."""
    return [
        StoredMemory(s, Memory(memory_id, ""))
        for s in all_stores.states
        for memory_id in s.lapsed_protections
    ]


def find_protected(all_stores: AllStores, typed: str) -> StoredMemory:
    """A live memory, or one whose protection has lapsed."""
    fitting = [one for one in lapsed_protections(all_stores) if fitting_ids(typed, [one.memory.id])]
    return fitting[0] if len(fitting) == 1 else all_stores.find(typed)


def stores_to_review(all_stores: AllStores) -> list[StoreState]:
    """All of a few stores. Of many, those that need the person, with the most findings and flags first."""
    if len(all_stores.states) <= FEW_STORES:
        return list(all_stores.states)
    waiting = [
        state
        for state in all_stores.states
        if state.open_findings
        or state.flags
        or state.marks
        or (state.snapshot.capacity and state.snapshot.capacity.is_nearly_full)
    ]
    return sorted(waiting, key=lambda state: -len(state.open_findings) - len(state.flags))
