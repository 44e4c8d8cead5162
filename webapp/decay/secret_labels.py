"""Finds secrets by their label, as in "my password is tulip". A label with no value is not a secret."""

from __future__ import annotations

import re

from .keywords import STOP_WORDS, has_han
from .secret_values import is_placeholder, looks_like_password
from .secret_words import ENDS_VALUE, IT_IS, LABELS, LINK, ORDINARY, ORDINARY_ENDINGS, ORDINARY_HAN, TOPICS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .credentials import Span

_VALUE = (
    r"""\**(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|`([^`\n]{1,200})`|[“«「„]([^”»」“\n]{1,200})[”»」“]|(%s))"""
)
_TOKEN = r"(?:(?!</)[^\s\u3000-\u9fff\uff00-\uffef]){1,200}"
_SENTENCE_END = r"(?<!\n\d)[.!?](?=\s|$)|[。！？\n]"
_HASH_LABEL = r"(?i)(?:commit|提交|коммит|fingerprint|sha)\S{0,4}(?: is| in)?\W{0,3}$"
_TABLE_BODY = r"[^\n]{0,200}\n[ :|-]{3,400}\n((?:(?![ :|-]*\n)[^|\n]*\|.*\n?)+)"
_WINDOW = 200  # How many characters from a label its value may be.


def find_by_label(text: str) -> Iterator[Span]:
    for label in _labels(text):
        if label.lastgroup == "login":
            yield from _login_passwords(text, label)
            continue
        given = _assigned_value(text, label)
        if given:
            yield given
            yield from _more_codes(text, given[1]) if label.lastgroup == "number" else ()
        if label.lastgroup in ("password", "phrase") and not _is_topic(text, label):
            yield from _passwords_nearby(text, label, sentences=1 if given else 2)
            yield from _table_column(text, label)
            yield from _value_after_pronoun(text, label)
        elif not given:
            if label.lastgroup == "api":
                yield from (*_value_after_pronoun(text, label), *_table_column(text, label))
            yield from _key_or_code_after(text, label)


def mentions_secret(sentence: str) -> bool:
    """Whether it mentions a particular password or token, in which case any word could be the secret."""
    for label in (label for label in _labels(sentence) if label.lastgroup != "login"):
        following = re.match(r"[\s:—-]*(\w*)", sentence[label.end() :])
        if _is_topic(sentence, label) or not following:
            if any(_passwords_nearby(sentence, label, sentences=1)):
                return True
            continue
        if label.lastgroup in ("password", "phrase") and not label[0].endswith("words"):
            return True
        is_single = label.lastgroup == "api" or label[0].lower() in ("token", "токен")
        if is_single and following[1] and following[1].lower() not in STOP_WORDS:
            return True
    return False


def _labels(text: str) -> Iterator[re.Match[str]]:
    """The labels in the text. Each match's `lastgroup` is its kind, a key of LABELS."""
    holds = text.lower().__contains__
    kinds = [f"(?P<{kind}>{one})" for kind, (stems, one) in LABELS.items() if any(map(holds, stems.split()))]
    for label in re.finditer("(?ix)" + "|".join(kinds), text) if kinds else ():
        following = text[label.end() : label.end() + 1]
        if not following.isalpha() or has_han(following) or has_han(label[0]):
            yield label


def _is_topic(text: str, label: re.Match[str]) -> bool:
    after = text[label.end() : label.end() + 20].lower()
    word = re.match(r"[ _-]?([a-z]*)", after)
    return bool(word and word[1] in TOPICS) or after[:2] in TOPICS or after[:1] in TOPICS


def _assigned_value(text: str, label: re.Match[str]) -> Span | None:
    """The value that is assigned to the label, or that it is said to be."""
    link = re.compile(LINK).match(text, label.end())
    if not link:
        return _adjacent_value(text, label) if label.lastgroup == "password" else None
    found = re.compile(_VALUE % _TOKEN).match(text, link.end())
    if not found:
        return _han_value(text, link.end()) if label.lastgroup in ("password", "phrase") else None
    is_quoted, (start, end) = not found[5], found.span(found.lastindex or 0)
    if not is_quoted:
        start, end = _trimmed(text, start, end)
    value = text[start:end]
    if not value or is_placeholder(value) or _is_hash(text, start):
        return None
    min_digits = 8 if label.lastgroup == "key" else 3
    if looks_like_password(value) or (value.isdigit() and len(value) >= min_digits):
        return start, end
    is_assigned = (link["sign"] or "").endswith("=")
    if label.lastgroup == "key":
        is_variable = is_assigned and label[0].lower() in ("secret", "token", "pass") and label[0].isupper()
        return (start, end) if is_variable and len(value) >= 6 else None
    if label.lastgroup == "number":
        return None
    if is_quoted or is_assigned:
        return start, end
    return _plain_word_value(text, start, label.lastgroup == "phrase", ends_clause=bool(link["to"]))


def _adjacent_value(text: str, label: re.Match[str]) -> Span | None:
    """A value straight after its label, as in "user ann, password tulip" and in Chinese."""
    if digits := re.compile(r" ?(\d{4,})(?!\w)").match(text, label.end()):
        return digits.span(1)
    is_listed = text[max(label.start() - 2, 0) : label.start()] in (", ", "с ") and not _is_topic(text, label)
    word = re.compile(r" ([^\s,;]{6,60})(?=[,;\n]|$| и )").match(text, label.end())
    return _plain_word_value(text[: word.end()], word.start(1), False, True) if word and is_listed else None


def _plain_word_value(text: str, start: int, is_phrase: bool, ends_clause: bool) -> Span | None:
    """A password that looks like any other word, unless the word is one that describes passwords."""
    clause = re.compile(r"[^\s,;|)，。]+(?:(?<![.!?]) [^\s,;|()，。]+){0,23}")
    run = clause.match(text, start, start + 2 * _WINDOW)
    said = run[0].rstrip(".").split(" ") if run else []
    if is_phrase and len(said) >= 12 and all(word.isalpha() and word.islower() for word in said):
        return start, start + len(" ".join(said))
    kept = next((at for at, word in enumerate(said) if word.lower() in ENDS_VALUE), len(said))
    words = said[:kept]
    if not words or words[0].lower().endswith(ORDINARY_ENDINGS) or (ends_clause and kept < len(said)):
        return None
    is_one = len(words) == 1 and len(words[0]) >= 4 and words[0].lower() not in ORDINARY
    allowed = 1 if words[0] == "correct" else 0  # For the well-known "correct horse battery staple".
    is_several = len(words) >= 3 and sum(word.lower() in ORDINARY for word in words) <= allowed
    if is_one or (is_several and all(word.isalpha() and not word.endswith("ed") for word in words)):
        return _trimmed(text, start, start + len(" ".join(words)))
    return None


def _han_value(text: str, start: int) -> Span | None:
    value = re.compile(r"[^\W\d_]{2,12}(?!\w)").match(text, start)
    if not value or value[0].startswith(ORDINARY_HAN) or value[0].endswith(("的", "了", "吗")):
        return None
    return value.span()


def _passwords_nearby(text: str, label: re.Match[str], sentences: int) -> Iterator[Span]:
    """Whatever looks like a password in the label's sentence, or also in the next."""
    first = max(label.start() - _WINDOW // 2, 0)
    starts = [end.end() for end in re.compile(_SENTENCE_END).finditer(text, first, label.start())]
    last = _sentence_end(text, label.end(), sentences)
    for start, end in _tokens(text, starts[-1] if starts else first, last):
        if looks_like_password(text[start:end]) and not (start < label.end() <= end or _is_hash(text, start)):
            yield start, end


def _more_codes(text: str, start: int) -> Iterator[Span]:
    while code := re.compile(r",? ((?=[\w-]*\d)[\w-]{6,20})(?![\w-])").match(text, start):
        yield code.span(1)
        start = code.end()


def _value_after_pronoun(text: str, label: re.Match[str]) -> Iterator[Span]:
    """As in "I changed my password. It is now tulip."."""
    is_phrase = label.lastgroup == "phrase"
    said = re.compile(IT_IS).search(text, label.end(), _sentence_end(text, label.end(), 2))
    if said and label.lastgroup == "api":
        runs = _tokens(text, said.end(), _sentence_end(text, said.end(), 1))
        yield from [(start, end) for start, end in runs if looks_like_password(text[start:end])][:1]
    elif said and (value := _plain_word_value(text, said.end(), is_phrase, ends_clause=True)):
        yield value


def _login_passwords(text: str, label: re.Match[str]) -> Iterator[Span]:
    """As in "log in as ann with Tulip42", or "ann / Tulip42"."""
    first = max(label.start() - 60, text.rfind("\n", 0, label.start()), 0)
    if not any(sign in text[first : label.end() + _WINDOW] for sign in "0123456789!@#$%^&*"):
        return
    after_user = re.compile(rf"(?: with| / | using| mit| с|,|(?<=\w):(?! )) ?({_TOKEN})")
    for found in after_user.finditer(text, first, _sentence_end(text, label.end(), 1)):
        start, end = _trimmed(text, *found.span(1))
        if looks_like_password(text[start:end]):
            yield start, end


def _key_or_code_after(text: str, label: re.Match[str]) -> Iterator[Span]:
    """The words "key" and "code" have everyday senses, so the value must come right after, or be long."""
    end = _sentence_end(text, label.end(), 1)
    if label.lastgroup == "number":
        number = re.compile(r"(?<![\w.#-])\d{3,}(?:[ -]\d{2,})*(?![\w-]|\.\d)").search(text, label.end(), end)
        before = text[: label.start()][-30:]
        is_verb = label[0] == "pin" and not re.search(r"(?i)\b(?:my|the|his|her|card)\b", before)
        if number and number.start() - label.end() <= 50 and not is_verb:
            yield from (number.span(), *_more_codes(text, number.end()))
        return
    for at, (start, stop) in enumerate(_tokens(text, label.end(), end)):
        is_next = not at and start > label.end() and stop - start >= 8
        is_long = at < 6 and re.compile(r"[\w-]{24,}").fullmatch(text, start, stop)
        if (is_next or is_long) and looks_like_password(text[start:stop]) and not _is_hash(text, start):
            yield start, stop


def _is_hash(text: str, start: int) -> bool:
    return bool(re.search(_HASH_LABEL, text[max(start - 24, 0) : start]))


def _table_column(text: str, label: re.Match[str]) -> Iterator[Span]:
    """The cells under a label in the header of a Markdown table."""
    before = text[max(label.start() - _WINDOW, 0) : label.start()].rpartition("\n")[2]
    table = re.compile(_TABLE_BODY).match(text, label.end())
    if table and "|" in before:
        cells = re.compile(rf"(?m)^(?:[^|\n]*\|){{{before.count('|')}}} *([^|\s]+) *(?:\||$)")
        for cell in cells.finditer(text, *table.span(1)):
            start, end = _trimmed(text, *cell.span(1))
            value = text[start:end]
            if len(value) >= 4 and not is_placeholder(value) and value.lower() not in ORDINARY:
                yield start, end


def _sentence_end(text: str, start: int, sentences: int) -> int:
    ends = [end.end() for end in re.compile(_SENTENCE_END).finditer(text, start, start + _WINDOW)]
    if len(ends) >= sentences:
        return ends[sentences - 1]
    rest = re.compile(_TOKEN).match(text, start + _WINDOW)
    return rest.end() if rest else start + _WINDOW


def _tokens(text: str, start: int, end: int) -> Iterator[Span]:
    return (_trimmed(text, *run.span()) for run in re.compile(_TOKEN).finditer(text, start, end))


def _trimmed(text: str, start: int, end: int) -> Span:
    run = text[start:end]
    first = end - len(run.lstrip("\"'`(*“«"))
    return first, max(start + len(run.rstrip(".,;:\"'`)*”»")), first)
