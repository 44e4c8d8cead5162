"""A memory's Markdown, made readable. It leaves out signs, never words, and links to nothing (rule 10)."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from markupsafe import Markup

from webapp.decay.credentials import MASK
from webapp.domain import Span
from webapp.web.folding import in_view
from webapp.web.inline_markdown import Inline
from webapp.web.quoting import BLANK, Quotation, touching

_PARSER = MarkdownIt("zero", {"maxNesting": 12}).enable(
    ["blockquote", "fence", "heading", "hr", "list", "table"]
)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_LIST_NUMBER = re.compile(r"\d+[.)](?=\s|$)")
_LONGEST_FORMATTED, _MOST_LINES = 20_000, 500  # Beyond these, formatting would hold up the page.
_LONGEST_CODE_LINE = 120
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
    own = [(max(first - start, 0), last - start) for first, last in spans if last >= start]
    parts = in_view(quotation.blanked[start:], own, room) if room else [(0, len(text) - start)]
    view = [(start + first, start + last) for first, last in parts]
    words, body = Inline(quotation, view), None
    if not is_exact and len(text) <= _LONGEST_FORMATTED and text.count("\n") <= _MOST_LINES:
        body = _Blocks(words, start).html(spans)
    if body is None:
        words = Inline(quotation, view)
        first = len(text) - len(text[start:].lstrip()) if start else 0
        body = Markup("<p>{}</p>").format(words.exact(first, len(text)))
    title = (
        Markup('<p class="under">{}</p>').format(Inline(quotation).formatted(0, start - 1)) if start else ""
    )
    button = _UNFOLD.format(words.folded_length) if words.folded_length else ""
    return Markup('<div class="text" dir="auto">{}{}{}</div>').format(title, body, button)


class _NotFound(Exception):
    """The parser has changed a block's words, as it does with an escaped bar in a table."""


class _Blocks:
    """Writes the text from `start` on."""

    def __init__(self, words: Inline, start: int) -> None:
        self._words, self._source, self._start, self._at = words, words.source, start, start
        lengths = map(len, _LINE.findall(self._source, start))
        self._lines = [*accumulate(lengths, initial=start), len(self._source)]

    def html(self, spans: Sequence[Span]) -> Markup | None:
        """None if it would lack a word, or one of `spans`."""
        body, end = self._source[self._start :], len(self._source)
        try:
            if "\n" in body.strip():
                html = self._children(SyntaxTreeNode(_PARSER.parse(body)))
            else:  # One line is no list or heading, though it may start with "1." or "#".
                html = Markup("<p>{}</p>").format(self._words.formatted(end - len(body.lstrip()), end))
        except _NotFound:
            return None
        # A table drops its surplus cells, for example, and two texts may differ in their signs alone.
        written = [(0, self._start), *self._words.written, (end, end)]
        left_out = " ".join(self._source[last:first] for (_, last), (first, _) in pairwise(written))
        has_words = re.search(rf"[^\W_]|{BLANK}", _LIST_NUMBER.sub("", left_out))
        return None if has_words or not all(touching(written, *span) for span in spans) else html

    def _span(self, node: SyntaxTreeNode) -> Span:
        first, last = node.map or (0, 0)
        return self._lines[first], self._lines[last]

    def _children(self, node: SyntaxTreeNode) -> Markup:
        return Markup().join(map(self._block, node.children))

    def _block(self, node: SyntaxTreeNode) -> Markup:
        span, element = self._span(node), self._words.element
        match node.type:
            case "paragraph":
                return element("p", span, self._paragraph(node))
            case "heading":  # A real heading would enter the page's own outline.
                return element("p", span, Markup("<strong>{}</strong>").format(self._paragraph(node)))
            case "hr":
                return element("div", span, Markup("<hr>"))
            case "fence":
                return element("pre", span, self._code(node))
            case "table":
                return element("table", span, Markup().join(self._rows(node)))
            case "list_item":
                self._keep_in_view([self._span(lead) for lead in node.children[:1]], node)
                return element(
                    "li", span, self._children(node), **({"value": node.info} if node.info else {})
                )
        return element(node.tag, span, self._children(node))

    def _keep_in_view(self, parts: Sequence[Span], block: SyntaxTreeNode) -> None:
        """If some of the block shows, so does one of `parts`: a row means little without the table's head."""
        if self._words.is_in_view(self._span(block)) and not any(map(self._words.is_in_view, parts)):
            self._words.in_view += parts[:1]

    def _find(self, words: str, node: SyntaxTreeNode) -> Span:
        """The parser gives lines, not offsets. The words come after all that were found so far."""
        start, end = self._span(node)
        at = self._source.find(words, max(start, self._at), end)
        if at < 0:
            raise _NotFound
        self._at = at + len(words)
        return at, self._at

    def _paragraph(self, node: SyntaxTreeNode) -> Markup:
        lines = [self._find(line.strip(), node) for line in node.children[0].content.split("\n")]
        self._words.signs = [(end, start) for (_, end), (start, _) in pairwise(lines)]
        return self._words.formatted(lines[0][0], lines[-1][1])

    def _code(self, node: SyntaxTreeNode) -> Markup:
        first = (node.map or (0, 0))[0] + 1
        count = len(node.content.removesuffix("\n").split("\n")) if node.content else 0
        start, end = self._lines[first], self._lines[first + count]
        if not self._words.is_in_view((start, end)):
            self._keep_in_view([(start, min(self._lines[first + 1], start + _LONGEST_CODE_LINE))], node)
        language = self._words.exact(*self._find(node.info.strip(), node))
        return (language and Markup("<small>{}</small>").format(language)) + self._words.exact(start, end)

    def _rows(self, table: SyntaxTreeNode) -> Iterator[Markup]:
        """Each cell carries its column's name, for where a narrow card stacks the cells."""
        words, (head, *rows) = self._words, (row for section in table.children for row in section.children)
        names = [re.sub(f"{BLANK}+", MASK, cell.children[0].content).strip("*`") for cell in head.children]
        self._keep_in_view([self._span(head)], table)
        self._keep_in_view(list(map(self._span, rows)), table)
        for row in (head, *rows):
            start, end = span = self._span(row)
            if any(start < edge < end for part in words.in_view for edge in part):
                words.in_view.append(span)  # A row is never cut.
            cells = []
            for name, cell in zip(names, row.children, strict=True):
                content = words.formatted(*self._find(cell.children[0].content, row))
                cells.append(words.element(cell.tag, span, content, **{"data-label": name}))
            yield words.element("tr", span, Markup().join(cells))
