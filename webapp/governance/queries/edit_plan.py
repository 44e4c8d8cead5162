"""What a correction or a lift would do, for the person to confirm."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from webapp.decay.credentials import MASK, mask, secrets_in
from webapp.domain import Flag, Mark, Memory, StoreView, digest, storable, without_heading
from webapp.errors import Refused
from webapp.governance import rules
from webapp.governance.queries import summaries
from webapp.governance.queries.summaries import Summary
from webapp.governance.store_state import StoredMemory
from webapp.text import headings
from webapp.text.masked import unmasked


@dataclass(frozen=True)
class Correction:
    stored: StoredMemory
    text: str
    merged: Memory | None = None
    """An overlapping memory, which is then marked as superseded by the corrected one."""
    summaries: tuple[Summary, ...] = ()

    @property
    def body(self) -> str:
        return without_heading(self.stored.memory.heading, self.text)

    @property
    def mended(self) -> list[Summary]:
        return [summary for summary in self.summaries if summary.is_changed]

    @property
    def is_requested(self) -> bool:
        """Whether it goes into a message for the agent, since we never write its store."""
        return bool(self.stored.state.kind.why_never_written)

    @property
    def texts(self) -> list[str]:
        """All that a confirmation shows. A secret that one of them labels is masked in the others too."""
        lines = (line for summary in self.summaries for line in (summary.old, summary.new))
        return [self.stored.memory.text, self.text, *lines]

    def masked(self, text: str) -> str:
        return mask(text, known=secrets_in(self.texts))

    def check_as_shown(self, view: StoreView) -> None:
        for shown in filter(None, (self.stored.memory, self.merged)):
            if rules.check_text(view, shown.id, digest(shown.text)).summaries != shown.summaries:
                raise Refused("One of its summaries has changed meanwhile.")

    @property
    def lapsing(self) -> list[Mark]:
        """The marks on it, and those that name it as successor."""
        snapshot, memory_id = self.stored.state.snapshot, self.stored.memory.id
        marks = (mark for own in snapshot.marks.values() for mark in own if memory_id in (mark.old, mark.new))
        return [mark for mark in marks if rules.holds(snapshot, mark)]

    @property
    def cuts_a_secret(self) -> bool:
        memory, state = self.stored.memory, self.stored.state
        if secrets := summaries.secrets_of(memory):
            versions = [(memory.text, self.text), *((each.old, each.new) for each in self.summaries)]
            return any(secret in old and secret not in new for secret in secrets for old, new in versions)
        return any(flag.kind == "secret" and flag.memory.id == memory.id for flag in state.due_flags)

    @property
    def lapses(self) -> list[str]:
        """A sentence on each mark that lapses, other than one that a merge makes again."""
        return [self._lapse(m) for m in self.lapsing if not (self.merged and m.old == self.merged.id)]

    @property
    def notes(self) -> list[str]:
        """What else a confirmation must say."""
        notes = [*self._on_request(), *self._on_summaries(), *self.lapses]
        if self.text != (old := self.stored.memory.text) and mask(self.text) == mask(old):
            notes.append("Only a secret changes, and both are masked here.")
        return [*notes, *self._on_merge(), *filter(None, [self.stored.state.kind.correction_caveat])]

    def _on_request(self) -> Iterator[str]:
        state = self.stored.state
        if self.is_requested:
            yield (
                f"Nothing will be written to {state.store.label}. {state.kind.why_never_written} "
                "So you get a message to paste to your agent, which makes the change itself."
            )
            if self.stored.memory.id in state.protected:
                yield "Your protection does not pass to the new text. Protect that once it is there."

    def _on_summaries(self) -> Iterator[str]:
        memory = self.stored.memory
        left = [summary.name for summary in self.summaries if not summary.is_changed]
        if left and self.text != memory.text:
            names = " and ".join(filter(None, [", ".join(left[:-1]), left[-1]]))
            stay = "stays as it is" if len(left) == 1 else "stay as they are"
            yield f"Its {names} {stay}. The agent sees a summary first, so check what it says."
        cut = [each for each in summaries.secrets_of(memory) if each in memory.text and each not in self.text]
        for summary in self.summaries:
            if any(secret in summary.new for secret in cut):
                yield f"Its {summary.name} still holds the secret that you cut."

    def _on_merge(self) -> Iterator[str]:
        if not self.merged:
            return
        from webapp.detect import proposals  # Slow to import, and most commands never get here.

        other = self.merged.id[:8]
        if self.is_requested:
            yield f"Once your agent has made the change, mark {other} as superseded by the new text."
        else:
            yield f"{other} is then marked as superseded by it. That deletes nothing."
        if loses := proposals.lost_in_merge(self.merged, replace(self.stored.memory, text=self.text)):
            yield f"A purge of {other} would lose: {mask(loses, self.merged.text)}"

    def _lapse(self, mark: Mark) -> str:
        lapses = "lapses once your agent has made the change" if self.is_requested else "lapses"
        if mark.is_retirement:
            return f"Its retirement {lapses}."
        if mark.old == self.stored.memory.id:
            return f"Its mark, as superseded by {mark.new[:8]}, {lapses}."
        return f"The mark on {mark.old[:8]}, which names it as successor, {lapses}."


@dataclass(frozen=True)
class Draft(Correction):
    """What the editor opens on. Its text may be the same as the memory's."""

    sources: tuple[str, ...] = ()
    """The other memories whose words it may hold."""
    flag: Flag | None = None
    """The flag that it answers, if any."""

    @property
    def masked_body(self) -> str:
        return mask(self.body, known=self._secrets)

    @property
    def shown_digest(self) -> str:
        """A digest of what the editor shows besides the typed text, to be checked at the write (rule 6)."""
        texts = [each.text for each in (self.stored.memory, self.merged) if each]
        texts += [line for _, line in self.stored.memory.summaries]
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

    def edited(
        self, typed: str | None, typed_summaries: Mapping[str, str] | None = None, mends: bool = True
    ) -> Correction:
        """Raises Refused if it cannot be written. What is typed may have the draft's secrets masked.

        `typed` is the body, with or without the heading, or None to leave the text. The summaries that are
        not typed follow the text if `mends`.
        """
        memory, state = self.stored.memory, self.stored.state
        text = memory.text if typed is None else self._text_of(typed)
        lines = summaries.planned(memory, text, typed_summaries or {}, mends)
        correction = Correction(self.stored, text, self.merged, lines)
        if text != memory.text:
            state.kind.check_text(state.snapshot, memory, text)
        elif not correction.mended:
            raise Refused(
                "The text is the same as before." + " Just mark the other memory." * bool(self.merged)
            )
        if correction.is_requested and any(secret not in memory.text for secret in secrets_in([text])):
            raise Refused("A message for your agent cannot carry a new secret. Leave it out.")
        return correction

    def _text_of(self, typed: str) -> str:
        memory, state = self.stored.memory, self.stored.state
        tidied = _tidied(typed, like=memory.text)
        typed_body = headings.body_in(tidied, memory, mask(memory.heading, known=self._secrets))
        body = unmasked(typed_body, self.body, self._secrets)
        if body is None:
            raise Refused(
                f"We cannot tell which secret a {MASK} stands for. Type the secret, or leave it out."
            )
        text = headings.with_body(memory, body)
        masked = mask(text)
        if any(secret in masked and secret not in typed for secret in self._secrets):
            raise Refused(
                f"The secret behind {MASK} would no longer be masked. Keep its label, or cut it out."
            )
        if not body:
            raise Refused("The text is empty. To remove the memory, retire it.")
        if "\0" in text:
            raise Refused("The text has a NUL character.")
        text = state.kind.text_as_stored(state.store, memory, text)
        return memory.text if text == _tidied(memory.text, like=memory.text) else text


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
    draft = _with_proposal(unchanged(stored, merged), flag_kind)
    return replace(draft, summaries=summaries.planned(stored.memory, draft.text, {}, mends=True))


def _with_proposal(draft: Draft, flag_kind: str) -> Draft:
    from webapp.detect import proposals  # Slow to import, and most commands never get here.

    state, memory, merged = draft.stored.state, draft.stored.memory, draft.merged
    if merged:
        text = proposals.for_merge(memory, merged, state.findings.get(merged.id))
        return replace(draft, text=text, sources=(merged.text,))
    flags = [flag for flag in state.flags_on(memory.id) if flag_kind in ("", flag.kind)]
    finding = state.findings.get(memory.id)
    is_current = memory.id in state.open_findings or memory.id in state.marks
    if finding and is_current and not (flag_kind or finding.is_disputed):
        return replace(draft, text=proposals.for_finding(finding), sources=(finding.new.text,))
    return replace(draft, text=proposals.for_flag(flags[0]), flag=flags[0]) if flags else draft


def _tidied(text: str, like: str) -> str:
    """Browsers and editors change line ends, and add one at the end."""
    lines = storable(text).lstrip("\ufeff").replace("\r\n", "\n").strip()
    return lines.replace("\n", "\r\n") if "\r\n" in like else lines


def check_lift(stored: StoredMemory) -> None:
    rules.check_lift(stored.state.snapshot, stored.state.protected, stored.memory)


def lift_notes(memories: Sequence[StoredMemory]) -> list[str]:
    return list(dict.fromkeys(stored.state.kind.lift_effect for stored in memories))
