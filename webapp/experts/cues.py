"""What the router and the classifier see of a text's wording. It needs no dictionary and no model."""

import re

_HAN = "\u3400-\u9fff"
_LETTER = rf"[^\W\d_{_HAN}]"
# Five letters stand in for a stem, which would cost ten times as much.
_WORD_START = re.compile(rf"({_LETTER}{{1,5}}){_LETTER}*")
_HAN_CHARACTER = re.compile(f"[{_HAN}]")
_HAN_PAIR = re.compile(f"(?=([{_HAN}]{{2}}))")
_LONGEST = 400


def cues(text: str) -> list[str]:
    """The starts of words in order, then Chinese characters singly and in pairs."""
    text = text[:_LONGEST].lower()
    if text.isascii():
        return _WORD_START.findall(text)
    found = _WORD_START.findall(text.replace("ё", "е"))
    if characters := _HAN_CHARACTER.findall(text):
        found += characters + _HAN_PAIR.findall(text)
    return found
