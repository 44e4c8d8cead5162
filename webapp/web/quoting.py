"""Memory text on a page: escaped, with its changed words highlighted and its secrets masked (rule 10)."""

from collections.abc import Sequence
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

from flask import request
from markupsafe import Markup, escape

from webapp.decay import credentials
from webapp.domain import Span


def is_revealed() -> bool:
    """`reveal` is in the page's address, so it covers that page's dialogs and ends when it is left."""
    page = urlsplit(request.headers.get("HX-Current-URL", request.url))
    return "reveal" in parse_qs(page.query)


def quoted(text: str, *sources: str, spans: Sequence[Span] = (), longest: int | None = None) -> Markup:
    """`sources` are the memories that it may quote. It is cut only once its secrets are known."""
    secrets, shown = credentials.find(text, *sources), text[:longest]
    edges = {0, len(shown), *(edge for span in (*secrets, *spans) for edge in span if edge < len(shown))}
    edges -= {edge for edge in edges for start, end in secrets if start < edge < min(end, len(shown))}
    pieces = []
    for start, end in pairwise(sorted(edges)):
        piece = escape(text[start:end])
        if any(start == first for first, _ in secrets):
            piece = Markup('<span class="secret">{}</span>').format(
                piece if is_revealed() else credentials.MASK
            )
        if any(first < end and start < last for first, last in spans):
            piece = Markup("<mark>{}</mark>").format(piece)
        pieces.append(piece)
    return Markup().join([*pieces, "…" * (len(shown) < len(text))])
