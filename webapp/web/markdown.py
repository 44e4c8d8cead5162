"""A memory's Markdown, made readable. It leaves out signs, never words, and links to nothing (rule 10)."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from markupsafe import Markup

from webapp.decay.credentials import MASK
from webapp.domain import Span
from webapp.web.folding import Cuts, in_view, is_wrapped
from webapp.web.quoting import Quotation, touching

_BLOCKS = MarkdownIt("zero", {"maxNesting": 12}).enable(
    ["blockquote", "fence", "heading", "hr", "list", "table"]
)
# CommonMark's own rules would turn `__init__.py` and `src/**/*.ts` into bold, and miss bold in Chinese.
_INLINE = re.compile(
    r"(?<!`)(?P<ticks>`{1,2})(?P<code>[^`\n]+)(?P=ticks)"
    r"|(?<![*/A-Za-z0-9])\*\*(?![\s*/])(?P<strong>(?:`[^`\n]*`|[^`\n]){1,400}?)(?<![\s/])\*\*"
    r"|(?<!\S)(?P<sign>[*_])(?P<em>[^\W_][^*_`\n]{0,400}[^\s*_`/])(?P=sign)(?![^\s.,:;!?)])"
    r"|(?<=\])(?P<small>\([^()\s]{1,400}\))"
)
_LINE_SIGNS = re.compile(r"(?m)^[ \t]*(?:#{1,6} |> |```\w*$|[-:| ]{3,}$)")
_LIST_NUMBER = re.compile(r"\d+[.)](?=\s|$)")
_LONGEST_PARSED = 20_000
_LONGEST_CODE_LINE = 120
_GAP = Markup('<span class="gap" aria-hidden="true">…</span>')
_UNFOLD = Markup(
    '<button type="button" class="unfold" aria-expanded="false">'
    "<span>Show all ({:,} more characters)</span><span>Show less</span></button>"
)


def prose(
    text: str,
    *sources: str,
    spans: Sequence[Span] = (),
    heading: str = "",
    room: int | None = 420,
    is_exact: bool = False,
) -> Markup:
    """A whole text, folded to about `room` characters or to its `spans`. `is_exact` shows every sign."""
    quotation = Quotation(text, sources, spans)
    start = len(heading) + 1 if heading and text.startswith(f"{heading}:") else 0
    writer = _Writer(quotation, start, room)
    try:
        body = writer.exact() if is_exact else writer.formatted()
    except _WouldHide:
        writer = _Writer(quotation, start, room)
        body = writer.exact()
    title = Markup('<p class="under">{}</p>').format(_Writer(quotation).inline(0, start - 1)) if start else ""
    button = _UNFOLD.format(writer.folded_length) if writer.folded_length else ""
    return Markup('<div class="text" dir="auto">{}{}{}</div>').format(title, body, button)


def inline(text: str, *sources: str) -> Markup:
    """One line that quotes memories, such as a finding's reason."""
    return _Writer(Quotation(text, sources, ())).inline(0, len(text))


def excerpt(text: str, *sources: str, spans: Sequence[Span] = (), longest: int = 300) -> Markup:
    """For a row of a list: the start of the text, or the part that has its first span."""
    writer = _Writer(Quotation(text, sources, spans))
    first = min(spans)[0] if spans else 0
    start = 0 if first < longest // 5 else _line_start(writer.source, first, longest // 8)
    end = min(start + longest, len(text))
    signs = [edge for found in _LINE_SIGNS.finditer(writer.source, start, end) for edge in found.span()]
    edges = [start, *signs, end]
    shown = (writer.inline(*part) for part in zip(edges[::2], edges[1::2], strict=True))
    return Markup().join(["…" * (start > 0), *shown, "…" * (end < len(text))]).strip()


def _line_start(source: str, at: int, reach: int) -> int:
    window = max(at - reach - 1, 0)
    return window + Cuts(source[window : at + 1]).before(at - window, reach)


class _WouldHide(Exception):
    """The formatted text would lack a word, or something that is highlighted."""


class _Writer:
    def __init__(self, quotation: Quotation, start: int = 0, room: int | None = None) -> None:
        """What comes before `start` is a heading, which is never folded."""
        self._quotation, self._start, self.source = quotation, start, quotation.blanked
        body = self.source[start:]
        spans = [(max(first - start, 0), last - start) for first, last in quotation.spans if last > start]
        parts = in_view(body, spans, room) if room else [(0, len(body))]
        self._in_view = [(0, start), *((start + first, start + last) for first, last in parts)]
        self._in_view_until = self._in_view[-1][1]
        self.folded_length, self._follows_a_fold = 0, False
        self._shown: list[Span] = [(0, start)]
        self._lines: list[int] = []

    def exact(self) -> Markup:
        start = len(self.source) - len(self.source[self._start :].lstrip() if self._start else self.source)
        return Markup("<p>{}</p>").format(self._words(start, len(self.source)))

    def formatted(self) -> Markup:
        body = self.source[self._start :]
        start = len(self.source) - len(body.lstrip())
        if "\n" not in body.strip() or len(body) > _LONGEST_PARSED:
            html = Markup("<p>{}</p>").format(self.inline(start, len(self.source)))
        else:
            lengths = (len(line) for line in re.findall(r"[^\r\n]*(?:\r\n?|\n|\Z)", body))
            self._lines = [*accumulate(lengths, initial=self._start), len(self.source)]
            html = self._children(SyntaxTreeNode(_BLOCKS.parse(body)))
        self._check_nothing_is_hidden()
        return html

    def inline(self, start: int, end: int) -> Markup:
        pieces = []
        for found in _INLINE.finditer(self.source, start, end):
            tag = str(found.lastgroup)
            pieces.append(self._words(start, found.start()))
            inner = (self.inline if tag == "strong" else self._words)(*found.span(tag))
            pieces.append(self._element(tag, found.span(tag), inner))
            start = found.end()
        return Markup().join([*pieces, self._words(start, end)])

    def _words(self, start: int, end: int) -> Markup:
        self._shown.append((start, end))
        edges = {edge for part in self._in_view for edge in part if start < edge < end}
        pieces = []
        for first, last in pairwise(sorted({start, end, *edges})):
            html = self._quotation.html(first, last)
            if not touching(self._in_view, first, last):
                self.folded_length, self._follows_a_fold = self.folded_length + last - first, True
                pieces.append(Markup('<span class="folded">{}</span>').format(html))
                continue
            is_last = self._in_view_until == last < end and not touching(self._in_view, last, last + 1)
            pieces += _GAP * self._follows_a_fold, html, _GAP * is_last
            self._follows_a_fold = False
        return Markup().join(pieces)

    def _element(self, tag: str, span: Span, inner: Markup, **attributes: object) -> Markup:
        if not touching(self._in_view, *span):
            attributes["class"] = "folded"
        listed = Markup().join(Markup(' {}="{}"').format(*each) for each in attributes.items())
        return Markup("<{0}{1}>{2}</{0}>").format(tag, listed, inner)

    def _span(self, node: SyntaxTreeNode) -> Span:
        first, last = node.map or (0, 0)
        return self._lines[first], self._lines[last]

    def _children(self, node: SyntaxTreeNode) -> Markup:
        return Markup().join(map(self._block, node.children))

    def _block(self, node: SyntaxTreeNode) -> Markup:
        span = self._span(node)
        match node.type:
            case "paragraph":
                return self._element("p", span, self._text_of(node))
            case "heading":  # A real heading would enter the page's own outline.
                return self._element("p", span, Markup("<strong>{}</strong>").format(self._text_of(node)))
            case "hr":
                return self._element("div", span, Markup("<hr>"))
            case "fence":
                return self._element("pre", span, self._code(node))
            case "table":
                return self._element("table", span, Markup().join(self._rows(node)))
            case "list_item":
                self._keep_in_view(node.children[:1], node)
                number = {"value": node.info} if node.info else {}
                return self._element("li", span, self._children(node), **number)
        return self._element(node.tag, span, self._children(node))

    def _keep_in_view(self, leads: Sequence[SyntaxTreeNode], block: SyntaxTreeNode) -> None:
        """A row means little without the table's head, nor a nested item without the one above it."""
        for span in map(self._span, leads):
            if touching(self._in_view, *self._span(block)) and not touching(self._in_view, *span):
                self._in_view.append(span)

    def _find(self, words: str, node: SyntaxTreeNode) -> Span:
        """The parser gives lines, not offsets. The words come after all that was shown so far."""
        start, end = self._span(node)
        at = self.source.find(words, max(start, self._shown[-1][1]), end)
        if at < 0:
            raise _WouldHide
        return at, at + len(words)

    def _text_of(self, node: SyntaxTreeNode) -> Markup:
        lines = []
        for line in node.children[0].content.split("\n"):
            start, end = self._find(line.strip(), node)
            lines.append(self.inline(start, end) + self._line_end(end))
        return Markup().join(lines)

    def _line_end(self, at: int) -> Markup:
        end = " " if is_wrapped(self.source, at) else "\n"
        return Markup(end if touching(self._in_view, at, at + 1) else f'<span class="folded">{end}</span>')

    def _code(self, node: SyntaxTreeNode) -> Markup:
        language = self._words(*self._find(node.info.strip(), node))
        lines = [Markup("<small>{}</small>").format(language)] if language else []
        first = (node.map or (0, 0))[0] + 1
        count = len(node.content.removesuffix("\n").split("\n")) if node.content else 0
        start, end = self._lines[first], self._lines[first + count]
        if count and touching(self._in_view, *self._span(node)) and not touching(self._in_view, start, end):
            self._in_view.append((start, min(self._lines[first + 1], start + _LONGEST_CODE_LINE)))
        return Markup().join([*lines, self._words(start, end)])

    def _rows(self, table: SyntaxTreeNode) -> Iterator[Markup]:
        """Each cell carries its column's name, for where a narrow card stacks the cells."""
        head, *rows = (row for section in table.children for row in section.children)
        names = [re.sub("\ue000+", MASK, cell.children[0].content).strip("*`") for cell in head.children]
        self._keep_in_view([head], table)
        if not any(touching(self._in_view, *self._span(row)) for row in rows):
            self._keep_in_view(rows[:1], table)
        for row in (head, *rows):
            if touching(self._in_view, *self._span(row)):
                self._in_view.append(self._span(row))
            cells = (
                self._element(
                    cell.tag,
                    self._span(row),
                    self.inline(*self._find(cell.children[0].content, row)),
                    **{"data-label": name},
                )
                for name, cell in zip(names, row.children, strict=True)
            )
            yield self._element("tr", self._span(row), Markup().join(cells))

    def _check_nothing_is_hidden(self) -> None:
        """A table drops its surplus cells, for example, and two texts may differ in their signs alone."""
        shown = sorted(self._shown)
        left_out = (
            self.source[end:start] for (_, end), (start, _) in pairwise([*shown, (len(self.source), 0)])
        )
        has_words = re.search("[^\\W_]|\ue000", _LIST_NUMBER.sub("", " ".join(left_out)))
        if has_words or not all(touching(shown, *span) for span in self._quotation.spans):
            raise _WouldHide
