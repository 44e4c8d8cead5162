"""Cues: the word features that the router and the classifier use. They need no dictionary and no model."""

import re

_HAN = "\u3400-\u9fff"
_LETTER = rf"[^\W\d_{_HAN}]"
# A word's first five letters serve as its stem. Real stemming takes ten times as long.
_ASCII_WORD_START = re.compile("([a-z]{1,5})[a-z]*")
# These stay strings until first used, because compiling the Chinese range would slow every import.
_WORD_START = rf"({_LETTER}{{1,5}}){_LETTER}*"
_HAN_CHARACTER = f"[{_HAN}]"
_HAN_PAIR = f"(?=([{_HAN}]{{2}}))"
_MAX_CHARACTERS = 400


def cues(text: str) -> list[str]:
    """The starts of words in order, then Chinese characters singly and in pairs."""
    text = text[:_MAX_CHARACTERS].lower()
    if text.isascii():
        return _ASCII_WORD_START.findall(text)
    found = re.findall(_WORD_START, text.replace("ё", "е"))
    if characters := re.findall(_HAN_CHARACTER, text):
        found += characters + re.findall(_HAN_PAIR, text)
    return found
