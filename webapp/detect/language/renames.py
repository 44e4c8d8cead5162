"""Renamed identifiers: files, flags, variables and the like."""

import re
from collections.abc import Iterator
from functools import lru_cache

from webapp.detect.language.parsed import ParsedStatement
from webapp.detect.language.terms import Term

_RENAMING = re.compile(r"renam|migrat|\bmoved\b|重命名|改名|更名|переимен", re.IGNORECASE)
_SHAPES = [
    re.compile(shape)
    for shape in (
        r"--\w[\w-]+",
        r"[A-Z][A-Z\d]*(_[A-Z\d]+)+",
        r"[a-z][a-z\d]*(_[a-z\d]+)+",
        r"[A-Za-z][a-z\d]+([A-Z][a-z\d]+)+",
        r"\.[\w.-]{4,}|.*/.*/.*|[\w/-]+\.[a-z]{1,5}",
    )
]
_VERBS = ("renamed", "重命名", "改名", "更名", "переименован", "переименовали")
_MAX_DISTANCE = 8


@lru_cache(maxsize=1)
def _is_about_renaming(memory: str) -> bool:
    """Cached, or each arrow of a long memory would search the whole memory again."""
    return bool(_RENAMING.search(memory))


def _shape(term: Term) -> int | None:
    return next((at for at, shape in enumerate(_SHAPES) if shape.fullmatch(term.token.text)), None)


def renames(parsed: ParsedStatement) -> Iterator[tuple[Term, Term]]:
    """Each former name with its successor, from "A → B" or "renamed A to B" in a memory about renaming."""
    words = parsed.words
    has_verb = any(word in _VERBS for word in words)
    arrows = [
        at
        for at, word in enumerate(words)
        if word == "→" or words[at - 1 : at + 1] == ["-", ">"] or (has_verb and word in ("to", "为", "в"))
    ]
    if not arrows or not _is_about_renaming(parsed.statement.source):
        return
    for arrow in arrows:
        now = next((term for term in parsed.terms if term.index > arrow), None)
        if now is None or _shape(now) is None:
            continue
        before = [term for term in parsed.terms if term.index < arrow and _shape(term) is not None]
        was = before[-1] if before else now
        if _shape(was) == _shape(now) and was.stem != now.stem and arrow - was.index <= _MAX_DISTANCE:
            yield was, now
