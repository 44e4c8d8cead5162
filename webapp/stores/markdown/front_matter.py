"""A file's front matter. It is read line by line, since models often write some that is not valid YAML."""

import json
import re
from contextlib import suppress

from webapp.domain import Span, storable

_FRONT_MATTER = re.compile(
    r"\ufeff?\s*---[ \t]*(?:\r\n?|\n)(?=[\w-]+:).*?[\r\n]---[ \t]*(?:\r\n?|\n|\Z)", re.DOTALL
)


def end_of(source: str) -> int:
    """Where the Markdown starts: after any byte order mark and front matter."""
    found = _FRONT_MATTER.match(source)
    return found.end() if found else int(source.startswith("\ufeff"))


def span_of(source: str, key: str) -> Span | None:
    """A key's value as it is written, at any depth, with its continuation lines."""
    value = rf"(?<=[\r\n])([ \t]*){key}:[ \t]*([^\r\n]*(?:(?:\r\n?|\n)\1[ \t]+[^\r\n]*)*)"
    found = re.search(value, source[: end_of(source)])
    return (found.start(2), found.start(2) + len(found[2].rstrip())) if found else None


def value_of(source: str, key: str) -> str:
    span = span_of(source, key)
    written = source[slice(*span)] if span else ""
    is_plain = not written.startswith(("'", '"', ">", "|"))
    return " ".join(storable(written if is_plain else _parsed(written) or written).split())


def spelled(value: str, like: str) -> str:
    """The value as YAML: in quotes if the old one had them, or if it needs them."""
    return (
        value
        if not like.startswith('"') and _parsed(value) == value
        else json.dumps(value, ensure_ascii=False)
    )


def _parsed(written: str) -> str:
    import yaml  # Slow to import, and most values are plain.

    with suppress(yaml.YAMLError, ValueError, RecursionError):
        if isinstance(value := yaml.safe_load(f"key: {written}")["key"], str):
            return value
    return ""
