"""Numbers, durations and paths as people type them. Each parser raises ValueError with advice."""

import math
import re
import unicodedata
from pathlib import Path

from webapp.files import user_path

DAY_MS = 86_400_000
_UNIT_MS = {
    spelling: size
    for size, spellings in {
        1: "ms msec millisecond milliseconds",
        1_000: "s sec secs second seconds",
        60_000: "m min mins minute minutes",
        3_600_000: "h hr hrs hour hours",
        DAY_MS: "d day days",
        7 * DAY_MS: "w wk wks week weeks",
        14 * DAY_MS: "fortnight fortnights",
        30 * DAY_MS: "mo mos mth mths month months",
        365 * DAY_MS: "y yr yrs year years",
    }.items()
    for spelling in spellings.split()
}
_GROUPED = re.compile(r"[1-9]\d{0,2}([,._' ])\d{3}(?:\1\d{3})*")
_DECIMAL = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?")
_AMOUNT = re.compile(r"(\d[\d,._' ]*?|[.,]\d+) *([a-z]+) *")
_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve".split()
_IN_WORDS = {
    "hourly": "1 hour",
    "daily": "1 day",
    "weekly": "1 week",
    "monthly": "1 month",
    "half an?": "0.5",
    "(?:once )?an?": "1",
    "every|and": "",
    **{word: str(number) for number, word in enumerate(_NUMBER_WORDS, 1)},
}
_QUOTES = {'"': '"', "'": "'", "“": "”", "‘": "’", "«": "»", "`": "`"}


def unquote(typed: str) -> str:
    # Windows' "Copy as path" adds quotes, and its dialogs add invisible direction marks.
    text = typed.strip().strip("\u200b\u200e\u202a\u202c\ufeff").strip()
    if len(text) >= 2 and _QUOTES.get(text[0]) == text[-1]:
        return text[1:-1].strip()
    return text


def _normalised(typed: str) -> str:
    return unicodedata.normalize("NFKC", unquote(typed)).lower().replace("’", "'").replace("−", "-")


def decimal(typed: str) -> float:
    text = _normalised(typed)
    if not _DECIMAL.fullmatch(text) or not math.isfinite(value := float(text.replace(",", "."))):
        raise ValueError(f"“{typed.strip()}” is not a number.")
    return value


def whole_number(typed: str) -> int:
    text = _normalised(typed)
    if _GROUPED.fullmatch(text):
        return int(re.sub(r"\D", "", text))
    value = decimal(typed)
    if not value.is_integer():
        raise ValueError(f"“{typed.strip()}” is not a whole number.")
    return int(value)


def milliseconds(typed: str, bare_unit_ms: int, advice: str) -> int:
    """A length of time such as `6h`, `1h 30m` or `three months`. A bare number counts in `bare_unit_ms`."""
    text = _normalised(typed)
    if _DECIMAL.fullmatch(text) or _GROUPED.fullmatch(text):
        return whole_number(typed) * bare_unit_ms
    text = _in_figures(text)
    amounts = _AMOUNT.findall(text)
    if not amounts or _AMOUNT.sub("", text) or any(unit not in _UNIT_MS for _, unit in amounts):
        raise ValueError(f"“{typed.strip()}” is not a length of time. {advice}")
    return round(sum(_amount(number, unit) * _UNIT_MS[unit] for number, unit in amounts))


def _in_figures(text: str) -> str:
    """Turns "every day" into "1 day", and "two weeks, 3 days" into "2 weeks 3 days"."""
    text = re.sub(r"^every (?=\w+$)(?!\d)", "1 ", text)
    for words, figures in _IN_WORDS.items():
        text = re.sub(rf"\b(?:{words})\b", figures, text)
    return re.sub(r"(?<=[a-z])[,.]|(?<=\d)-(?=[a-z])", " ", text).strip()


def _amount(number: str, unit: str) -> float:
    # "60,000 ms" is sixty thousand, but "1.500 h" is an hour and a half.
    return whole_number(number) if _UNIT_MS[unit] <= 1_000 and _GROUPED.fullmatch(number) else decimal(number)


def word_list(typed: str) -> str:
    """A list typed with spaces or commas, returned with single spaces and no repeats."""
    return " ".join(dict.fromkeys(filter(None, map(unquote, re.split(r"[\s,;，]+", unquote(typed))))))


def path(typed: str) -> str:
    text = unquote(typed)
    if any(unicodedata.category(char) == "Cc" for char in text):
        raise ValueError(
            "The path holds a control character. In the file, put a Windows path in 'single quotes'."
        )
    # Dragging a folder into a terminal escapes its spaces.
    return text.replace("\\ ", " ") if text.startswith(("/", "~/")) else text


def absolute_path(text: str) -> str:
    """A path that means the same from any working folder. `~` and variables stay as typed."""
    return text if not text or text.startswith(("~", "$", "%")) else str(user_path(text))


def full_path(typed: str) -> Path:
    """For a page, whose reader does not know the server's working folder."""
    text = path(typed)
    if not (Path(text).is_absolute() or text.startswith(("~", "$", "%"))):
        raise ValueError("Give the full path of a file or folder, such as ~/project/AGENTS.md.")
    return user_path(text)
