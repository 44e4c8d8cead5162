"""Keeps a topic file's index line and description in step with it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

from webapp.domain import Capture
from webapp.errors import Refused
from webapp.stores.base import StoreChanged
from webapp.stores.markdown import front_matter
from webapp.stores.markdown.claude_index import NAME, index_of
from webapp.stores.markdown.claude_reader import DESCRIPTION, summaries, summary_spans
from webapp.stores.markdown.cuts import Cutter, with_cut_undone
from webapp.stores.markdown.staging import Staged
from webapp.stores.markdown.writer import MarkdownWriter, Record


def with_summaries(capture: Capture, mended: Mapping[str, str]) -> Capture:
    return replace(capture, record=json.dumps(json.loads(capture.record) | {"mended": dict(mended)}))


class ClaudeWriter(MarkdownWriter):
    def after_removal(self, staged: Staged, records: Sequence[Record]) -> None:
        index = index_of(staged.text(NAME))
        cutter = Cutter(index.source)
        for record in (record for record in records if record["file"] != NAME):
            source = record["whole"]["text"] if "whole" in record else staged.text(record["file"])
            record["summaries"] = {
                summary: (source if summary == DESCRIPTION else index.source)[slice(*span)]
                for summary, span in summary_spans(index, record["file"], source).items()
            }
            if "whole" in record:
                record["other_cuts"] = [
                    (NAME, cutter.cut([line.block])) for line in index.lines_for(record["file"])
                ]
        if cutter.left != index.source:
            staged.write(NAME, cutter.left)

    def before_return(self, staged: Staged, records: Sequence[Record]) -> None:
        for record in records:
            if not index_of(staged.text(NAME)).lines_for(record["file"]):
                for _, cut in reversed(record.get("other_cuts", [])):
                    staged.write(NAME, with_cut_undone(staged.text(NAME), cut))

    def after_correction(self, staged: Staged, record: Record) -> None:
        mended = record.get("mended", {})
        for summary, text in mended.items():
            written = record["summaries"].get(summary)
            spelled = front_matter.spelled(text, like=written or "") if summary == DESCRIPTION else text
            if written is None or _replace(staged, record["file"], summary, spelled) != written:
                raise StoreChanged
            if _now(staged, record["file"]).get(summary) != " ".join(text.split()):
                raise Refused(f"That {summary} would break the form of its line.")
        staged.put_last(NAME)

    def before_undo(self, staged: Staged, record: Record) -> None:
        for summary, text in record.get("mended", {}).items():
            if _now(staged, record["file"]).get(summary) == " ".join(
                text.split()
            ):  # Else the agent's is newer.
                _replace(staged, record["file"], summary, record["summaries"][summary])
        staged.put_last(record["file"])


def _now(staged: Staged, name: str) -> dict[str, str]:
    return summaries(index_of(staged.text(NAME)), name, staged.text(name))


def _replace(staged: Staged, name: str, summary: str, written: str) -> str | None:
    """Returns what was there."""
    span = summary_spans(index_of(staged.text(NAME)), name, staged.text(name)).get(summary)
    if span is None:
        return None
    holder = name if summary == DESCRIPTION else NAME
    source = staged.text(holder)
    staged.write(holder, source[: span[0]] + written + source[span[1] :])
    return source[slice(*span)]
