"""A store's distinct texts in order of age, and the choice of one finding for each."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import timedelta

from webapp.detect import explain
from webapp.detect.job import Job, Judgement
from webapp.domain import Finding, Memory, Verdict, words_of

CONFLICT_SCORE = 0.5
_SITTING = timedelta(minutes=10)
_SPACES_IN_A_LINE = re.compile(r"(?<=\S)[ \t]{2,}")
# The same words on another day tell of another happening.
_DAY_WORDS, _HAN_DAY_WORDS = "today|yesterday|tonight|this morning|сегодня|вчера", "今天|昨天|今晚"
_TIED_TO_ITS_DAY = re.compile(rf"\b({_DAY_WORDS})\b|{_HAN_DAY_WORDS}")
_MAY_BE_TIED = re.compile(f"{_DAY_WORDS}|{_HAN_DAY_WORDS}")  # Several times as fast, with no word edges.

Place = int
"""A position in `Timeline.memories`."""
Judged = dict[tuple[Place, Place], Judgement]


def is_tied_to_its_day(text: str) -> bool:
    text = text.lower()
    return bool(_MAY_BE_TIED.search(text) and _TIED_TO_ITS_DAY.search(text))


def _wording(memory: Memory) -> str:
    """Equal for copies. Case inside a text counts, as it does in paths, and so does indentation."""
    text = _SPACES_IN_A_LINE.sub(" ", "\n".join(map(str.rstrip, memory.text.strip().splitlines()))).rstrip(
        ".。"
    )
    day = f"{memory.created_at:%F}" if memory.created_at and is_tied_to_its_day(text) else ""
    return text[:1].lower() + text[1:] + day


class Timeline:
    def __init__(self, job: Job) -> None:
        self._job = job
        by_age = sorted((m for m in job.memories if m.text.strip()), key=lambda m: m.age)
        wordings = [_wording(memory) for memory in by_age]
        newest = dict(zip(wordings, by_age, strict=True))
        self.memories = [m for m, wording in zip(by_age, wordings, strict=True) if newest[wording] is m]
        """The newest of each set of copies. Only these need comparing."""
        self._copies = [
            (m, newest[wording])
            for m, wording in zip(by_age, wordings, strict=True)
            if newest[wording] is not m
        ]

    def is_ordered(self, one: Place, other: Place) -> bool:
        first, second = self.memories[one], self.memories[other]
        return first.is_older_than(second) or second.is_older_than(first)

    def in_one_sitting(self, one: Place, other: Place) -> bool:
        """Entries that were written together are siblings, unless their words say otherwise."""
        first, second = self.memories[one].created_at, self.memories[other].created_at
        return first is not None and second is not None and abs(second - first) < _SITTING

    def findings(self, judged: Mapping[tuple[Place, Place], Judgement]) -> list[Finding]:
        """`judged` is by (old, new). A pair that dates do not order may be there both ways."""
        candidates: dict[Place, dict[Place, Judgement]] = defaultdict(dict)
        for (old, new), judgement in sorted(judged.items()):
            if directed := self._directed(old, new, judgement, judged.get((new, old))):
                candidates[old][new] = directed
        chosen: dict[Place, Place] = {}
        found = []
        for old in sorted(candidates, reverse=True):
            successor = self._next_version(old, candidates, chosen)
            if successor is not None:
                chosen[old] = successor
                found.append(candidates[old][successor].finding(self.memories[old], self.memories[successor]))
        return [*self._copy_findings(), *reversed(found)]

    def _copy_findings(self) -> Iterator[Finding]:
        for copy, survivor in self._copies:
            if not self._job.is_dismissed(copy, survivor):
                yield explain.copy(copy.text, survivor.text).finding(copy, survivor)

    def _directed(
        self, old: Place, new: Place, judgement: Judgement, reverse: Judgement | None
    ) -> Judgement | None:
        if self.is_ordered(old, new):
            return judgement if _is_news(self.memories[new], judgement) else _undirected(judgement)
        settled_in_reverse = reverse is not None and reverse.says_direction
        if judgement.says_direction and not settled_in_reverse:
            return judgement
        if (settled_in_reverse and not judgement.says_direction) or (reverse and old > new):
            return None
        return _undirected(judgement)

    def _next_version(
        self, old: Place, candidates: Mapping[Place, Mapping[Place, Judgement]], chosen: Mapping[Place, Place]
    ) -> Place | None:
        """The surest candidate, or the earlier one that leads to it."""
        ours = candidates[old]
        dismissed = {new for new in ours if self._job.is_dismissed(self.memories[old], self.memories[new])}
        # Offering a later version of a memory that the person chose to keep beside it would be nagging.
        barred = dismissed | {later for new in dismissed for later in _onward(new, chosen)}
        allowed = [new for new in ours if new not in barred and not self._closes_circle(old, new, chosen)]
        if not allowed:
            return None
        claims = [new for new in allowed if ours[new].verdict is not Verdict.CONFLICT]
        best = max(claims or allowed, key=lambda new: (round(ours[new].score, 2), -new))
        return min((new for new in claims if new < best and best in candidates.get(new, ())), default=best)

    def _closes_circle(self, old: Place, new: Place, chosen: Mapping[Place, Place]) -> bool:
        # With every memory dated, only a tie can lead back, which saves walking long chains.
        all_dated = self.memories[0].created_at is not None
        return not (all_dated and self.is_ordered(old, new)) and old in _onward(new, chosen)


def _is_news(new: Memory, judgement: Judgement) -> bool:
    """An edit dates a whole entry anew, though it may have left alone the words that differ."""
    differing = " ".join(new.text[start:end] for start, end in judgement.new_spans)
    return not new.older_words or new.older_words.isdisjoint(words_of(differing))


def _undirected(judgement: Judgement) -> Judgement:
    if judgement.verdict is Verdict.DUPLICATE:
        return judgement
    return replace(
        judgement,
        verdict=Verdict.CONFLICT,
        score=min(judgement.score, CONFLICT_SCORE),
        reason=f"{judgement.reason} (their dates do not say which is newer)",
    )


def _onward(place: Place, chosen: Mapping[Place, Place]) -> Iterator[Place]:
    while place in chosen:
        place = chosen[place]
        yield place
