"""Sentences of English, Russian and Chinese text: where they end, and whether they are questions."""

from __future__ import annotations

import re

from .keywords import STOP_WORDS, has_han, words

_CLOSERS = "\"')]»”’」』）"
_END = re.compile(r"(?<![.!?])[.!?]+[\"')\]]*\s+")
_NON_ASCII_END = "[。！？]+[\"'”’」』）]*|(?<![.!?…])[.!?…]+[\"')\\]»”’]*\\s+|(?<![!?])[!?]+(?![!-~])"
_LIST_MARKER = r"(?:[-*+•]|\d{1,2}[.)])\s+"
_ABBREVIATIONS = frozenset(
    "mr mrs ms dr prof st vs e.g i.e cf approx т.е т.к т.н напр ул им проф св см".split()
)
_ABBREVIATIONS_THAT_MAY_END = frozenset("etc inc ltd jr sr a.m p.m u.s т.д т.п др гг руб тыс млн".split())

_AUXILIARIES = frozenset(
    "am are can could did do does has have is may shall should was were will would".split()
    + "aren't can't couldn't didn't doesn't don't isn't shouldn't won't wouldn't".split()
)
_SUBJECTS = frozenset("i we you he she they it there this that my our your the anyone".split())
_QUESTION_WORDS = frozenset("what which who whom whose when where why how".split())
_CONTRACTED_QUESTION_WORDS = frozenset("what's who's where's how's".split())
_RUSSIAN_QUESTION_WORDS = frozenset(
    "где зачем какая какие какое какой какую кто куда откуда почему разве неужели сколько".split()
)
_HAN_QUESTIONS = "什么 怎么 如何 哪 谁 多少 是不是 有没有 能不能 要不要 是否 请问".split()
_HAN_NOT_QUESTIONS = "什么都 什么也 没什么 不怎么 哪怕 无论 不管 谁都 哪里都".split()


def split(text: str) -> list[str]:
    """A full stop ends a sentence only before a space, so "Python 3.12" and URLs stay whole."""
    found = []
    for line in _lines(text):
        start = 0
        for end in (_END if line.isascii() else re.compile(_NON_ASCII_END)).finditer(line):
            if not _is_abbreviation(line, end.start(), end.end()):
                found.append(line[start : end.end()].strip())
                start = end.end()
        found.append(line[start:].strip())
    return [sentence for sentence in found if sentence]


def is_question(sentence: str) -> bool:
    """Also detects a question without a question mark, as people type them in a chat."""
    bare = sentence.rstrip(_CLOSERS + " ")
    if bare.rstrip("!！").endswith(("?", "？")):
        return True
    if has_han(bare):
        return _is_han_question(bare)
    first, second, *_ = (*words(bare[:60]), "", "")
    if first in _AUXILIARIES:
        return second in _SUBJECTS and not (second in ("the", "my", "our") and bare.endswith("."))
    if first in _QUESTION_WORDS:
        # "When I travel, I like trains" and "What I need is sleep" are statements.
        return second in _AUXILIARIES or (second not in _SUBJECTS and not bare.endswith("."))
    if first in ("как", "что", "когда"):
        return "," not in bare and not bare.endswith(".")
    return first in _CONTRACTED_QUESTION_WORDS or first in _RUSSIAN_QUESTION_WORDS or second == "ли"


def _lines(text: str) -> list[str]:
    """List items lose their markers, and a long line that was wrapped mid-sentence is joined again."""
    lines: list[list[str]] = []
    wrapped = False
    for raw in text.splitlines():
        line = raw.strip()
        marker = re.match(_LIST_MARKER, line) if line and line[0] in "-*+•0123456789" else None
        if wrapped and line[:1].islower():
            lines[-1].append(line)
        else:
            lines.append([line[marker.end() :] if marker else line])
        wrapped = len(line) >= 60 and (line[-1].isalnum() or line[-1] == ",")
    return [" ".join(parts) for parts in lines]


def _is_abbreviation(line: str, stop: int, after: int) -> bool:
    if line[stop:after].rstrip() != ".":
        return False
    word = line[max(stop - 12, 0) : stop].rpartition(" ")[2].lstrip("(")
    following = line[after : after + 12].partition(" ")[0]
    if word.lower() in _ABBREVIATIONS:
        # "см" and "им" are also a unit and a pronoun, as "ms" is a unit.
        return word not in ("ms", "см", "им") or not following[:1].isupper()
    if word.lower() in _ABBREVIATIONS_THAT_MAY_END:
        return following[:1].islower()
    if word == "г":
        return not line[max(stop - 3, 0) : stop - 1].strip().isdigit()  # "Town", or "year" after a number.
    # An initial, unless it names a language or no surname follows: "I prefer plan B. We ..."
    return len(word) == 1 and word.isupper() and word not in "CRIЯ" and following.lower() not in STOP_WORDS


def _is_han_question(text: str) -> bool:
    if text.rstrip("。.!！").endswith(("吗", "呢")):
        return True
    for look_alike in _HAN_NOT_QUESTIONS:
        text = text.replace(look_alike, " ")
    return not text.endswith("。") and any(word in text for word in _HAN_QUESTIONS)
