"""A store's distinct texts in order of age, and the choice of one finding for each."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

from webapp.detect import explain
from webapp.detect.job import Job, Judgement
from webapp.domain import Finding, Memory, Verdict, words_of

CONFLICT_SCORE = 0.5
_WRITTEN_TOGETHER = timedelta(minutes=10)
_SPACES_IN_A_LINE = re.compile(r"(?<=\S)[ \t]{2,}")
# Two memories that say "swam today" on different days are two events, and not copies.
_DAY_WORDS, _HAN_DAY_WORDS = "today|yesterday|tonight|this morning|сегодня|вчера", "今天|昨天|今晚"
_TIED_TO_ITS_DAY = re.compile(rf"\b({_DAY_WORDS})\b|{_HAN_DAY_WORDS}")
_MAY_BE_TIED = re.compile(f"{_DAY_WORDS}|{_HAN_DAY_WORDS}")  # Several times as fast, with no word edges.

Position = int
"""A position in `Timeline.memories`."""
Judgements = dict[tuple[Position, Position], Judgement]
"""By (old, new)."""
_Candidates = dict[Position, dict[Position, Judgement]]


def is_tied_to_its_day(text: str) -> bool:
    text = text.lower()
    return bool(_MAY_BE_TIED.search(text) and _TIED_TO_ITS_DAY.search(text))


def _copy_key(memory: Memory) -> str:
    """Equal for copies. Case after the first letter counts, as it does in paths, and so does indentation."""
    lines = map(str.rstrip, memory.text.strip().splitlines())
    text = _SPACES_IN_A_LINE.sub(" ", "\n".join(lines)).rstrip(".。")
    day = f"{memory.created_at:%F}" if memory.created_at and is_tied_to_its_day(text) else ""
    entity = memory.heading if memory.position is not None else ""
    return entity + text[:1].lower() + text[1:] + day


class Timeline:
    def __init__(self, job: Job) -> None:
        self._job = job
        by_age = sorted((m for m in job.memories if m.text.strip()), key=lambda m: m.age)
        keyed = [(_copy_key(memory), memory) for memory in by_age]
        newest = dict(keyed)
        self.memories = [memory for key, memory in keyed if newest[key] is memory]
        """The newest of each set of copies, oldest first. Only these need comparing."""
        self._copies = [(memory, newest[key]) for key, memory in keyed if newest[key] is not memory]
        self._has_exact_dates = all(memory.created_at and not memory.begun_at for memory in self.memories)

    def is_ordered(self, one: Position, other: Position) -> bool:
        first, second = self.memories[one], self.memories[other]
        return first.is_older_than(second) or second.is_older_than(first)

    def written_together(self, one: Position, other: Position) -> bool:
        """Such memories are usually parts of one note, and not versions of each other."""
        first, second = self.memories[one], self.memories[other]
        if first.position is not None and second.position is not None:
            # One call often adds a whole list, such as "Uses Python" and "Uses Rust".
            return first.first_seen == second.first_seen and abs(first.position - second.position) == 1
        earlier, later = first.created_at, second.created_at
        return earlier is not None and later is not None and abs(later - earlier) < _WRITTEN_TOGETHER

    def findings(self, judged: Judgements) -> list[Finding]:
        """A pair whose dates do not say which is newer may be in `judged` both ways round."""
        candidates: _Candidates = defaultdict(dict)
        for (old, new), judgement in sorted(judged.items()):
            if directed := self._directed(old, new, judgement, judged.get((new, old))):
                candidates[old][new] = directed
        chosen: dict[Position, Position] = {}
        later: dict[Position, set[Position]] = {}
        found = []
        for old in sorted(candidates, reverse=True):
            options, memory = candidates[old], self.memories[old]
            dismissed = {new for new in options if self._job.is_dismissed(memory, self.memories[new])}
            # After a person dismissed A -> B, do not bring A up again with a later version of B.
            excluded = _with_later_versions(dismissed, later)
            allowed = [new for new in options if not (new in excluded or self._makes_cycle(old, new, chosen))]
            if allowed or dismissed:
                # A dismissed finding is kept, and not shown, so that it can be reopened at once.
                successor = _next_version(old, allowed or sorted(dismissed), candidates)
                found.append(options[successor].finding(memory, self.memories[successor]))
                later[old] = {successor, *dismissed}
                if allowed:
                    chosen[old] = successor
        copies = [explain.exact_copy(old.text, new.text).finding(old, new) for old, new in self._copies]
        return copies + found[::-1]

    def _directed(
        self, old: Position, new: Position, judgement: Judgement, reverse: Judgement | None
    ) -> Judgement | None:
        if self.memories[old].is_of_another_entity(self.memories[new]):
            return None  # Two people may each live somewhere. Words alone cannot show that they are one.
        if self.is_ordered(old, new):
            return judgement if _is_really_newer(self.memories[new], judgement) else _as_conflict(judgement)
        settled_in_reverse = reverse is not None and reverse.says_direction
        if judgement.says_direction and not settled_in_reverse:
            return judgement
        if (settled_in_reverse and not judgement.says_direction) or (reverse and old > new):
            return None
        return _as_conflict(judgement)

    def _makes_cycle(self, old: Position, new: Position, chosen: Mapping[Position, Position]) -> bool:
        # If all memories are dated, only equal dates can make a cycle. This saves walking long chains.
        return not (self._has_exact_dates and self.is_ordered(old, new)) and old in _successors(new, chosen)


def _next_version(old: Position, allowed: Sequence[Position], candidates: _Candidates) -> Position:
    """The successor with the best score, or an earlier version that this one replaces in turn."""
    options = candidates[old]
    claims = [new for new in allowed if options[new].verdict is not Verdict.CONFLICT]
    best = max(claims or allowed, key=lambda new: (round(options[new].score, 2), -new))
    return min((new for new in claims if new < best and best in candidates.get(new, ())), default=best)


def _with_later_versions(start: set[Position], later: Mapping[Position, set[Position]]) -> set[Position]:
    reached, waiting = set(start), list(start)
    while waiting:
        unseen = later.get(waiting.pop(), set()) - reached
        reached |= unseen
        waiting += unseen
    return reached


def _is_really_newer(new: Memory, judgement: Judgement) -> bool:
    """An edit gives the whole memory a new date, though the words that differ may be older than that."""
    differing = " ".join(new.text[start:end] for start, end in judgement.new_spans)
    return not new.older_words or new.older_words.isdisjoint(words_of(differing))


def _as_conflict(judgement: Judgement) -> Judgement:
    if judgement.verdict is Verdict.DUPLICATE:
        return judgement
    return replace(
        judgement,
        verdict=Verdict.CONFLICT,
        score=min(judgement.score, CONFLICT_SCORE),
        reason=f"{judgement.reason} (their dates do not say which is newer)",
    )


def _successors(position: Position, chosen: Mapping[Position, Position]) -> Iterator[Position]:
    while position in chosen:
        position = chosen[position]
        yield position
