"""Safety rules 3 to 5, as pure functions. A plan runs them on a snapshot, and a write again on the store."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass

from webapp.decay.credentials import mask
from webapp.domain import UNDATED, Finding, Mark, Memory, StoreView, Verdict, digest, dismissal_key
from webapp.errors import Refused


def holds(view: StoreView, mark: Mark) -> bool:
    """A mark lapses when either memory is gone or has changed."""
    old, new = view.memory(mark.old), view.memory(mark.new)
    return bool(old and new and old.id != new.id and mark.texts_digest in ("", digest(old.text, new.text)))


def mark_on(view: StoreView, memory_id: str) -> Mark | None:
    """The latest mark that holds."""
    holding = [mark for mark in view.marks_on(memory_id) if holds(view, mark)]
    return max(holding, key=lambda mark: (mark.at or UNDATED, mark.new), default=None)


def successors(view: StoreView, memory_id: str) -> Iterator[str]:
    """The ids met by following marks. On a cycle, the memory itself comes last."""
    seen = set()
    while (mark := mark_on(view, memory_id)) and mark.new not in seen:
        memory_id = mark.new
        seen.add(memory_id)
        yield memory_id


def live(view: StoreView, memory_id: str) -> Memory:
    memory = view.memory(memory_id)
    if memory is None:
        raise Refused("It is no longer in the store.")
    return memory


def immunity(memory: Memory, protected: Container[str]) -> str:
    return "you protected it" if memory.is_protected or memory.id in protected else memory.immunity


def check_mark(view: StoreView, mark: Mark) -> None:
    if mark.old == mark.new:
        raise Refused("A memory cannot supersede itself.")
    if not holds(view, mark):
        raise Refused("One of the two memories has changed or is gone.")
    if live(view, mark.old).peer != live(view, mark.new).peer:
        raise Refused("The two memories belong to different people.")
    if mark.old in successors(view, mark.new):
        raise Refused(
            f"Its successor {mark.new[:8]} is itself marked as superseded by it. Unmark that one first."
        )


def check_agent_mark(view: StoreView, dismissed: Container[str], old: Memory, new: Memory) -> None:
    """An agent may not overrule the person's mark, or their choice to keep both memories."""
    if (earlier := mark_on(view, old.id)) and earlier.is_by_person:
        raise Refused(f"The person has already marked it as superseded by {earlier.new}.")
    if dismissal_key(old.text, new.text) in dismissed:
        raise Refused("The person chose to keep both of these memories.")


@dataclass(frozen=True)
class Purgeable:
    """A marked memory that the rules allow to be purged."""

    memory: Memory
    mark: Mark
    successor: Memory
    """The live memory outside the batch that its marks lead to."""
    loses: str

    @property
    def texts(self) -> tuple[str, str]:
        return self.memory.text, self.successor.text

    @property
    def shown_digest(self) -> str:
        """A digest of all that a confirmation shows about it, which is checked at the write (rule 6)."""
        shown = (self.memory.id, self.memory.text, self.successor.id, self.successor.text)
        return digest(*shown, self.mark.by, self.loses)


@dataclass(frozen=True)
class PurgeRules:
    view: StoreView
    protected: Container[str]
    findings: Mapping[str, Finding]

    def loses(self, mark: Mark) -> str:
        """What a purge would lose. A mark made by hand or by another tool does not record this."""
        finding = self.findings.get(mark.old)
        if mark.loses or (finding and finding.new.id == mark.new and finding.verdict is not Verdict.CONFLICT):
            return mark.loses or self.findings[mark.old].loses
        from webapp.detect import would_lose  # Slow to import, and most commands never get here.

        return would_lose(live(self.view, mark.old).text, live(self.view, mark.new).text)

    def admit(self, memory_id: str, named: bool) -> Mark:
        """Returns the memory's mark, or raises Refused. `named` means that it was chosen singly."""
        memory = live(self.view, memory_id)
        mark = mark_on(self.view, memory_id)
        if mark is None and self.view.marks_on(memory_id):
            raise Refused("Its mark has lapsed: its successor was deleted, or one of the texts has changed.")
        if mark is None:
            raise Refused("It is not marked.")
        if why := immunity(memory, self.protected):
            raise Refused(f"It is immune: {why}.")
        if memory_id in successors(self.view, memory_id):
            raise Refused(
                "Its marks lead back to itself (a cycle or a two-way mark), so no successor would remain. "
                "Unmark the memory that is current."
            )
        if not named and (loses := self.loses(mark)):
            raise Refused(
                "Only part of it is superseded, so it is purged only on its own. "
                f"You would lose: {mask(loses, memory.text, live(self.view, mark.new).text)}"
            )
        return mark

    def assess(self, memory_id: str, batch: Container[str]) -> Purgeable:
        mark = self.admit(memory_id, named=True)
        outside = next((later for later in successors(self.view, memory_id) if later not in batch), None)
        if outside is None:
            raise Refused("No live successor would remain.")
        return Purgeable(live(self.view, memory_id), mark, live(self.view, outside), self.loses(mark))
