"""The parts of a statement that can each be true or outdated by themselves."""

import re
from collections.abc import Sequence
from itertools import takewhile

from webapp.detect.language import lexicon, tasks
from webapp.detect.language.alignment import Alignment, mentioned_in, topical
from webapp.detect.language.lexicon import Role
from webapp.detect.language.parsed import ParsedStatement
from webapp.detect.language.patterns import Change
from webapp.detect.language.terms import Kind, Term, is_content
from webapp.domain import Span
from webapp.text.statements import ends_short_line
from webapp.text.tokens import Token

Phrase = Sequence[Token]

_PAUSES = frozenset(",;—–|。!?")
_SETTING = re.compile(r"(?:^|\s)\w+=\S")
_ASIDES = frozenset("( with for as in on at from since after before during when if для в на с по".split())


def phrases(parsed: ParsedStatement) -> list[Phrase]:
    """Cut at punctuation, around brackets, after a label, and before words such as "and", "with" and "so"."""
    statement, groups, depth = parsed.statement, [list[Token]()], 0
    for at, token in enumerate(parsed.all_tokens):
        word = "" if token.start in statement.code else token.word
        following = statement.plain[token.end : token.end + 1]
        if not depth and word and _is_pause(parsed, at):
            groups.append([])
        elif not depth and (word == "(" or _starts_phrase(groups, word, following)):
            groups.append([token])
        else:
            groups[-1].append(token)
        if (word == ")" and depth == 1) or ends_short_line(statement.plain, token.end):
            groups.append([])
        depth = max(depth + (word == "(") - (word == ")"), 0)
    return [group for group in groups if group] or [parsed.all_tokens]


def is_compound(parsed: ParsedStatement) -> bool:
    """Whether one sentence holds several facts: clauses, a list of three, or settings as in "a=1 b=2"."""
    body = parsed.all_tokens[parsed.body].start if parsed.label else 0
    parts = [part for part in phrases(parsed) if part[0].start >= body and part[0].word not in _ASIDES]
    clauses = sum(_is_clause(parsed, part) for part in parts)
    return clauses > 1 or len(parts) > 2 or len(_SETTING.findall(parsed.statement.text)) > 1


def _is_clause(parsed: ParsedStatement, phrase: Phrase) -> bool:
    if phrase[0].word == "and" and len(phrase) < 4:
        return False
    said = sum(is_content(token) or lexicon.ROLES.get((token.word,)) is Role.NEGATION for token in phrase)
    follows_comma = parsed.statement.plain[: phrase[0].start].rstrip().endswith(",")
    return said >= (3 if follows_comma else 2)


def _is_pause(parsed: ParsedStatement, at: int) -> bool:
    token = parsed.all_tokens[at]
    return (
        token.word in _PAUSES
        or (token.word == "." and at == len(parsed.all_tokens) - 1)
        or parsed.statement.plain[token.start - 1 : token.end + 1] == " - "
        or (bool(parsed.label) and at == parsed.body - 1)
    )


def _starts_phrase(groups: Sequence[Phrase], word: str, following: str) -> bool:
    """There is no new phrase in "+3", "Alice and Bob review" or "is built with Make"."""
    before = groups[-1]
    if word == "with":
        return len(before) > 2 and before[-2].word not in lexicon.AUXILIARIES
    if word == "and":
        return len(groups) > 1 or len(before) > 1
    return word in lexicon.JOINERS and not (word == "+" and following.isdigit())


def span_of(tokens: Phrase) -> Span:
    return tokens[0].start, tokens[-1].end


def _count_in(phrase: Phrase, terms: Sequence[Term]) -> int:
    start, end = span_of(phrase)
    return sum(start <= term.token.start < end for term in terms)


def evidence_span(pair: Alignment, change: Change) -> Span:
    """The words of the new statement that show the change."""
    new = pair.new
    if change.is_mention:
        start, end = span_of([term.token for term in change.added])
        while start - 1 in new.statement.code:
            start -= 1
        while end in new.statement.code:
            end += 1
        return start, end
    wanted = [*change.added, *new.former, *(term for term in new.terms if term.stem in pair.old.stems)]
    parts = phrases(new)
    parts = [part for part in parts if _count_in(part, wanted)] or parts
    return parts[0][0].start, parts[-1][-1].end


def split_outdated(pair: Alignment, change: Change) -> tuple[Span, list[Span]]:
    """The old statement's outdated phrase, and its other phrases that the new one does not repeat."""
    parts = phrases(pair.old)
    counts = [_count_in(part, change.removed) for part in parts]
    if change.is_reworded and change.added:
        # The outdated words are unknown, so only the phrase most like the new statement counts as outdated.
        names = [term for term in change.removed if term.kind is not Kind.WORD]
        ranks = [
            (n and part[0].word != "(", _count_in(part, pair.shared), bool(_count_in(part, names)), n)
            for part, n in zip(parts, counts, strict=True)
        ]
        first = last = ranks.index(max(ranks))
    else:
        first = last = counts.index(max(counts))
        while first and counts[first - 1]:
            first -= 1
        while last + 1 < len(parts) and counts[last + 1]:
            last += 1
    # Include the phrase before, if this one lacks its subject: a table cell, or "with Ida is at noon".
    lacks_subject = parts[first][0].word == "with" or not _count_in(parts[first], topical(pair.old.terms))
    if first and lacks_subject and not _is_lost(pair, parts[first - 1]):
        first -= 1
    outdated, tail = _split_tail(pair, change, parts[last])
    rest = [part for part in (*parts[:first], tail, *parts[last + 1 :]) if _is_lost(pair, part)]
    words = [token for part in (*parts[first:last], outdated) for token in part]
    is_joined = len(words) > 1 and words[0].word in lexicon.JOINERS - {"without"}
    rest += [[term.token] for term in _modifiers(pair, change) if _count_in(words, [term])]
    return span_of(words[is_joined:]), [span_of(part) for part in rest]


def rest_besides(pair: Alignment, stale: Span) -> list[Span]:
    """The old statement's words that the new one does not repeat, other than one clause within `stale`."""
    parts = phrases(pair.old)
    quoted = [part for part in parts if part[0].start < stale[1] and stale[0] < part[-1].end]
    if is_compound(pair.old):
        quoted = sorted(quoted, key=lambda part: -_count_in(part, pair.shared))[:1]
    rest = [part for part in parts if part not in quoted and _is_lost(pair, part)]
    for part in quoted:
        sides = [t for t in part if t.end <= stale[0]], [t for t in part if t.start >= stale[1]]
        if sum(_is_lost(pair, [token]) for side in sides for token in side) > 1:  # One may be the verb.
            rest += [side for side in sides if _is_lost(pair, side)]
    return [span_of(part) for part in rest]


def _modifiers(pair: Alignment, change: Change) -> list[Term]:
    """Words that describe something both statements name, and that the new one drops: "diabetic father"."""
    old = pair.old
    if change.is_reworded and not change.added:
        return []
    shared = {term.index for term in pair.shared}
    found = []
    for term in reversed(topical(pair.removed)):
        step = 2 if old.word_at(term.index + 1) in ("的", "and") else 1
        is_partner = old.word_before(term) == "and" and term.index - 2 in shared
        is_verb = term.token.word.endswith("s") or old.word_before(term) in ("i", "we", "to")
        is_changed = (
            pair.has_substitute(term)
            or term.stem in pair.new.stems
            or (not change.is_reworded and term in change.removed)
        )
        is_other_name = term.kind is Kind.NAME and not change.is_reworded and not change.is_mention
        if (is_partner or is_other_name or (term.index + step in shared and not is_verb)) and not is_changed:
            found.append(term)
            shared.add(term.index)
    return found


def unaccounted(pair: Alignment, change: Change) -> list[Term]:
    """The outdated phrase's words that the new statement neither changes nor repeats."""
    start, end = split_outdated(pair, change)[0]
    terms = [term for term in topical(pair.old.terms) if start <= term.token.start < end]
    terms = [term for term in terms if not tasks.is_status_word(term)]
    known = [*mentioned_in(terms, pair.new), *(() if change.is_reworded else change.removed)]
    return [term for term in terms if term not in known and term.stem not in lexicon.ONE_VALUED]


def _split_tail(pair: Alignment, change: Change, phrase: Phrase) -> tuple[Phrase, Phrase]:
    """What follows the changed value can be a fact of its own, with no comma or "and" to say so."""
    removed = [term for term in change.removed if _count_in(phrase, [term])]
    if change.is_reworded or change.is_mention or not removed:
        return phrase, []
    end = removed[-1].token.end
    while end in pair.old.statement.code:
        end += 1
    tail = [token for token in phrase if token.start >= end]
    if len(tail) == 1 and removed[-1].kind is Kind.NUMBER and change.added[-1:] != pair.new.terms[-1:]:
        return phrase, []  # What is counted, as in "3 attempts" and "10 tries".
    same = list(takewhile(lambda token: not _is_lost(pair, [token]), tail))
    tail = tail[max((at + 1 for at, token in enumerate(same) if is_content(token)), default=0) :]
    return (phrase[: len(phrase) - len(tail)], tail) if _is_lost(pair, tail) else (phrase, [])


def _is_lost(pair: Alignment, phrase: Phrase) -> bool:
    said = {token.stem for token in pair.new.all_tokens} | pair.new.subject
    return any(
        token.stem not in said
        and (
            (is_content(token) and token.stem not in lexicon.UNITS)
            or lexicon.ROLES.get((token.word,)) is Role.NEGATION
        )
        for token in phrase
    )
