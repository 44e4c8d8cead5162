"""What a detector is given, and what it concludes about a pair of memories."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from webapp.domain import Finding, Memory, Span, Verdict

DETECTOR_VERSION = 4
"""Raise it when a change alters the findings. Otherwise users keep what the earlier version cached."""

OnStep = Callable[[str, float], None]
"""Called with the name of the stage and the fraction of the job that is done."""


class Cache(Protocol):
    """What was worked out for one store in earlier inspections."""

    def get(self, key: str) -> bytes | None: ...

    def put(self, values: Mapping[str, bytes]) -> None:
        """Saves at once, so that an interrupted inspection can resume."""


class UnsavedCache(dict[str, bytes]):
    def put(self, values: Mapping[str, bytes]) -> None:
        self.update(values)


@dataclass(frozen=True)
class Job:
    memories: Sequence[Memory]
    """The memories of one store, in the order in which they were stored."""
    is_dismissed: Callable[[Memory, Memory], bool] = lambda old, new: False
    on_step: OnStep = lambda stage, fraction: None
    on_findings: Callable[[list[Finding]], None] = lambda findings: None
    """Called with the findings so far, now and then during a long job with the models."""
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
    template: int = 0
    """The old statement's template, if no word announces the change. See `Search._without_lists`."""

    def finding(self, old: Memory, new: Memory) -> Finding:
        shown = self.reason, self.old_spans, self.new_spans, self.loses
        return Finding(
            old, new, self.verdict, round(self.score, 3), *shown, stale=self.stale, evidence=self.evidence
        )
