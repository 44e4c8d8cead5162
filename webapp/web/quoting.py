"""Memory text on a page: escaped, with its changed words highlighted and its secrets masked (rule 10)."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

from flask import request
from markupsafe import Markup, escape

from webapp.decay import credentials
from webapp.domain import Span

BLANK = "\ue000"  # Markdown reads it as a letter.


def is_revealed() -> bool:
    """`reveal` is in the page's address, so it covers that page's dialogs and ends when it is left."""
    page = urlsplit(request.headers.get("HX-Current-URL", request.url))
    return "reveal" in parse_qs(page.query)


class Quotation:
    """A text whose secrets are found before it is cut, since half of a secret is no longer recognised."""

    def __init__(self, text: str, sources: Sequence[str], spans: Sequence[Span]) -> None:
        """`sources` are the memories that it may quote."""
        self.text, self.spans, self.secrets = text, spans, credentials.find(text, *sources)

    @cached_property
    def blanked(self) -> str:
        """Of the same length, with no sign or line end inside a secret that could be taken for Markdown."""
        pieces: list[str] = []
        at = 0
        for start, end in self.secrets:
            pieces += self.text[at:start], BLANK * (end - start)
            at = end
        return "".join([*pieces, self.text[at:]])

    def html(self, start: int, end: int) -> Markup:
        secrets = touching(self.secrets, start, end)
        spans = [(first, last) for first, last in touching(self.spans, start, end) if first < last]
        edges = {edge for span in (*secrets, *spans) for edge in span if start < edge < end}
        edges -= {edge for edge in edges for first, last in secrets if first < edge < last}
        pieces = []
        for first, last in pairwise(sorted({start, end, *edges})):
            piece = escape(self.text[first:last])
            if touching(secrets, first, last):
                piece = Markup('<span class="secret">{}</span>').format(
                    piece if is_revealed() else credentials.MASK
                )
            pieces.append(Markup("<mark>{}</mark>").format(piece) if touching(spans, first, last) else piece)
        return Markup().join(pieces)


def touching(spans: Sequence[Span], start: int, end: int) -> list[Span]:
    return [(first, last) for first, last in spans if first < end and start < last]


def quoted(text: str, *sources: str, spans: Sequence[Span] = ()) -> Markup:
    """Every character as it is stored."""
    return Quotation(text, sources, spans).html(0, len(text))
