"""A report as a file. In every format, memory text stays text (rule 10)."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from webapp import __version__, files
from webapp.display import escape, one_line, to_json
from webapp.outbound import report_text
from webapp.state.report import ListedFinding, ListedFlag, Report, StoreSummary

if TYPE_CHECKING:
    from jinja2 import Environment

Listed = Sequence[tuple[StoreSummary, ListedFinding]]
Flagged = Sequence[tuple[StoreSummary, ListedFlag]]

_MARKDOWN_SIGNS = re.compile(
    r"[\\`*_\[\]<>&|~#!$@]|:(?=//|[\w+-]+:)|(?<=www)\.|^[-+=]|(?<=^\d)[.)](?= )", re.I
)
_LONGEST_CELL = 32_000  # Excel breaks the row of a cell beyond 32,767 UTF-16 units.
_OF_GONE_STORES = ("key", "kind", "name", "label", "path", "previous", "resolved", "resolutions")
_COLUMNS = (
    "old",
    "new",
    "verdict",
    "score",
    "reason",
    "old_text",
    "new_text",
    "loses",
    "opinion",
    "resolution",
    "stale",
    "evidence",
    "reader",
    "correction",
)


def summary(report: Report) -> dict[str, Any]:
    return {
        "report": report.id,
        "started": report.started_at.isoformat(timespec="seconds"),
        "via": report.via,
        "status": report.status,
        "detector": report.detector,
        "note": report.note,
        "second_opinion": report.second_opinion,
        "deep_inspection": report.deep_inspection,
        "errors": report.errors,
        "deliveries": [asdict(delivery) for delivery in report.deliveries],
        "trimmed": report.trimmed,
        "stores": [_described(store) for store in report.stores],
        "gone_stores": [
            {name: value for name, value in _described(store).items() if name in _OF_GONE_STORES}
            | {"cause": store.gone}
            for store in report.gone
        ],
    }


def _described(store: StoreSummary) -> dict[str, Any]:
    fields = {name: value for name, value in asdict(store).items() if name not in ("uid", "gone")}
    return fields | {"still_open": store.still_open, "resolved": store.resolved}


def document(report: Report, listed: Listed, flags: Flagged) -> dict[str, Any]:
    whole = summary(report)
    for store, described in zip(report.stores, whole["stores"], strict=True):
        own = [finding for owner, finding in listed if owner.uid == store.uid]
        described["findings"] = [asdict(finding) for finding in own if not finding.resolution]
        described["resolved_findings"] = [asdict(finding) for finding in own if finding.resolution]
        described["flags"] = [asdict(flag) for owner, flag in flags if owner.uid == store.uid]
    return whole


def _as_json(report: Report, listed: Listed, flags: Flagged) -> str:
    return to_json(document(report, listed, flags), indent=2) + "\n"


def _as_csv(report: Report, listed: Listed, flags: Flagged) -> str:
    sheet = io.StringIO()
    sheet.write("\ufeff")  # Without it, Excel reads the file in the system's code page.
    csv.writer(sheet, quoting=csv.QUOTE_ALL).writerows(
        map(_cell, row) for row in _rows(report, listed, flags)
    )
    return sheet.getvalue()


def _rows(report: Report, listed: Listed, flags: Flagged) -> Iterator[Sequence[object]]:
    def note(store_key: str, status: str, text: str) -> Sequence[object]:
        return report.id, store_key, status, *(text if name == "reason" else "" for name in _COLUMNS)

    yield "report", "store", "status", *_COLUMNS
    for store, finding in listed:
        yield report.id, store.key, finding.status, *(getattr(finding, name) for name in _COLUMNS)
    for store, flag in flags:
        cells = {
            "old": flag.id,
            "old_text": flag.text,
            "verdict": flag.kind,
            "reason": flag.reason,
            "reader": flag.reader,
        }
        yield report.id, store.key, "flag", *(cells.get(name, "") for name in _COLUMNS)
    # Add problems and notes as rows, or an incomplete report would look complete.
    yield from (note("", "problem", error) for error in report.errors)
    yield from (note(store.key, "problem", store.error) for store in report.stores if store.error)
    yield from (note(remark.store.key, "note", remark.text) for remark in report_text.remarks(report))
    if report.deep_inspection not in ("", *report.errors):
        yield note("", "note", report.deep_inspection)
    for status in report.totals:
        shown = sum(finding.status == status for _, finding in listed)
        if unlisted := report_text.unlisted(report, status, shown):
            yield note("", "note", f"{status.capitalize()}: {unlisted}")


def _cell(value: object) -> str:
    text = escape(value)
    if len(units := text.encode("utf-16-le")) > 2 * _LONGEST_CELL:
        text = units[: 2 * _LONGEST_CELL].decode("utf-16-le", "ignore") + "…"
    is_formula = unicodedata.normalize("NFKC", text.lstrip()[:1]).startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula else text


def _inline(value: object) -> str:
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", one_line(escape(value)))


def _signed(text: str, sign: str) -> str:
    """For a fenced block. With a sign before each line, none can close the fence."""
    return "\n".join(f"{sign} {line}" for line in escape(text).split("\n"))


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

    environment = Environment(
        loader=FileSystemLoader(files.bundled("templates") / "exports"),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(inline=_inline, signed=_signed, number="{:,}".format)
    environment.globals.update(report_text=report_text, version=__version__)
    return environment


def _from_template(name: str) -> Callable[[Report, Listed, Flagged], str]:
    def render(report: Report, listed: Listed, flags: Flagged) -> str:
        sections = [
            (status, total, [(store, finding) for store, finding in listed if finding.status == status])
            for status, total in report.totals.items()
        ]
        return escape(_templates().get_template(name).render(report=report, sections=sections, flags=flags))

    return render


@dataclass(frozen=True)
class Format:
    label: str
    suffix: str
    media_type: str
    render: Callable[[Report, Listed, Flagged], str]

    def file_name(self, report: Report) -> str:
        return f"mnemon-gc-{report.started_at.astimezone():%Y-%m-%d-%H%M}-report-{report.id}.{self.suffix}"


FORMATS = {
    "html": Format("HTML", "html", "text/html", _from_template("report.html")),
    "markdown": Format("Markdown", "md", "text/markdown", _from_template("report.md")),
    "json": Format("JSON", "json", "application/json", _as_json),
    "csv": Format("CSV", "csv", "text/csv", _as_csv),
}
