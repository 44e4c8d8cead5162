"""What a correction makes of a memory's summaries: the lines in which its store repeats it."""

from collections.abc import Mapping
from dataclasses import dataclass

from webapp.decay.credentials import MASK, find, mask, secrets_in
from webapp.display import escape
from webapp.domain import Memory, storable, without_heading
from webapp.errors import Refused
from webapp.text.masked import unmasked


@dataclass(frozen=True)
class Summary:
    name: str
    old: str
    new: str

    @property
    def is_changed(self) -> bool:
        return self.new != self.old


def secrets_of(memory: Memory, *more: str) -> set[str]:
    return secrets_in([memory.text, *(line for _, line in memory.summaries), *more])


def planned(memory: Memory, text: str, typed: Mapping[str, str], mends: bool) -> tuple[Summary, ...]:
    """Each summary as it was `typed`, or else mended like the text, or else as it is."""
    lines = dict(memory.summaries)
    if unknown := sorted(typed.keys() - lines.keys()):
        has = f"It has: {', '.join(lines)}." if lines else "It has none."
        raise Refused(f"It has no summary named “{unknown[0]}”. {has}")

    def new(name: str, old: str) -> str:
        if name in typed:
            return _as_typed(memory, text, name, typed[name])
        return _mended(memory, text, old) if mends and text != memory.text else old

    return tuple(Summary(name, old, new(name, old)) for name, old in lines.items())


def _mended(memory: Memory, text: str, line: str) -> str:
    from webapp.detect import proposals, summaries  # Slow to import, and most commands never get here.

    secrets = secrets_of(memory, text)
    for start, end in reversed(find(line, known=secrets)):
        if line[start:end] in memory.text and line[start:end] not in text:
            line = line[:start] + proposals.SECRET_CUT + line[end:]
    bodies = memory.body, without_heading(memory.heading, text)
    return summaries.mended(line, *(mask(body, known=secrets) for body in bodies))


def _as_typed(memory: Memory, text: str, name: str, typed: str) -> str:
    old, secrets, typed = dict(memory.summaries)[name], secrets_of(memory, text), storable(typed).strip()
    if not typed or "\n" in typed or escape(typed) != typed:
        raise Refused(f"The {name} must be one line of text, and not empty.")
    line = unmasked(typed, old, secrets)
    if line is None or line.count(MASK) > old.count(MASK):
        raise Refused(f"We cannot tell which secret a {MASK} in the {name} stands for. Leave it out.")
    if line != old and any(each in mask(line, text) and each not in typed for each in secrets):
        raise Refused(f"The secret in the {name} would no longer be masked. Keep its label, or cut it out.")
    return line
