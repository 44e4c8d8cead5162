"""Flags a memory that is nothing but chatter, a heading, tool output or an unfilled template."""

import re

from webapp.detect.flags import junk_words as words
from webapp.detect.flags import templates
from webapp.detect.flags.entry import Entry, as_written, is_heading, wording
from webapp.domain import Flag
from webapp.text.tokens import fold

_OPENING = re.compile(r"^[\[(]?20\d\d-\d\d-\d\d[\d: ]{0,9}[\])]?:? ?|^(?:user|assistant): ")
_HEADING = re.compile(r"#{1,6} [^:]*|[^:]*:\*{0,2}")
_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|[^\s#\u3400-\u9fff]+")
_TIME_STAMP = re.compile(r"\d:\d\d|\d-\d\d-\d")
_LONGEST, _LONGEST_CHATTER, _LONGEST_CHECK, _LONGEST_FINDING = 20_000, 120, 400, 60
_MOST_WORDS_IN_HEADING = 3


def flag(entry: Entry) -> Flag | None:
    if entry.secrets:
        return None
    if _has_no_words(entry.text):
        reason = f"It has no words: {entry.quote(entry.text)}." if entry.text.strip() else "It is blank."
        return Flag(entry.memory, "junk", reason)
    for name, is_it in _KINDS if len(entry.text) <= _LONGEST else ():
        if is_it(entry):
            return Flag(entry.memory, "junk", f"It is {name}: {entry.quote(entry.text)}.")
    return None


def _has_no_words(text: str) -> bool:
    return not any(map(str.isalnum, text))


def _is_chatter(entry: Entry) -> bool:
    if len(entry.text) > _LONGEST_CHATTER:
        return False
    said = _OPENING.sub("", entry.folded.strip().lstrip("-( "))
    # With a colon it is a field and its value, such as "Done: yes".
    if words.CHATTER.match(said) and ":" not in said:
        return _has_no_words(words.CHATTER.sub("", said))
    return bool(words.GIT_CHORE.fullmatch(said.replace("`", "")))


def _is_bare_heading(entry: Entry) -> bool:
    """A longer heading may state a fact by itself."""
    lines = (line.strip() for line in entry.folded.splitlines() if not _has_no_words(line))
    return all(
        _HEADING.fullmatch(line) and len(_WORD.findall(line)) <= _MOST_WORDS_IN_HEADING for line in lines
    )


def _is_stack_trace(entry: Entry) -> bool:
    lines = filter(None, entry.text.splitlines())
    return all(map(words.TRACE_LINE.match, lines)) and bool(words.TRACE.search(entry.text))


def _is_session_header(entry: Entry) -> bool:
    lines = entry.folded.splitlines()
    return (
        bool(words.SESSION_FIELD.search(entry.folded))
        and len(lines) > 1
        and all(map(words.SESSION_LINE.fullmatch, lines))
    )


def _is_test_receipt(entry: Entry) -> bool:
    if not words.PASSED.search(entry.folded):
        return False
    body = [each for each in entry.statements if not (is_heading(each) or each.text.startswith("$ "))]
    # Under "Switched to pnpm:" the results are evidence for a fact.
    headings = (_OPENING.sub("", fold(name)) for each in body for name in each.subject[-1:])
    return (
        bool(body)
        and all(words.PASSED.search(fold(as_written(each))) for each in body)
        and all(_has_no_words(words.RESULT.sub("", _OPENING.sub("", wording(each)))) for each in body)
        and all(_has_no_words(name) or words.RESULTS_HEADING.search(name) for name in headings)
    )


def _is_empty_check(entry: Entry) -> bool:
    """A routine check whose every statement, or whose stated outcome, is that there was nothing."""
    text = entry.folded
    if len(text) > _LONGEST_CHECK or not words.NOTHING_FOUND.search(text) or words.MORE_TO_IT.search(text):
        return False
    if _has_no_words(words.NOTHING_FOUND.sub("", _OPENING.sub("", text))):
        return True
    if not words.CHECK.search(first_line := text.partition("\n")[0]):
        return False
    body = [wording(each) for each in entry.statements if not is_heading(each)]
    findings = [said for said in body if words.NOTHING_FOUND.search(said) and len(said) <= _LONGEST_FINDING]
    if _TIME_STAMP.search(first_line) and any(map(words.OUTCOME.match, findings)):
        return True
    return bool(findings) and all(said in findings or words.ONLY_CHECKED.fullmatch(said) for said in body)


_KINDS = (
    ("chatter", _is_chatter),
    ("a stack trace", _is_stack_trace),
    ("the header of a chat session", _is_session_header),
    ("an unfilled template", lambda entry: templates.is_unfilled(entry.folded)),
    ("a bare heading", _is_bare_heading),
    ("a receipt of a test run", _is_test_receipt),
    ("a check that found nothing", _is_empty_check),
)
