"""What a correction or a lift would do, for the person to confirm."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from webapp.decay.credentials import MASK, mask, secrets_in
from webapp.domain import Mark, Memory, digest, storable, without_heading
from webapp.errors import Refused
from webapp.governance import rules
from webapp.governance.store_state import StoredMemory
from webapp.text.masked import unmasked


@dataclass(frozen=True)
class Correction:
    stored: StoredMemory
    text: str
    merged: Memory | None = None
    """An overlapping memory, which is then marked as superseded by the corrected one."""

    @property
    def lapsing(self) -> list[Mark]:
        """The marks on it, and those that name it as successor."""
        snapshot, memory_id = self.stored.state.snapshot, self.stored.memory.id
        marks = (mark for own in snapshot.marks.values() for mark in own if memory_id in (mark.old, mark.new))
        return [mark for mark in marks if rules.holds(snapshot, mark)]

    @property
    def cuts_a_secret(self) -> bool:
        memory, state = self.stored.memory, self.stored.state
        if secrets := secrets_in([memory.text]):
            return any(secret not in self.text for secret in secrets)
        return any(flag.kind == "secret" and flag.memory.id == memory.id for flag in state.due_flags)

    @property
    def lapses(self) -> list[str]:
        """A sentence on each mark that lapses, other than one that a merge makes again."""
        return [self._lapse(m) for m in self.lapsing if not (self.merged and m.old == self.merged.id)]

    @property
    def notes(self) -> list[str]:
        """What else a confirmation must say."""
        notes = self.lapses
        if self.text != (old := self.stored.memory.text) and mask(self.text) == mask(old):
            notes.append("Only a secret changes, and both are masked here.")
        if self.merged:
            from webapp.detect import would_lose  # Slow to import, and most commands never get here.

            notes.append(f"{self.merged.id[:8]} is then marked as superseded by it. That deletes nothing.")
            if loses := would_lose(self.merged.text, self.text):
                notes.append(f"A purge of {self.merged.id[:8]} would lose: {mask(loses, self.merged.text)}")
        return [*notes, *filter(None, [self.stored.state.kind.correction_caveat])]

    def _lapse(self, mark: Mark) -> str:
        if mark.is_retirement:
            return "Its retirement lapses."
        if mark.old == self.stored.memory.id:
            return f"Its mark, as superseded by {mark.new[:8]}, lapses."
        return f"The mark on {mark.old[:8]}, which names it as successor, lapses."


@dataclass(frozen=True)
class Draft(Correction):
    """What the editor opens on. Its text may be the same as the memory's."""

    sources: tuple[str, ...] = ()
    """The other memories whose words it may hold."""

    @property
    def masked_text(self) -> str:
        return mask(self.text, known=self._secrets)

    @property
    def shown_digest(self) -> str:
        """A digest of what the editor shows besides the typed text, to be checked at the write (rule 6)."""
        texts = (each.text for each in (self.stored.memory, self.merged) if each)
        marks = sorted(f"{mark.old} {mark.new}" for mark in self.lapsing)
        return digest(*texts, *marks, *sorted(secret for secret in self._secrets if secret in self.text))

    @property
    def _secrets(self) -> set[str]:
        return secrets_in([self.stored.memory.text, self.text, *self.sources])

    def as_shown(self, shown_digest: str) -> "Draft":
        if shown_digest != self.shown_digest:
            raise Refused(
                "The memory or its marks have changed since the editor opened. "
                "Copy your text, and open it again."
            )
        return self

    def edited(self, typed: str) -> Correction:
        """Raises Refused if the text cannot be written. `typed` may have the draft's secrets masked."""
        memory, state = self.stored.memory, self.stored.state
        text = unmasked(_tidied(typed, like=memory.text), self.text, self._secrets)
        if text is None:
            raise Refused(
                f"We cannot tell which secret a {MASK} stands for. Type the secret, or leave it out."
            )
        masked = mask(text)
        if any(secret in masked and secret not in typed for secret in self._secrets):
            raise Refused(
                f"The secret behind {MASK} would no longer be masked. Keep its label, or cut it out."
            )
        if not without_heading(memory.heading, text):
            raise Refused("The text is empty. To remove the memory, retire it.")
        if "\0" in text:
            raise Refused("The text has a NUL character.")
        text = state.kind.text_as_stored(state.store, memory, text)
        if text in (memory.text, _tidied(memory.text, like=memory.text)):
            raise Refused(
                "The text is the same as before." + " Just mark the other memory." * bool(self.merged)
            )
        state.kind.check_text(state.snapshot, memory, text)
        return Correction(self.stored, text, self.merged)


def unchanged(stored: StoredMemory, merged: Memory | None = None) -> Draft:
    """The draft against which a text is read that was typed without our editor."""
    if merged and merged.id == stored.memory.id:
        raise Refused("A memory cannot be merged with itself.")
    if merged and (why := rules.why_incomparable(stored.memory, merged)):
        raise Refused(why)
    if merged and (mark := stored.state.marks.get(merged.id)) and mark.new != stored.memory.id:
        raise Refused(f"{merged.id[:8]} is already marked. Unmark it first.")
    return Draft(stored, "\n".join(each.text for each in (stored.memory, merged) if each), merged)


def proposed(stored: StoredMemory, merged: Memory | None = None, flag_kind: str = "") -> Draft:
    """Our proposal for the merge, for the flag of this kind, or else for what is most urgent about it."""
    from webapp.detect import proposals  # Slow to import, and most commands never get here.

    state, memory, draft = stored.state, stored.memory, unchanged(stored, merged)
    if merged:
        text = proposals.for_merge(memory, merged, state.findings.get(merged.id))
        return replace(draft, text=text, sources=(merged.text,))
    flags = [flag for flag in state.flags_on(memory.id) if flag_kind in ("", flag.kind)]
    finding = state.findings.get(memory.id)
    is_current = memory.id in state.open_findings or memory.id in state.marks
    if finding and is_current and not (flag_kind or finding.is_disputed):
        return replace(draft, text=proposals.for_finding(finding), sources=(finding.new.text,))
    return replace(draft, text=proposals.for_flag(flags[0])) if flags else draft


def _tidied(text: str, like: str) -> str:
    """Browsers and editors change line ends, and add one at the end."""
    lines = storable(text).lstrip("\ufeff").replace("\r\n", "\n").strip()
    return lines.replace("\n", "\r\n") if "\r\n" in like else lines


def check_lift(stored: StoredMemory) -> None:
    rules.check_lift(stored.state.snapshot, stored.state.protected, stored.memory)


def lift_notes(memories: Sequence[StoredMemory]) -> list[str]:
    return list(dict.fromkeys(stored.state.kind.lift_effect for stored in memories))
