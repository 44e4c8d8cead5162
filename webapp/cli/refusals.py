"""Tells the person what was refused: each memory once, with its store and its first words."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from webapp import display
from webapp.cli.terminal import Terminal
from webapp.decay.credentials import mask
from webapp.domain import Refusal
from webapp.governance.store_state import StoredMemory

NOT_CONFIRMED = "Not confirmed. Answer yes on a terminal, or pass --yes."
_FIRST_WORDS = 70


@dataclass(frozen=True)
class Subject:
    """A memory that a command was to change."""

    id: str
    store_name: str
    text: str

    @classmethod
    def of(cls, stored: StoredMemory) -> "Subject":
        return cls(stored.memory.id, stored.store.label, stored.memory.text)


class Refusals:
    def __init__(self, err: Terminal) -> None:
        self._err = err
        self._subjects: dict[str, set[Subject]] = defaultdict(set)
        self._told: set[Refusal] = set()

    def may_concern(self, subjects: Iterable[Subject]) -> None:
        """A refusal has only an id, so a command first says which memories it is about."""
        for subject in subjects:
            self._subjects[subject.id].add(subject)

    def tell_of(self, subject: Subject, reason: str) -> None:
        words = display.clip(display.one_line(mask(subject.text)), _FIRST_WORDS)
        self._err.say(f"Refused {subject.id[:8]} in {subject.store_name}: “{words}”", "red")
        self._err.say(f"  {reason}")
        self._told.add(Refusal(subject.id, reason))

    def tell(self, refusals: Iterable[Refusal]) -> None:
        """Leaves out those that have been told, as a purge does before it asks."""
        untold = [refusal for refusal in refusals if refusal not in self._told]
        for refusal in (each for each in untold if each.reason != NOT_CONFIRMED):
            match list(self._subjects[refusal.id]):
                case [subject]:
                    self.tell_of(subject, refusal.reason)
                case _:  # It names no memory, or two stores have this id.
                    self._err.say(f"Refused {refusal.id}: {refusal.reason}", "red")
        if any(refusal.reason == NOT_CONFIRMED for refusal in untold):
            self._err.say(NOT_CONFIRMED, "red")
