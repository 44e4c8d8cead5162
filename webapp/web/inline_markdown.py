"""The Markdown within a line: code, bold and italics. Words that are out of view are folded."""

import re
from collections.abc import Sequence
from itertools import pairwise

from markupsafe import Markup

from webapp.domain import Span
from webapp.web.folding import Cuts, is_wrapped
from webapp.web.quoting import Quotation, touching

_CHAR = r"(?:[^`\n]|\n(?!\s*(?:\n|[-*+] )))"
# CommonMark's own rules would turn `__init__.py` and `src/**/*.ts` into bold, and miss bold in Chinese.
_INLINE = re.compile(
    rf"(?<!`)(?P<ticks>`{{1,2}})(?P<code>{_CHAR}{{1,400}})(?P=ticks)"
    rf"|(?<![*/A-Za-z0-9])\*\*(?![\s*/])(?P<strong>(?:`[^`]{{1,400}}`|{_CHAR}){{1,400}}?)(?<![\s/])\*\*"
    r"|(?<!\S)(?P<sign>[*_])(?P<em>[^\W_][^*_`\n]{0,400}[^\s*_`/])(?P=sign)(?![^\s.,:;!?)])"
    r"|(?<=\])(?P<small>\([^()\s]{1,400}\))"
)
_LINE_SIGNS = re.compile(r"(?m)^[ \t]*(?:#{1,6} |[->*+] |```\w*$|[-:| ]{3,}$)")
_LONGEST_RUN = 800
_GAP = Markup('<span class="gap" aria-hidden="true">…</span>')


class Inline:
    """Writes parts of one text, in order. Each word comes from the quotation, escaped and masked."""

    def __init__(self, quotation: Quotation, in_view: Sequence[Span] = ()) -> None:
        self._quotation, self.source = quotation, quotation.blanked
        self.in_view = list(in_view) or [(0, len(self.source))]
        self.written: list[Span] = []
        self.folded_length = 0
        self.signs: Sequence[Span] = ()
        """Line ends and the signs that open a line. Each is written as one space or line end."""
        self._follows_a_fold = self._ends_in_a_gap = False

    def is_in_view(self, span: Span) -> bool:
        return bool(touching(self.in_view, *span))

    def formatted(self, start: int, end: int) -> Markup:
        pieces = []
        for found in _INLINE.finditer(self.source, start, end):
            tag = str(found.lastgroup)
            pieces.append(self.exact(start, found.start()))
            inner = (self.formatted if tag == "strong" else self.exact)(*found.span(tag))
            pieces.append(self.element(tag, found.span(tag), inner) if inner else inner)
            start = found.end()
        return Markup().join([*pieces, self.exact(start, end)])

    def exact(self, start: int, end: int) -> Markup:
        signs = touching(self.signs, start, end)
        edges = {edge for part in (*self.in_view, *signs) for edge in part if start < edge < end}
        pieces = []
        for first, last in pairwise(sorted({start, end, *edges})):
            if touching(signs, first, last):
                is_line_end = "\n" in self.source[first:last] and not is_wrapped(self.source, first)
                html = Markup("\n" if is_line_end else " ")
            else:
                html = self._quotation.html(first, last)
                self.written.append((first, last))
            is_shown = self.is_in_view((first, last))
            pieces.append(self._shown(html, last, end) if is_shown else self._folded(html, last - first))
        return Markup().join(pieces)

    def element(self, tag: str, span: Span, inner: Markup, **attributes: object) -> Markup:
        if not self.is_in_view(span):
            attributes["class"] = "folded"
        listed = Markup().join(Markup(' {}="{}"').format(*each) for each in attributes.items())
        return Markup("<{0}{1}>{2}</{0}>").format(tag, listed, inner)

    def _shown(self, html: Markup, until: int, end: int) -> Markup:
        before = _GAP * (self._follows_a_fold and not self._ends_in_a_gap)
        self._follows_a_fold = False
        self._ends_in_a_gap = until < end and not self.is_in_view((until, until + 1))
        return before + html + _GAP * self._ends_in_a_gap

    def _folded(self, html: Markup, length: int) -> Markup:
        self.folded_length, self._follows_a_fold = self.folded_length + length, True
        return Markup('<span class="folded">{}</span>').format(html)


class _Excerpt(Inline):
    """Leaves out what is not in view."""

    def _shown(self, html: Markup, until: int, end: int) -> Markup:
        return html

    def _folded(self, html: Markup, length: int) -> Markup:
        return Markup()


def inline(text: str, *sources: str) -> Markup:
    """One line that quotes memories, such as a finding's reason."""
    return Inline(Quotation(text, sources, ())).formatted(0, len(text))


def excerpt(text: str, *sources: str, spans: Sequence[Span] = (), longest: int = 300) -> Markup:
    """For a row of a list: the start of the text, or the part that has its first span."""
    quotation = Quotation(text, sources, spans)
    source, first = quotation.blanked, min(spans)[0] if spans else 0
    start = 0 if first < longest // 5 else Cuts(source[: first + 1]).before(first, longest // 8)
    end = min(start + longest, len(text))
    # Reading starts with the paragraph, or an excerpt that starts in code would take prose for code.
    since, until = max(source.rfind("\n\n", 0, start), start - _LONGEST_RUN, 0), end + _LONGEST_RUN
    writer = _Excerpt(quotation, [(start, end)])
    writer.signs = [found.span() for found in _LINE_SIGNS.finditer(source, since, until)]
    words = writer.formatted(since, min(until, len(text))).strip()
    return Markup().join(["…" * (start > 0), words, "…" * (end < len(text))])
