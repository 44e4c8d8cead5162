"""What of an old memory a newer one repeats, and what a purge of the old one would lose."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from webapp.detect.language import tasks
from webapp.detect.language.alignment import Alignment
from webapp.detect.language.lexicon import Role
from webapp.detect.language.parsed import ParsedStatement
from webapp.detect.language.patterns import Change, find_change
from webapp.detect.language.phrases import is_compound, rest_besides, split_outdated
from webapp.detect.language.terms import is_content
from webapp.detect.timeline import is_tied_to_its_day
from webapp.domain import Span
from webapp.text.markdown import Kind
from webapp.text.statements import Statement, comparable, statements, with_markup

_EDGES = " \t\r\n,;:，；：、"
_MOST_ALIGNED = 3
"""How many old statements are tried for a change with each new one. The others count as lost."""
_MOST_PER_STEM = 30
_MOST_WORDS_ON_TRUST = 3
"""A model's word alone can make a memory wholly replaced only if its successor lacks this few words."""


def _key(statement: Statement) -> tuple[str, ...]:
    """Equal for two statements that say the same. One line under two headings is two statements."""
    text = statement.text
    wording = text if statement.kind is Kind.CODE else text[:1].lower() + text[1:].rstrip(".。!;；")
    return wording, *statement.subject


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


def repeated_spans(old: str, new: str) -> list[Span]:
    """The statements of `old` that `new` has too."""
    repeated = set(map(_key, statements(new)))
    return [with_markup(each.plain, each.span) for each in statements(old) if _key(each) in repeated]


def repeats(old: str, new: str) -> bool:
    return repeated_in(statements(old), statements(new)) is not None


def lost(
    olds: Sequence[Statement], news: Sequence[Statement], changes: Iterable[tuple[Alignment, Change]]
) -> str:
    """The old memory less what the new one repeats or changes."""
    return _lost(olds, news, _rests(changes))


def _rests(changes: Iterable[tuple[Alignment, Change]]) -> dict[Span, list[Span]]:
    """For each changed statement, the parts of it that still hold."""
    return {pair.old.statement.span: split_outdated(pair, change)[1] for pair, change in changes}


def _lost(olds: Sequence[Statement], news: Sequence[Statement], rests: Mapping[Span, list[Span]]) -> str:
    repeated = set(map(_key, news))
    said = {token.stem for new in news for token in new.tokens()}
    spans: list[Span] = []
    for old in (old for old in olds if _key(old) not in repeated):
        if old.span in rests:
            spans += rests[old.span]
        elif old.kind is not Kind.HEADING or len(olds) == 1 or not _is_mere_heading(old, said):
            spans.append(old.span)
    return _excerpt(olds[0].source, (with_markup(olds[0].plain, span) for span in spans)) if spans else ""


def _is_mere_heading(heading: Statement, said: set[str]) -> bool:
    """Whether it holds no fact: it is a date, a label such as "Notes", or a topic of both memories."""
    parsed = ParsedStatement(heading)
    own = [term for term in parsed.terms if is_content(term.token) and not term.kind.is_value]
    return not parsed.has(Role.NEGATION) and all(term.stem in said for term in own)


def _excerpt(text: str, spans: Iterable[Span]) -> str:
    """These parts of the text, with "…" where something was left out."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and not any(char.isalpha() for char in text[joined[-1][1] : start]):
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((start, end))
    return " … ".join(text[start:end].strip(_EDGES) for start, end in joined)


@lru_cache(maxsize=4096)
def would_lose(old: str, new: str) -> str:
    """What a purge of `old` loses, for a mark that has no finding. Pages ask this for every mark they list.

    The mark says that something was replaced. If the words do not show what, a memory of one statement
    counts as wholly replaced, and a longer one loses every statement that is not repeated.
    """
    olds, news = statements(old), statements(new)
    changes = list(_changes(comparable(olds), comparable(news)))
    body = [statement for statement in olds if statement.kind is not Kind.HEADING]
    is_one_statement = len(body) <= 1 and comparable(body) == body
    if not changes and is_one_statement and not any(is_compound(ParsedStatement(each)) for each in body):
        return ""
    return lost(olds, news, changes)


def would_lose_besides(old: str, new: str, stale: Span) -> str:
    """What a purge of `old` loses, when a model says that its words at `stale` are outdated.

    The model could quote the whole text, so it is believed about one clause at most, and only about one that
    has a subject in common with `new`. The result is empty only if that of `would_lose` is too.
    """
    olds, news = statements(old), statements(new)
    rests = _rests(_changes(comparable(olds), comparable(news)))
    quoted = [each for each in comparable(olds) if each.span[0] < stale[1] and stale[0] < each.span[1]]
    if any(each.span in rests for each in quoted):
        return _lost(olds, news, rests)
    parsed_news = [ParsedStatement(each) for each in comparable(news)]
    pairs = (Alignment(parsed, other) for parsed in map(ParsedStatement, quoted) for other in parsed_news)
    pair = max((p for p in pairs if p.has_common_subject), key=lambda p: len(p.shared), default=None)
    if pair is None:
        return _lost(olds, news, rests) or old.strip()
    rests[pair.old.statement.span] = rest_besides(pair, stale)
    return _lost(olds, news, rests) or would_lose(old, new) or _unless_plausible(pair)


def _unless_plausible(pair: Alignment) -> str:
    """The old statement, unless it is short and the new one tells of a change or has another value in it."""
    new = pair.new
    shows_change = new.announces_change or new.hints_at_change or tasks.is_done(new) or pair.slot
    return "" if shows_change and len(pair.removed) <= _MOST_WORDS_ON_TRUST else pair.old.statement.text


def _changes(olds: Sequence[Statement], news: Sequence[Statement]) -> Iterator[tuple[Alignment, Change]]:
    parsed_olds = [ParsedStatement(old) for old in olds]
    olds_with: dict[str, list[int]] = {}
    for at, parsed in enumerate(parsed_olds):
        for stem in parsed.stems:
            olds_with.setdefault(stem, []).append(at)
    for new in map(ParsedStatement, news):
        shared = Counter(at for stem in sorted(new.stems) for at in olds_with.get(stem, ())[:_MOST_PER_STEM])
        for at, _ in shared.most_common(_MOST_ALIGNED) or [(0, 0)][: len(olds)]:
            if change := find_change(pair := Alignment(parsed_olds[at], new)):
                yield pair, change
                break
