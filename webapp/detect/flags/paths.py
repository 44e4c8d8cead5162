"""Finds the paths of local files in a text."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from webapp.domain import Span

# A word with the signs that touch it, so that no part of a URL, glob or host:path is taken for a path.
_WORD = re.compile(r"""`([^`\n]{1,300})`|"([^"\n]{1,300})"|([^\s`"'“”«»()|,;、，。；：（）]+)""")
_PATH = re.compile(r"(?:~|[A-Za-z]:)?[\w.+ /\\-]+")
_NO_PATH = re.compile(r"\.\.| [-/.~]|\.\w+ |^[/\\]{2}" + (r"|[\\:]" if os.sep == "/" else ""))
_LINE_OR_STOP = re.compile(r"(?::\d[\d:-]{0,12}|#[\w-]{1,80}|::\w{1,80})?(?:[.:!?]|\*\*){0,2}$")
_BEFORE = re.compile(r"\*\*|[\u3400-\u9fff]+(?=[~/a-zA-Z.])|")
_HAN_AFTER = re.compile(r"(?<=[a-zA-Z\d])[\u3400-\u9fff][^/.]*\.?$")
# Outside quotation marks, "~/Application Support/x" is read only as far as its space.
_GOES_ON = re.compile(r" [A-Z]|[(,]\S| \S{1,40}/")
_LONGEST = 300


def named(text: str, within: Span) -> Iterator[tuple[Span, str]]:
    """Each path with its place. A `file:///` link counts as its path."""
    for word in _WORD.finditer(text, *within) if "/" in text or os.sep in text else ():
        name = word[word.lastindex or 0]
        if len(name) > _LONGEST or not ("/" in name or os.sep in name):
            continue
        name = _BEFORE.sub("", name, count=1)
        start = word.end(word.lastindex or 0) - len(name)
        name = _LINE_OR_STOP.sub("", _HAN_AFTER.sub("", name) if word[3] else name, count=1)
        path = unquote(name.removeprefix("file://")) if name.startswith("file:///") else name
        may_be_cut = word[3] and _GOES_ON.match(text, start + len(name))
        if _is_path(path) and (_is_whole(path) or (is_absolute(path) and not may_be_cut)):
            yield (start, start + len(name)), path


def is_absolute(path: str) -> bool:
    return path.startswith(("~/", f"~{os.sep}", "/")) or path[1:2] == ":"


def left_out(text: str) -> str:
    """The words around the paths, since a folder may well be called "new" or "server"."""
    return " ".join(re.sub(r"[!-~]+", " ", word) if "/" in word else word for word in text.split())


def _is_path(path: str) -> bool:
    if not _PATH.fullmatch(path) or _NO_PATH.search(path):
        return False
    if is_absolute(path):
        return (path[0] == "~" or Path(path).is_absolute()) and (" " not in path or _is_whole(path))
    return len(Path(path).parts) > 1 and " " not in path and path[0] != "~"


def _is_whole(path: str) -> bool:
    """Without an extension or a closing slash, a relative one may be a branch, a package or "and/or"."""
    return bool(re.search(r"\w\.[a-z]{1,5}$|/$", path))
