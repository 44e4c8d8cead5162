"""What of an old memory a newer one repeats, and what a purge of the old one would lose."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from webapp.detect.language.alignment import Alignment
from webapp.detect.language.lexicon import Role
from webapp.detect.language.patterns import Change, find_change
from webapp.detect.language.phrases import divide, is_compound
from webapp.detect.language.reading import Reading
from webapp.detect.language.terms import is_content
from webapp.detect.timeline import is_tied_to_its_day
from webapp.domain import Span
from webapp.text.markdown import Kind
from webapp.text.statements import Statement, comparable, statements, with_markup

_EDGES = " \t\r\n,;:，；：、"
_MOST_ALIGNED = 3
"""For each new statement, so many old ones are tried for a change. The others count as lost."""
_COMMONEST = 30


def _key(statement: Statement) -> tuple[str, ...]:
    """Equal for a repeat. The same line under another heading is another statement."""
    text = statement.text
    wording = text if statement.kind is Kind.CODE else text[:1].lower() + text[1:].rstrip(".。!;；")
    return wording, *statement.subject


def _unrepeated(olds: Sequence[Statement], news: Sequence[Statement]) -> Iterator[Statement]:
    said = set(map(_key, news))
    return (old for old in olds if _key(old) not in said)


def repeated_in(olds: Sequence[Statement], news: Sequence[Statement]) -> Span | None:
    """Where the new memory has every statement of the old one, whole and in the same order."""
    if not olds or is_tied_to_its_day(olds[0].source):
        return None
    remaining, spans = ((_key(new), new.span) for new in news), []
    for key in map(_key, olds):
        if not (found := next((span for other, span in remaining if other == key), None)):
            return None
        spans.append(found)
    return spans[0][0], spans[-1][1]


def repeats(old: str, new: str) -> bool:
    return repeated_in(statements(old), statements(new)) is not None


def lost(
    olds: Sequence[Statement], news: Sequence[Statement], changes: Iterable[tuple[Alignment, Change]]
) -> str:
    """The old memory less what the new one repeats or changes."""
    rests = {pair.old.statement.span: divide(pair, change)[1] for pair, change in changes}
    said = {token.stem for new in news for token in new.tokens()}
    spans: list[Span] = []
    for old in _unrepeated(olds, news):
        if old.span in rests:
            spans += rests[old.span]
        elif old.kind is not Kind.HEADING or len(olds) == 1 or not _is_mere_heading(old, said):
            spans.append(old.span)
    return _excerpt(olds[0].source, (with_markup(olds[0].plain, span) for span in spans)) if spans else ""


def _is_mere_heading(heading: Statement, said: set[str]) -> bool:
    """A date, a label such as "Notes", or a topic that the new memory has too."""
    reading = Reading(heading)
    own = [term for term in reading.terms if is_content(term.token) and not term.kind.is_value]
    return not reading.has(Role.NEGATION) and all(term.stem in said for term in own)


def _excerpt(text: str, spans: Iterable[Span]) -> str:
    """These parts of the text, with a sign where something was left out."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and not any(char.isalpha() for char in text[joined[-1][1] : start]):
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((start, end))
    return " … ".join(text[start:end].strip(_EDGES) for start, end in joined)


@lru_cache(maxsize=4096)
def would_lose(old: str, new: str) -> str:
    """The loss under a mark that no finding speaks of.

    The mark says that something was replaced. If the words do not show what, a memory of one statement
    is taken to be that, and of several statements none is.
    """
    olds, news = statements(old), statements(new)
    changes = list(_changes(comparable(olds), comparable(news)))
    body = [statement for statement in olds if statement.kind is not Kind.HEADING]
    if (
        not changes
        and len(body) <= 1
        and comparable(body) == body
        and not any(is_compound(Reading(each)) for each in body)
    ):
        return ""
    return lost(olds, news, changes)


def _changes(olds: Sequence[Statement], news: Sequence[Statement]) -> Iterator[tuple[Alignment, Change]]:
    readings = [Reading(old) for old in olds]
    holders: dict[str, list[int]] = {}
    for at, reading in enumerate(readings):
        for stem in reading.stems:
            holders.setdefault(stem, []).append(at)
    for new in map(Reading, news):
        shared = Counter(at for stem in sorted(new.stems) for at in holders.get(stem, ())[:_COMMONEST])
        for at, _ in shared.most_common(_MOST_ALIGNED) or [(0, 0)][: len(olds)]:
            if change := find_change(pair := Alignment(readings[at], new)):
                yield pair, change
                break
