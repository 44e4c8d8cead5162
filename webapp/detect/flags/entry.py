"""One memory as the flag rules read it: without its secrets, and parsed only if a rule asks."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property

from webapp.decay import credentials
from webapp.detect.flags import paths
from webapp.domain import Memory, Span, storable
from webapp.text.markdown import Kind
from webapp.text.statements import Statement, comparable, statements, with_markup
from webapp.text.tokens import fold

_MENTION = re.compile(r'`[^`]{1,400}`|~~[^~]{1,400}~~|"[^"]{1,200}"|[“«「][^“«「”»」]{1,200}[”»」]')
# The date opens the entry, or is set apart in its heading. "Due 2026-03-04: report" is neither.
_DATE_IN_HEADING = re.compile(
    r"""(?: \W{0,8} | \#[^\n]{0,60}?[ ] | [^\n.。]{0,60}?(?:[(\[]|as[ ]of[ ])(?=[^\n.。]{8,50}:) )
    (20\d\d)[-/年](\d\d?)[-/月](\d\d?)(?!\d)""",
    re.VERBOSE,
)
_LONGEST_QUOTE, _BEFORE_CUE = 80, 25


class Entry:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.secrets = credentials.find(memory.text)
        self.text = _blanked(memory.text, self.secrets)
        self.folded = fold(self.text)

    @cached_property
    def statements(self) -> list[Statement]:
        return statements(self.text)

    @cached_property
    def prose(self) -> list[Statement]:
        """The sentences, list items and rows."""
        return comparable(self.statements)

    @cached_property
    def named_paths(self) -> set[str]:
        return {path for _, path in paths.named(self.text, (0, len(self.text)))}

    @cached_property
    def written_at(self) -> datetime | None:
        """Its store's date for it, or else the date that heads it."""
        if not self.memory.created_at and (heading := _DATE_IN_HEADING.match(self.folded)):
            year, month, day = map(int, heading.groups())
            with suppress(ValueError):
                moment = datetime(year, month, day, tzinfo=UTC)
                return moment if moment <= (self.memory.first_seen or moment) else None
        return self.memory.created_at

    @property
    def written_by(self) -> datetime | None:
        """The latest that it can have been written."""
        return self.written_at or self.memory.first_seen

    def share(self, some: Sequence[Statement]) -> float:
        """How much of the memory these statements are, apart from its headings."""
        body = [each for each in self.statements if each.kind is not Kind.HEADING]
        return _length(some) / max(_length(body), 1)

    def spans(self, stale: Sequence[Statement]) -> tuple[Span, ...]:
        """The stale statements, and the headings and lead-ins that have nothing else below them."""
        spans = {each.span for each in stale}
        rest = [each for each in self.statements if each.span not in spans]
        kept = [each for each in rest if not is_heading(each)]
        emptied = {name for each in stale for name in each.subject}
        emptied -= {name for each in kept for name in each.subject}
        headings = [each for each in rest if is_heading(each) and each.text.rstrip(":：") in emptied]
        return tuple(sorted(map(_with_its_marks, (*stale, *headings))))

    def quote(self, words: str, cue: str = "") -> str:
        """Words of `text` in curly quotes, masked and clipped. A long quotation starts near its `cue`."""
        masked = credentials.mask(re.sub("•{2,}", credentials.MASK, words), self.memory.text)
        line = " ".join(re.sub(r"\*\*|[`\x00-\x08\x0e-\x1f\x7f]", "", storable(masked)).split()).rstrip(".。")
        if (at := line.lower().find(cue)) + len(cue) > _LONGEST_QUOTE and at > _BEFORE_CUE:
            line = "…" + re.sub(r"^[!-~А-я]{0,15} ", "", line[at - _BEFORE_CUE :])
        if len(line) > _LONGEST_QUOTE:
            line = re.sub(r" [!-~А-я]{0,15}$", "", line[:_LONGEST_QUOTE]) + "…"
        return f"“{line}”"


def is_heading(statement: Statement) -> bool:
    return statement.kind is Kind.HEADING or (statement.kind is Kind.TEXT and statement.is_lead_in)


def as_written(statement: Statement) -> str:
    return statement.excerpt(statement.span)


def wording(statement: Statement) -> str:
    """Folded, with "¤" for code and quotations, since their words are mentioned rather than meant."""
    return " ".join(fold(_MENTION.sub("¤", as_written(statement))).replace("**", "").split())


def _with_its_marks(statement: Statement) -> Span:
    start, end = with_markup(statement.plain, statement.span)
    marks = re.search(r"#{1,6} $", statement.source[max(start - 7, 0) : start])
    return start - len(marks[0]) if marks and statement.kind is Kind.HEADING else start, end


def _length(some: Sequence[Statement]) -> int:
    return sum(each.span[1] - each.span[0] for each in some)


def _blanked(text: str, secrets: Sequence[Span]) -> str:
    """Of the same length, so that offsets stay valid."""
    pieces: list[str] = []
    at = 0
    for start, end in secrets:
        pieces += text[at:start], "•" * (end - start)
        at = end
    return "".join([*pieces, text[at:]])
