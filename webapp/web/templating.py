"""Filters and globals for the templates."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlencode

from flask import Flask, g, request, url_for

from webapp import __version__, display
from webapp.domain import EXPERTS, Memory, Span, Store, digest
from webapp.errors import Problem
from webapp.governance.all_stores import short_key
from webapp.governance.moves import Move
from webapp.governance.queries import reports, review, trash
from webapp.text.diff import changed_spans, common_length, place_of_change
from webapp.web import inline_markdown, markdown, quoting, replies
from webapp.web.dashboard import current_stores, dashboard, workspace

_LONG_TEXT = 300


@dataclass
class Frame:
    """What every page shows around its own content."""

    waiting: int = 0
    problems: list[str] = field(default_factory=list)
    last_report: int = 0
    moves: Sequence[Move] = ()


def _note_last_report() -> None:
    """Runs before the page reads anything, so that a report which ends meanwhile triggers a refresh."""
    if request.endpoint != "static":
        with suppress(Problem):
            g.last_report = reports.last_number(workspace())


def _frame() -> Frame:
    frame = Frame(last_report=g.get("last_report", 0))
    with suppress(Problem):  # The page itself reports it.
        frame.waiting = sum(len(state.listed_findings) for state in current_stores().states)
        frame.problems, frame.moves = current_stores().problems, current_stores().moves
    frame.problems += workspace().notices()
    return frame


def _difference(old: str, new: str) -> tuple[list[Span], list[Span]]:
    """The spans in which two long texts differ, if they are so alike that a reader could miss that."""
    removed, added = changed_spans(old, new)
    common = len(old) - sum(end - start for start, end in removed)
    return (removed, added) if common >= max(_LONG_TEXT, len(old) / 2, len(new) / 2) else ([], [])


def _this_page(**changes: object) -> str:
    query = urlencode({name: value for name, value in {**request.args.to_dict(), **changes}.items() if value})
    return f"{request.path}?{query}" if query else request.path


def _memory_url(store: Store, memory: Memory) -> str:
    return url_for("memories.detail", store=store.key, id=memory.id)


def _strength(value: float | None) -> str:
    if value is None:
        return "–"
    return "<0.01" if value < 0.005 else ">99" if value > 99 else f"{value:.2f}"


def install(app: Flask) -> None:
    app.before_request(_note_last_report)
    jinja = app.jinja_env
    jinja.trim_blocks = jinja.lstrip_blocks = True
    jinja.filters.update(
        command=display.command,
        counted=display.count,
        day=display.day,
        minute=display.minute,
        ago=lambda moment: display.ago(moment, workspace().now()),
        upcoming=lambda moment: display.upcoming(moment, workspace().now()),
        duration=display.duration,
        excerpt=inline_markdown.excerpt,
        inline=inline_markdown.inline,
        prose=markdown.prose,
        path=display.path,
        number="{:,}".format,
        quoted=quoting.quoted,
        short_key=short_key,
        some=display.some,
        strength=_strength,
    )
    jinja.globals.update(
        version=__version__,
        dashboard=dashboard,
        workspace=workspace,
        changed_spans=changed_spans,
        place_of_change=place_of_change,
        common_length=common_length,
        digest=digest,
        difference=_difference,
        experts=EXPERTS,
        few_stores=reports.report_text.FEW_STORES,
        frame=_frame,
        is_revealed=quoting.is_revealed,
        forgotten_count=lambda: len(trash.forgotten_entries(workspace())) or None,
        this_page=_this_page,
        memory_url=_memory_url,
        reference=replies.reference,
        as_shown=lambda store, memory: replies.reference(store.uid, memory.id, digest(memory.text)),
        finding_key=review.finding_key,
    )
