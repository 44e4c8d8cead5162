"""Reasons and highlights, made of the memories' own words."""

from collections.abc import Iterable, Sequence

from webapp.model import Span
from webapp.text.tokens import Token

_LONGEST_QUOTE = 70
_EDGES = " \t\n,;:，；：、"


def shorten(text: str, longest: int = _LONGEST_QUOTE) -> str:
    text = " ".join(text.split()).strip(_EDGES + ".。")
    return text if len(text) <= longest else text[: longest - 1].rstrip() + "…"


def quote(text: str) -> str:
    return f"“{shorten(text)}”"


def spans_of(text: str, tokens: Iterable[Token]) -> tuple[Span, ...]:
    """Joins tokens that only spaces separate."""
    spans: list[Span] = []
    for token in sorted(set(tokens), key=lambda token: token.start):
        if spans and not text[spans[-1][1] : token.start].strip():
            spans[-1] = (spans[-1][0], token.end)
        else:
            spans.append((token.start, token.end))
    return tuple(spans)


def stretch(text: str, tokens: Sequence[Token]) -> str:
    """The text from the first of the tokens to the last."""
    return shorten(text[min(token.start for token in tokens) : max(token.end for token in tokens)])


def change(label: str, before: str, after: str) -> str:
    return f"{label}: {before} → {after}" if label else f"{before} → {after}"


def remainder(text: str, spans: Iterable[Span]) -> str:
    """What a purge would lose: these parts of the text, with a sign where something was left out."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and not any(char.isalnum() for char in text[joined[-1][1] : start]):
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((start, end))
    return " … ".join(text[start:end].strip(_EDGES) for start, end in joined)
