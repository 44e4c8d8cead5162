"""Safety rules 3 to 5, as pure functions. A plan runs them on a snapshot, and a write again on the store."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass

from webapp.decay.credentials import mask
from webapp.domain import UNDATED, Finding, Mark, Memory, StoreView, Verdict, digest, dismissal_key
from webapp.errors import Refused

MERGED = "You merged it into its successor."
"""The reason of the mark that a merge makes."""


def holds(view: StoreView, mark: Mark) -> bool:
    """A mark lapses when either memory is gone or has changed."""
    old, new = view.memory(mark.old), view.memory(mark.new)
    is_sound = mark.old != mark.new or mark.is_retirement
    return bool(old and new and is_sound and mark.texts_digest in ("", digest(old.text, new.text)))


def mark_on(view: StoreView, memory_id: str) -> Mark | None:
    """Its retirement, or else the latest mark that holds."""
    holding = [mark for mark in view.marks_on(memory_id) if holds(view, mark)]
    return max(holding, key=lambda mark: (mark.is_retirement, mark.at or UNDATED, mark.new), default=None)


def is_retired(view: StoreView, memory_id: str) -> bool:
    mark = mark_on(view, memory_id)
    return mark is not None and mark.is_retirement


def successors(view: StoreView, memory_id: str) -> Iterator[str]:
    """The ids met by following marks. On a cycle, the memory itself comes last."""
    seen = set()
    while (mark := mark_on(view, memory_id)) and not mark.is_retirement and mark.new not in seen:
        memory_id = mark.new
        seen.add(memory_id)
        yield memory_id


def ends_in_retirement(view: StoreView, memory_id: str) -> bool:
    return any(is_retired(view, later) for later in successors(view, memory_id))


def live(view: StoreView, memory_id: str) -> Memory:
    memory = view.memory(memory_id)
    if memory is None:
        raise Refused("It is no longer in the store, or has been rewritten.")
    return memory


def immunity(memory: Memory, protected: Container[str]) -> str:
    return "you protected it" if memory.is_protected or memory.id in protected else memory.immunity


def why_incomparable(one: Memory, other: Memory) -> str:
    if one.peer != other.peer:
        return "The two memories belong to different people."
    if one.scope != other.scope:
        return f"One memory is for {one.scope or 'general use'}, and one for {other.scope or 'general use'}."
    return ""


def warning_on_order(old: Memory, new: Memory) -> str:
    """Such a mark is allowed, since a newer memory can be the wrong one. More often the two were mixed up."""
    if new.as_last_written().is_older_than(old.as_last_written()):
        return f"The successor {new.id[:8]} is older than {old.id[:8]}. Check that it is the one that holds."
    return ""


def check_mark(view: StoreView, mark: Mark) -> None:
    if mark.old == mark.new:
        raise Refused("A memory cannot supersede itself.")
    if not holds(view, mark):
        raise Refused("One of the two memories has changed or is gone.")
    if why := why_incomparable(live(view, mark.old), live(view, mark.new)):
        raise Refused(why)
    if is_retired(view, mark.new):
        raise Refused(f"Its successor {mark.new[:8]} is retired. Retire this one too, or unmark that one.")
    if mark.old in successors(view, mark.new):
        raise Refused(
            f"Its successor {mark.new[:8]} is itself marked as superseded by it. Unmark that one first."
        )


def check_retirement(view: StoreView, mark: Mark) -> None:
    if not holds(view, mark):
        raise Refused("It has changed or is gone.")


def check_text(view: StoreView, memory_id: str, text_digest: str) -> Memory:
    """Returns the memory, unless it is no longer as it was shown."""
    if digest((memory := live(view, memory_id)).text) != text_digest:
        raise Refused("Its text has changed meanwhile.")
    return memory


def check_lift(view: StoreView, protected: Container[str], shown: Memory) -> None:
    memory = check_text(view, shown.id, digest(shown.text))
    if memory.is_protected or memory.id in protected:
        raise Refused("You protected it. Unprotect it first.")
    if not memory.immunity:
        raise Refused("Its store does not make it immune.")


def check_agent_mark(view: StoreView, dismissed: Container[str], old: Memory, new: Memory) -> None:
    """An agent may not overrule the person's mark, or their choice to keep both memories."""
    if (earlier := mark_on(view, old.id)) and earlier.is_by_person:
        how = "retired it" if earlier.is_retirement else f"marked it as superseded by {earlier.new}"
        raise Refused(f"The person has already {how}.")
    if dismissal_key(old.text, new.text) in dismissed:
        raise Refused("The person chose to keep both of these memories.")


@dataclass(frozen=True)
class Purgeable:
    """A marked memory that the rules allow to be purged."""

    memory: Memory
    mark: Mark
    successor: Memory | None
    """The live memory outside the batch that its marks lead to. None if it is retired."""
    loses: str

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(each.text for each in (self.memory, self.successor) if each)

    @property
    def also_going(self) -> list[str]:
        return [f"Its {name} goes too: {text}" for name, text in self.memory.purged_summaries]

    @property
    def shown_digest(self) -> str:
        """A digest of all that a confirmation shows about it, which is checked at the write (rule 6)."""
        ids = (each.id for each in (self.memory, self.successor) if each)
        summaries = (text for _, text in self.memory.purged_summaries)
        return digest(*ids, *self.texts, self.mark.by, self.loses, *summaries)


@dataclass(frozen=True)
class PurgeRules:
    view: StoreView
    protected: Container[str]
    findings: Mapping[str, Finding]

    def loses(self, mark: Mark) -> str:
        """What a purge would lose. A mark made by hand or by another tool does not record this."""
        if mark.is_retirement:
            return ""  # The person has said that none of it is true.
        old, lost = live(self.view, mark.old), self._lost_of_text(mark)
        if lost or not old.purged_summaries:
            return lost
        from webapp.detect import summary_loss  # Slow to import.

        return summary_loss.lost(old, live(self.view, mark.new))

    def _lost_of_text(self, mark: Mark) -> str:
        if mark.is_by_person and mark.reason == MERGED:
            from webapp.detect.proposals import lost_in_merge  # Slow to import.

            return lost_in_merge(live(self.view, mark.old), live(self.view, mark.new))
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
        if ends_in_retirement(self.view, memory_id):
            raise Refused("Its successor is retired, so nothing would take its place. Retire it too.")
        if not named and (loses := self.loses(mark)):
            raise Refused(
                "Only part of it is superseded, so it is purged only on its own. "
                f"You would lose: {mask(loses, memory.text, live(self.view, mark.new).text)}"
            )
        return mark

    def assess(self, memory_id: str, batch: Container[str]) -> Purgeable:
        mark = self.admit(memory_id, named=True)
        if mark.is_retirement:
            return Purgeable(live(self.view, memory_id), mark, None, "")
        outside = next((later for later in successors(self.view, memory_id) if later not in batch), None)
        if outside is None:
            raise Refused("No live successor would remain.")
        return Purgeable(live(self.view, memory_id), mark, live(self.view, outside), self.loses(mark))
