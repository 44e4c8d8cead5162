"""Checks what a model says about memories. Nothing is taken on trust, and a claim never marks (rule 6)."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from webapp.decay.credentials import MASK, mask
from webapp.detect import repeats, would_lose, would_lose_besides
from webapp.display import clip, escape, one_line
from webapp.domain import FLAG_KINDS, Memory, Span, Verdict, digest, dismissal_key
from webapp.errors import Refused
from webapp.governance import rules
from webapp.governance.inspection.masking import MaskedStore
from webapp.state.claims import Claim, ClaimKind
from webapp.text.masked import unmasked
from webapp.text.matching import fitting_ids

COMPATIBLE = "compatible"
VERDICTS = (*Verdict, COMPATIBLE)
READER_FLAGS = tuple(kind for kind in FLAG_KINDS if kind != "unloaded")
MOST_AT_ONCE = 200
_LONGEST_REASON, _MOST_ADDED_BY_CORRECTION = 300, 2_000
_SHORTEST_PREFIX = 4
_SECRET_REASON = "It seems to hold a password or key."


class Settled(Refused):
    """A decision stands in the way, so trying again is of no use."""


def allowed_verdict(
    said: Verdict, old: Memory, new: Memory, stale: Span, known_loss: str = ""
) -> tuple[Verdict, str]:
    """The verdict that we give in place of a model's, and what a purge would lose (rule 3)."""
    if said is Verdict.DUPLICATE and repeats(old.text, new.text) and not old.is_of_another_entity(new):
        return said, ""
    if said in (Verdict.DUPLICATE, Verdict.CONFLICT):
        return Verdict.CONFLICT, would_lose(old.text, new.text)
    loses = known_loss or would_lose_besides(old.text, new.text, stale)
    if loses or said is Verdict.PARTIAL:
        return Verdict.PARTIAL, loses or old.text.strip()
    return Verdict.SUPERSEDED if is_ordered(old, new) else Verdict.CONFLICT, ""


def is_ordered(old: Memory, new: Memory) -> bool:
    """Whether the dates show that `new` is the newer."""
    return old.is_older_than(new) and not new.older_words


def choice(item: Mapping[str, Any], name: str, choices: Iterable[str]) -> str:
    if (value := _text(item, name).lower()) not in choices:
        raise Refused(f"{name} must be one of {', '.join(choices)}.")
    return value


def reason_of(item: Mapping[str, Any], secrets: Iterable[str] = ()) -> str:
    return clip(one_line(escape(mask(_text(item, "reason"), known=secrets))), _LONGEST_REASON)


def _text(item: Mapping[str, Any], name: str) -> str:
    value = item.get(name)
    if isinstance(value, int) and not isinstance(value, bool):  # Models drop the quotes around numeric ids.
        value = str(value)
    if not isinstance(value, str) or not value.strip():
        raise Refused(f"{name} is missing, or is not text.")
    return value.strip()


@dataclass(frozen=True)
class RefusedClaim:
    item: Mapping[str, Any]
    reason: str
    is_final: bool

    @property
    def ids(self) -> list[str]:
        """As the reader gave them: the old memory's and the new one's, or that of a flagged memory."""
        names = ("oldId", "newId") if "oldId" in self.item else ("id",)
        return [clip(escape(self.item.get(name, "")), 200) for name in names]


@dataclass
class Checked:
    claims: list[Claim] = field(default_factory=list)
    refused: list[RefusedClaim] = field(default_factory=list)


@dataclass(frozen=True)
class Checker:
    store: MaskedStore
    reader: str
    shown: Collection[str] | None = None
    """The ids that the reader was given, if we know them."""

    def check(self, findings: Iterable[object], flags: Iterable[object]) -> Checked:
        """Each item is accepted or refused by itself."""
        checked = Checked()
        for items, accept in ((findings, partial(self._finding, checked)), (flags, self._flag)):
            for item in items:
                try:
                    if not isinstance(item, dict):
                        raise Refused("Each finding and flag must be a JSON object.")
                    checked.claims.append(accept(item))
                except Refused as refusal:
                    given = item if isinstance(item, dict) else {}
                    checked.refused.append(RefusedClaim(given, str(refusal), isinstance(refusal, Settled)))
        return checked

    def _finding(self, so_far: Checked, item: Mapping[str, Any]) -> Claim:
        old, new = self._memory(item, "oldId"), self._memory(item, "newId")
        said = choice(item, "verdict", VERDICTS)
        self._check_pair(old, new)
        about = (
            old.id,
            new.id,
            digest(old.text, new.text),
            self.reader,
            said,
            reason_of(item, self.store.secrets),
        )
        if said == COMPATIBLE:
            state = self.store.state
            ours, reported = state.detected.get(old.id), (*state.claims, *so_far.claims)
            pairs = {(c.old, c.new) for c in reported if c.kind is ClaimKind.FINDING}
            if not ((old.id, new.id) in pairs or (ours and ours.new.id == new.id)):
                raise Settled("There is no finding on this pair to dispute. Compatible pairs need no report.")
            return Claim(ClaimKind.DISPUTE, *about)
        stale, evidence = self._quotation(item, "stale", old), self._quotation(item, "evidence", new)
        verdict, loses = allowed_verdict(Verdict(said), old, new, stale)
        return Claim(
            ClaimKind.FINDING, *about, self._correction(item, old), verdict, loses, (stale, evidence)
        )

    def _check_pair(self, old: Memory, new: Memory) -> None:
        state = self.store.state
        if old.id == new.id:
            raise Refused("oldId and newId are the same memory. If it has no successor, flag it.")
        if why := rules.why_incomparable(old, new):
            raise Settled(why)
        if dismissal_key(old.text, new.text) in state.dismissed:
            raise Settled("The person chose to keep both of these memories.")
        if mark := state.marks.get(old.id):
            how = "retired" if mark.is_retirement else f"marked as superseded by {mark.new}"
            raise Settled(f"It is already {how}.")
        if (mark := state.marks.get(new.id)) and mark.new == old.id:
            raise Settled("The two memories are already marked the other way round.")

    def _flag(self, item: Mapping[str, Any]) -> Claim:
        memory, kind = self._memory(item, "id"), choice(item, "kind", READER_FLAGS)
        # The reader's own reason could quote a secret that we have failed to recognise.
        reason = _SECRET_REASON if kind == "secret" else reason_of(item, self.store.secrets)
        about = memory.id, memory.id, digest(memory.text, memory.text), self.reader, kind, reason
        return Claim(ClaimKind.FLAG, *about, self._correction(item, memory))

    def _memory(self, item: Mapping[str, Any], name: str) -> Memory:
        typed, live = _text(item, name), self.store.state.snapshot.memories
        fitting = [typed] if typed in live else fitting_ids(typed, live)
        fitting = [each for each in fitting if len(typed) >= min(len(each), _SHORTEST_PREFIX)]
        if len(fitting) != 1 or fitting[0] not in live:
            raise Refused(f"{name} is not the id of a live memory in this store.")
        if self.shown is not None and fitting[0] not in self.shown:
            raise Refused(f"{name} is not the id of a memory that you were given.")
        return live[fitting[0]]

    def _quotation(self, item: Mapping[str, Any], name: str, memory: Memory) -> Span:
        if span := self.store.locate(_text(item, name), memory):
            return span
        raise Refused(f"{name} is not in the text of {memory.id}. Copy whole words exactly, in one piece.")

    def _correction(self, item: Mapping[str, Any], memory: Memory) -> str:
        if item.get("correction") in (None, ""):
            return ""
        typed = _text(item, "correction")
        if len(typed) > len(memory.text) + _MOST_ADDED_BY_CORRECTION:
            raise Refused("correction is much longer than the memory. Mend only the outdated words.")
        # Put the secrets back, or applying the correction would overwrite them with the mask.
        if (proposed := unmasked(escape(typed), memory.text, self.store.secrets)) is None:
            raise Refused(f"correction must keep each {MASK} of the memory with the words before it.")
        return "" if proposed == memory.text.strip() else proposed
