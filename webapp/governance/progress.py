"""What a caller asks of an inspection, and hears from it."""

from collections.abc import Callable
from dataclasses import dataclass

from webapp.models.folder import OnFetch


@dataclass(frozen=True)
class Progress:
    label: str
    fraction: float


@dataclass(frozen=True)
class Options:
    limit: int | None = None
    detector: str | None = None
    via: str | None = None
    on_progress: Callable[[Progress], None] = lambda progress: None
    on_fetch: OnFetch = lambda label, fraction: None
