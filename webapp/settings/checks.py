"""Validators for the settings. Each raises ValueError with a message that is shown to the user."""

import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from webapp.files import user_path
from webapp.settings import typed


def threshold(text: str) -> float:
    value = typed.decimal(text)
    if value < 0:
        raise ValueError("It cannot be below 0.")
    return value


def max_age_days(text: str) -> int:
    advice = "Type a number of days, or a length such as 2 weeks or 3 months."
    days, rest = divmod(typed.milliseconds(text, typed.DAY_MS, advice), typed.DAY_MS)
    if days < 0 or rest:
        raise ValueError(f"It must be a whole number of days, 0 or more. {advice}")
    return days


def interval_ms(text: str) -> int:
    advice = "Type a length such as 30 minutes, 6 hours or 7 days."
    value = typed.milliseconds(text, 1, advice)
    if not 60_000 <= value <= 30 * typed.DAY_MS:
        raise ValueError(f"It must be from 1 minute to 30 days, and a bare number is milliseconds. {advice}")
    return value


def limit(text: str) -> int:
    value = typed.whole_number(text)
    if not 1 <= value <= 100_000:
        raise ValueError("It must be from 1 to 100,000.")
    return value


def context_tokens(text: str) -> int:
    thousands = re.fullmatch(r"(\d+) ?k", typed.unquote(text), re.IGNORECASE)
    value = int(thousands[1]) * 1_000 if thousands else typed.whole_number(text)
    if value and not 2_000 <= value <= 10_000_000:
        raise ValueError("It must be from 2,000 to 10,000,000 tokens, or 0. You can also type 32k.")
    return value


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if (value := typed.unquote(text).lower()) not in choices:
            raise ValueError(f"It must be one of {', '.join(choices)}.")
        return value

    return parse


def endpoint(text: str) -> str:
    """The base address, whether or not the whole one was pasted."""
    address = typed.unquote(text).rstrip("/").removesuffix("/chat/completions")
    if not address:
        return ""
    if re.search("[@?#]", address):
        raise ValueError("Leave out any user name, password or query. A key goes in opinionKey.")
    try:
        parts = urlsplit(address)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not re.fullmatch("[!-~]+", address):
        raise ValueError("It must be a web address, such as http://localhost:11434/v1.")
    return address if parts.path else f"{address}/v1"


def executable(text: str) -> str:
    if Path(text).name == text:
        text = shutil.which(text) or text
    path = user_path(text)
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a name that is too long
        raise ValueError(f"There is no file at {path}.")
    if not os.access(path, os.X_OK):
        raise ValueError(f"{path} is not executable.")
    return typed.absolute_path(text)


def folder(text: str) -> str:
    if not os.path.isdir(user_path(text)):  # noqa: PTH112 - as above
        raise ValueError(f"There is no folder at {user_path(text)}.")
    return typed.absolute_path(text)


def writable_folder(text: str) -> str:
    found = folder(text)
    if not os.access(user_path(found), os.W_OK | os.X_OK):
        raise ValueError(f"{user_path(found)} cannot be written to.")
    return found
