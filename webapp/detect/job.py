"""What a detector is given, and what its judge returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from webapp.domain import Finding, Memory, Span, Verdict

DETECTOR_VERSION = 3
"""Raise it when a change alters the findings. Every store is then judged afresh, and not before."""

OnStep = Callable[[str, float], None]
"""Told the stage and how much of the job, from 0 to 1, is done."""


class Cache(Protocol):
    """What was worked out for one store in earlier inspections."""

    def get(self, key: str) -> bytes | None: ...

    def put(self, values: Mapping[str, bytes]) -> None:
        """Saved at once, so that an interrupted inspection resumes."""


class UnsavedCache(dict[str, bytes]):
    def put(self, values: Mapping[str, bytes]) -> None:
        self.update(values)


@dataclass(frozen=True)
class Job:
    memories: Sequence[Memory]
    """One store's, in the order in which they were stored."""
    is_dismissed: Callable[[Memory, Memory], bool] = lambda old, new: False
    on_step: OnStep = lambda stage, fraction: None
    on_findings: Callable[[list[Finding]], None] = lambda findings: None
    """Told what has been found so far, now and then during a long job."""
    cache: Cache = field(default_factory=UnsavedCache)
    """For vectors, scores and hashed features. No memory's words may go in here."""
    judgements: Cache = field(default_factory=UnsavedCache)
    """For judgements. They quote memories, so erasing a text empties this cache."""


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    score: float
    reason: str
    old_spans: tuple[Span, ...] = ()
    new_spans: tuple[Span, ...] = ()
    stale: str = ""
    evidence: str = ""
    loses: str = ""
    says_direction: bool = False
    """The words themselves say which is the newer, as "moved from X to Y" does."""
    frame: int = 0
    """Set if no word announces the change. The claim falls once this frame recurs in the store."""

    def finding(self, old: Memory, new: Memory) -> Finding:
        shown = self.reason, self.old_spans, self.new_spans, self.loses
        return Finding(
            old, new, self.verdict, round(self.score, 3), *shown, stale=self.stale, evidence=self.evidence
        )
