"""Flags work in progress, to-dos, blockers, open bugs and what was "currently" so."""

import re
from dataclasses import dataclass

from webapp.detect.flags import status_words as words
from webapp.detect.flags.entry import Entry, as_written, is_heading, wording
from webapp.domain import Flag
from webapp.text.statements import Statement
from webapp.text.tokens import fold

_EMPTY_BOX = re.compile(r"\[ \] \S")
_NAME_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_DECORATION = re.compile(r"\([^()]{0,80}\)|[^\w.]|_")
_LABEL_END = re.compile(r"[:：](?!\d\d)| / | [—–-] ")
# Code or a link, as in an index line, only refers to something by its name.
_PLAIN_LABEL = re.compile(r"(?:(?!\]\()[^`]){1,100}")
_LEAST_SHARE, _MOST_LABELS, _QUOTED_OF_CUE = 0.4, 3, 20


@dataclass(frozen=True, slots=True)
class _Status:
    statement: Statement
    reason: str
    cue: str = ""
    """The phrase that shows it. Empty if a label or a box does."""


def flag(entry: Entry) -> Flag | None:
    if not _has_a_stem(entry.folded):
        return None
    found = [status for at, each in enumerate(entry.prose) if (status := _status(each, is_first=not at))]
    if any(each.reason == words.BUG for each in found) and words.SOLVED.search(entry.folded):
        found = [each for each in found if each.reason != words.BUG or each.cue]
    stale = [each.statement for each in found]
    labelled = [each for each in found if not each.cue]
    # A phrase in passing does not make a long note a status.
    if not found or not (labelled or entry.share(stale) >= _LEAST_SHARE):
        return None
    first = (labelled or found)[0]
    reason = f"{first.reason}: {entry.quote(as_written(first.statement), first.cue)}."
    return Flag(entry.memory, "status", reason, spans=entry.spans(stale), since=entry.written_by)


def _has_a_stem(folded: str) -> bool:
    return any(map(folded.__contains__, words.STEMS))


def _status(statement: Statement, is_first: bool) -> _Status | None:
    said, above = wording(statement), fold(": ".join(statement.subject))
    if not _has_a_stem(f"{above} {said}") or is_heading(statement):
        return None
    if words.DONE.search(said) or words.PROCEDURE.search(above):
        return None
    if _EMPTY_BOX.match(said):
        return _Status(statement, words.TO_DO)
    reason = _reason_by_label(statement, is_first)
    is_achieved = reason == words.CURRENT and words.ACHIEVED.search(said)
    if reason and not (is_achieved or words.DONE.search(above) or words.STANDING.search(said)):
        return _Status(statement, reason)
    for reason, phrase in words.PHRASES.items():
        if cue := phrase.search(said):
            is_general = words.GENERAL.search(said) or words.PAST.search(said, 0, cue.end())
            return None if is_general else _Status(statement, reason, cue[0][-_QUOTED_OF_CUE:])
    return None


def _reason_by_label(statement: Statement, is_first: bool) -> str:
    """From the nearest of its labels and headings that names open work."""
    # In "TODO: add retries. The port is 80." the label does not reach the second sentence.
    headings = statement.subject if is_first or statement.is_in_a_document else ()
    labels = [label for heading in headings for label in _LABEL_END.split(heading)]
    labels += _LABEL_END.split(as_written(statement), _MOST_LABELS)[:-1]
    for label in filter(_PLAIN_LABEL.fullmatch, reversed(labels)):
        # An entity's name counts as a label, so "OpenTasks" and "open_tasks" are read as two words.
        name = " ".join(_DECORATION.sub(" ", fold(_NAME_JOINT.sub(" ", label))).split())
        reasons = [reason for reason, pattern in words.LABELS.items() if pattern.fullmatch(name)]
        if reasons and not words.OTHER_LABEL.match(name):
            return reasons[0]
    return ""
