"""The chat accounts that Hermes' gateway lets in."""

import re
from pathlib import Path

from webapp import files
from webapp.settings import typed

_ALLOW_LIST = re.compile(r"^\s*(?:export +)?(\w+?)_(?:GROUP_)?ALLOWED_USERS *=([^#\n]*)", re.MULTILINE)


def allowed(hermes_home: Path) -> list[str]:
    """As `platform:id`, from the lists in its `.env`."""
    try:
        text = files.decode((hermes_home / ".env").read_bytes())
    except (OSError, UnicodeDecodeError):
        return []
    lists = _ALLOW_LIST.findall(text)
    return sorted({f"{name.lower()}:{user}" for name, users in lists for user in typed.words(users).split()})


def only_one(accounts: list[str]) -> str:
    """Empty unless they are one person's. A star is everyone, and `gateway` is no platform."""
    is_one = len(accounts) == 1 and not accounts[0].endswith("*") and not accounts[0].startswith("gateway:")
    return accounts[0] if is_one else ""
