"""A memory's text opens with its heading, which no correction changes. These tell the two apart."""

import re

from webapp.domain import Memory, without_heading, words_of


def with_body(memory: Memory, body: str) -> str:
    """The memory's text, with another body."""
    return memory.text.removesuffix(memory.body) + body


def body_in(typed: str, memory: Memory, shown_heading: str = "") -> str:
    """`typed` is a body or a whole text. `shown_heading` is the heading with its secrets masked."""
    heading = shown_heading if shown_heading and typed.startswith(shown_heading) else memory.heading
    rest = without_heading(heading, typed)
    # A body may itself open with the heading's words. A whole text then has them twice.
    is_body = memory.body.startswith(f"{heading}:") and not rest.startswith(f"{heading}:")
    return typed if is_body else rest


def body_in_rewrite(rewritten: str, memory: Memory) -> str:
    """For a model's version of the whole text, in which it may have reworded the heading or left it out."""
    if not memory.heading or rewritten.startswith(f"{memory.heading}:"):
        return body_in(rewritten, memory)
    heading = words_of(memory.heading)
    ends = [found.end() for found in re.finditer(r":\s|：|\n", rewritten[: 2 * len(memory.heading) + 30])]

    def likeness(end: int) -> float:
        return len(heading & (lead := words_of(rewritten[:end]))) / max(len(heading | lead), 1)

    end = max(ends, key=likeness, default=0)
    is_heading = likeness(end) >= 1 / 3 and not memory.body.startswith(rewritten[:end])
    return rewritten[end:].lstrip() if is_heading else rewritten
