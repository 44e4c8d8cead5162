"""The text on which the editor of a correction opens. A person reads it before anything is written.

No write changes a heading, so a proposal is made from the bodies alone.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from webapp.decay import credentials
from webapp.detect.loss import repeated_spans, would_lose
from webapp.display import one_line
from webapp.domain import Finding, Flag, Memory, Span, Verdict, words_of
from webapp.text.headings import body_in_rewrite, with_body
from webapp.text.markdown import Kind
from webapp.text.quotes import locate
from webapp.text.removal import as_clause, without
from webapp.text.statements import statements, with_markup

SECRET_CUT = "[removed]"
_FILE_TITLE = re.compile(r"\A# .*\n+")
_MOST_WORDS_SWAPPED, _FEWEST_WORDS_ALONE = 4, 3


def for_finding(finding: Finding) -> str:
    """The old text with the new value in place of the outdated one, or else without the outdated words."""
    old, new, body = finding.old, finding.new, _for_finding(_of_bodies(finding))
    # A copy of the entry beside it mends nothing. The old one is better marked.
    is_copy = finding.verdict is Verdict.DUPLICATE or (old.heading and with_body(old, body) == new.text)
    return old.text if is_copy and not finding.correction else with_body(old, body)


def _for_finding(finding: Finding) -> str:
    if finding.correction:
        return finding.correction
    old, (olds, news) = finding.old.text, _highlighted(finding)
    if names := _renamed(finding):
        return re.sub(rf"(?<![\w-]){re.escape(names[0])}(?![\w-])", lambda found: names[1], old)
    if _is_swap(finding, olds, news):
        return _replaced(old, finding.old_spans, news)
    if not (stale := _stale_span(finding)):
        return old
    span, is_clause = as_clause(old, stale)
    if is_clause and (rest := _rest(old, [span])):
        is_scrap = len(words_of(rest)) < _FEWEST_WORDS_ALONE and is_one_item(old)
        return old if is_scrap else rest
    beyond = words_of(old[slice(*span)]) - words_of(finding.stale)
    if len(beyond & words_of(finding.loses)) >= _FEWEST_WORDS_ALONE:
        return old  # The clause says more than what is outdated, and a proposal must not drop that.
    # Removing half a clause would leave a fragment, so the new memory's words go in its place.
    evidence, is_all = one_line(finding.evidence), span == (0, len(old))
    says_enough = len(words_of(evidence)) >= (_FEWEST_WORDS_ALONE if is_all else 1)
    return _replaced(old, [span], [evidence]) if says_enough else old


def for_flag(flag: Flag) -> str:
    memory, body = flag.memory, flag.memory.body
    if flag.correction:
        body = body_in_rewrite(flag.correction, memory)
    elif flag.kind == "secret":
        secrets = _in_body(memory, credentials.find(memory.text))
        body = _replaced(body, secrets, [SECRET_CUT] * len(secrets))
    elif flag.kind in ("status", "expired"):  # A dead path has more often moved, so the person types it.
        body = _rest(body, _in_body(memory, flag.spans)) or body
    return with_body(memory, body)


def leaves_nothing(flag: Flag) -> bool:
    """Whether the flag is about all that the memory says."""
    if flag.kind not in ("status", "expired") or flag.correction:
        return flag.kind == "junk" and not flag.correction
    if spans := _in_body(flag.memory, flag.spans):
        return not _rest(flag.memory.body, spans)
    return is_one_item(flag.memory.body)


def is_one_item(text: str) -> bool:
    """Whether it is one statement, or nothing but unticked boxes."""
    body = [each.text for each in statements(text) if each.kind is not Kind.HEADING and not each.is_lead_in]
    return len(body) <= 1 or all(said.startswith("[ ]") for said in body)


def for_merge(kept: Memory, other: Memory, finding: Finding | None) -> str:
    """The text of `kept`, and then what only `other` says. `finding` is that on `other`, if any."""
    rest, finding = other.body, finding and _of_bodies(finding)
    if finding and finding.new.id == kept.id and (stale := _stale_span(finding)):
        span, is_clause = as_clause(rest, stale)
        rest = _rest(rest, [span]) if is_clause and not _renamed(finding) else _for_finding(finding)
    rest = _FILE_TITLE.sub("", rest) if other.file else rest
    text, rest = kept.body.strip(), _rest(rest, repeated_spans(rest, kept.body))
    gap = "\n\n" if "\n" in text + rest else " " if text.endswith((".", "。", "!")) else "\n"
    return with_body(kept, (text + gap + rest).strip())


def lost_in_merge(other: Memory, merged: Memory) -> str:
    """What a purge of `other` loses. Words that were copied are not lost, whatever they now stand under."""
    text = merged.text.lower()
    parts = (each for piece in would_lose(other.body, merged.body).split(" … ") for each in statements(piece))
    said = (each.excerpt(each.span) for each in parts if each.kind is not Kind.HEADING)
    return " … ".join(words for words in said if not locate(words.lower().rstrip(".。!;；"), text))


def _of_bodies(finding: Finding) -> Finding:
    """The finding as it would be if neither memory had a heading."""
    old, new = finding.old, finding.new
    stale = _in_body(old, list(filter(None, [_stale_span(finding)])))
    at = new.text.find(finding.evidence)
    evidence = _in_body(new, [(at, at + len(finding.evidence))])
    quoted = "".join(new.body[slice(*span)] for span in evidence) if at >= 0 else finding.evidence
    return replace(
        finding,
        old=replace(old, text=old.body, heading=""),
        new=replace(new, text=new.body, heading=""),
        old_spans=_in_body(old, finding.old_spans),
        new_spans=_in_body(new, finding.new_spans),
        stale="".join(old.body[slice(*span)] for span in stale),
        evidence=quoted,
        correction=finding.correction and body_in_rewrite(finding.correction, old),
    )


def _in_body(memory: Memory, spans: Sequence[Span]) -> tuple[Span, ...]:
    """The parts of these spans of its text that lie in its body, counted from there."""
    shift = len(memory.text) - len(memory.body)
    return tuple((max(start - shift, 0), end - shift) for start, end in spans if end > shift)


def _renamed(finding: Finding) -> tuple[str, str] | None:
    """The former name and the new one. A rename highlights both in the new text."""
    olds, news = _highlighted(finding)
    return (news[0], news[1]) if len(news) == 2 and olds == news[:1] else None


def _highlighted(finding: Finding) -> tuple[list[str], list[str]]:
    olds = [finding.old.text[slice(*span)] for span in finding.old_spans]
    return olds, [finding.new.text[slice(*span)] for span in finding.new_spans]


def _is_swap(finding: Finding, olds: Sequence[str], news: Sequence[str]) -> bool:
    """Whether the highlights are one value and its replacement, rather than whole phrases."""
    is_exact = len(olds) == len(news) == 1 and olds[0].strip("`* ") != finding.stale.strip("`* ")
    return is_exact and all(len(words.split()) <= _MOST_WORDS_SWAPPED for words in (*olds, *news))


def _stale_span(finding: Finding) -> Span | None:
    """Where `stale` is in the old text. If it is there twice, the highlights tell which."""
    text, size = finding.old.text, len(finding.stale)
    highlight = finding.old_spans[0][0] if finding.old_spans else 0
    start = text.find(finding.stale, max(highlight - size, 0)) if size else -1
    return (start, start + size) if start >= 0 else None


def _rest(text: str, spans: Sequence[Span]) -> str:
    """The text without the spans. Empty if only headings would remain."""
    parsed = statements(text)
    rest = without(text, [with_markup(parsed[0].plain, span) for span in spans] if parsed else spans)
    return (
        rest
        if any(each.kind is not Kind.HEADING and not each.is_lead_in for each in statements(rest))
        else ""
    )


def _replaced(text: str, spans: Sequence[Span], values: Sequence[str]) -> str:
    for (start, end), value in sorted(zip(spans, values, strict=True), reverse=True):
        text = text[:start] + value + text[end:]
    return text
