"""The text on which the editor of a correction opens. A person reads it before anything is written."""

import re
from collections.abc import Sequence

from webapp.decay import credentials
from webapp.detect.loss import repeated_spans
from webapp.display import one_line
from webapp.domain import Finding, Flag, Memory, Span
from webapp.text.markdown import Kind
from webapp.text.removal import as_clause, without
from webapp.text.statements import statements, with_markup

_SECRET_CUT = "[removed]"
_MOST_WORDS_SWAPPED = 4


def for_finding(finding: Finding) -> str:
    """The old text with the new value in place of the outdated one, or else without the outdated words."""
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
    # Removing half a clause would leave a fragment, so the new memory's words go in its place.
    return (is_clause and _rest(old, [span])) or _replaced(old, [span], [one_line(finding.evidence)])


def for_flag(flag: Flag) -> str:
    text = flag.memory.text
    if flag.correction:
        return flag.correction
    if flag.kind == "secret":
        secrets = credentials.find(text)
        return _replaced(text, secrets, [_SECRET_CUT] * len(secrets))
    # A path has more often moved than gone, so the person types the new one.
    return (flag.kind in ("status", "expired") and _rest(text, flag.spans)) or text


def leaves_nothing(flag: Flag) -> bool:
    """Whether the flag is about all that the memory says."""
    if flag.kind not in ("status", "expired") or flag.correction:
        return flag.kind == "junk" and not flag.correction
    if flag.spans:
        return not _rest(flag.memory.text, flag.spans)
    return is_one_item(flag.memory.text)


def is_one_item(text: str) -> bool:
    """Whether it is one statement, or nothing but unticked boxes."""
    body = [each.text for each in statements(text) if each.kind is not Kind.HEADING and not each.is_lead_in]
    return len(body) <= 1 or all(said.startswith("[ ]") for said in body)


def for_merge(kept: Memory, other: Memory, finding: Finding | None) -> str:
    """The text of `kept`, and then what only `other` says. `finding` is that on `other`, if any."""
    rest = other.text
    if finding and finding.new.id == kept.id and (stale := _stale_span(finding)):
        span, is_clause = as_clause(rest, stale)
        rest = _rest(rest, [span]) if is_clause and not _renamed(finding) else for_finding(finding)
    text, rest = kept.text.strip(), _rest(rest, repeated_spans(rest, kept.text))
    is_document = "\n" in text + rest
    return (
        text + ("\n\n" if is_document else " " if text.endswith((".", "。", "!")) else "\n") + rest
    ).strip()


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
