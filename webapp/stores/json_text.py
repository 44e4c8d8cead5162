"""Edits JSON as text, so that spacing, escapes and unknown keys keep their bytes. The JSON must be valid."""

import json
import re
from typing import TypedDict

from webapp.domain import Span

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[ \t\r\n]*")


class Cut(TypedDict):
    """An item as it was written, and the spacing of its list."""

    written: str
    lead: str
    comma: str
    tail: str


def value_span(text: str, key: str) -> Span:
    """Where the outermost object has this key's value. As in any parser, the last of two equal keys wins."""
    spans, at = {}, _after_space(text, text.index("{") + 1)
    while text[at] != "}":
        name, end = _DECODER.raw_decode(text, at)
        start = _after_space(text, text.index(":", end) + 1)
        spans[name] = start, _DECODER.raw_decode(text, start)[1]
        at = _next_item(text, spans[name][1])
    return spans[key]


def value_as_written(text: str, key: str) -> str:
    return text[slice(*value_span(text, key))]


def with_value(text: str, key: str, written: str) -> str:
    start, end = value_span(text, key)
    return text[:start] + written + text[end:]


def string(value: str) -> str:
    """As JavaScript writes it."""
    return json.dumps(value, ensure_ascii=False)


class JsonList:
    """The list under one key of an object. `str` gives the whole object, with the changes made."""

    def __init__(self, text: str, key: str) -> None:
        start, end = value_span(text, key)
        self.opening, self.closing = text[: start + 1], text[end - 1 :]
        self.items: list[str] = []
        at, gaps = _after_space(text, start + 1), []
        self._lead = text[start + 1 : at]
        while at < end - 1:
            item_end = _DECODER.raw_decode(text, at)[1]
            self.items.append(text[at:item_end])
            at = _next_item(text, item_end)
            gaps.append(text[item_end:at])
        self._commas, self._tail = gaps[:-1], "".join(gaps[-1:])

    def __str__(self) -> str:
        items = "".join(item + comma for item, comma in zip(self.items, [*self._commas, ""], strict=False))
        return self.opening + self._lead + items + self._tail + self.closing

    def cut(self, index: int) -> Cut:
        written, lead, tail = self.items.pop(index), self._lead, self._tail
        if self.items:
            comma = self._commas.pop(min(index, len(self._commas) - 1))
        else:
            # The last item has no comma, and needs one if others return before it.
            comma = "," + (lead or " " * self.opening.endswith(" ["))
            self._lead = self._tail = ""
        return Cut(written=written, lead=lead, comma=comma, tail=tail)

    def put_back(self, index: int, cut: Cut) -> None:
        if self.items:
            self._commas.insert(index, cut["comma"])
        else:
            self._lead, self._tail = cut["lead"], cut["tail"]
        self.items.insert(index, cut["written"])


def _after_space(text: str, at: int) -> int:
    return space.end() if (space := _SPACE.match(text, at)) else at


def _next_item(text: str, end: int) -> int:
    """The start of the item after the one that ends here, or else the closing bracket."""
    at = _after_space(text, end)
    return _after_space(text, at + 1) if text[at] == "," else at
