"""What the router and the classifier see of a text's wording. It needs no dictionary and no model."""

import re

_HAN = "\u3400-\u9fff"
_LETTER = rf"[^\W\d_{_HAN}]"
# Five letters stand in for a stem, which would cost ten times as much.
_ASCII_WORD_START = re.compile("([a-z]{1,5})[a-z]*")
# Compiled on first use: each mention of the Chinese range takes milliseconds.
_WORD_START = rf"({_LETTER}{{1,5}}){_LETTER}*"
_HAN_CHARACTER = f"[{_HAN}]"
_HAN_PAIR = f"(?=([{_HAN}]{{2}}))"
_LONGEST = 400


def cues(text: str) -> list[str]:
    """The starts of words in order, then Chinese characters singly and in pairs."""
    text = text[:_LONGEST].lower()
    if text.isascii():
        return _ASCII_WORD_START.findall(text)
    found = re.findall(_WORD_START, text.replace("ё", "е"))
    if characters := re.findall(_HAN_CHARACTER, text):
        found += characters + re.findall(_HAN_PAIR, text)
    return found
