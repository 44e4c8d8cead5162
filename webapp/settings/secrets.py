"""Notification addresses and the API key: parsing, masking, and restoring a secret from its mask.

Error messages here must not quote what was typed, since it may be a secret.
"""

import re

from webapp.domain import digest
from webapp.settings.typed import unquote

MASK = "••••"
_SCHEME = r"[A-Za-z][A-Za-z0-9+.-]{0,31}://"
# An address may itself hold commas and spaces, so only the next scheme ends it.
_BETWEEN_ADDRESSES = re.compile(rf"[\s,;]+(?={_SCHEME})")


def split_addresses(text: str) -> list[str]:
    return _BETWEEN_ADDRESSES.split(text) if text else []


def parse_addresses(typed: str) -> str:
    found = split_addresses(unquote(typed).strip(" ,;"))
    if not all(re.fullmatch(rf"{_SCHEME}.*", address) for address in found):
        raise ValueError("An address starts with its service, as in mailto://, slack:// or json://.")
    return " ".join(dict.fromkeys(found))


def parse_key(typed: str) -> str:
    text = unquote(typed).removeprefix("Bearer ")
    if not re.fullmatch(r"[!-~]*", text):
        raise ValueError("A key has no spaces, and only Latin letters, digits and punctuation.")
    return text


def mask_key(text: str) -> str:
    return MASK * 2 if text else ""


def mask_addresses(text: str) -> str:
    """The service, and a tag that tells two of its addresses apart."""
    return " ".join(
        f"{address.partition('://')[0]}://{MASK}{digest(address)[:4]}" for address in split_addresses(text)
    )


def unmask_addresses(typed: str, saved: str) -> str:
    """Lets one address be added or removed without typing the others again."""
    for address in split_addresses(saved):
        typed = typed.replace(mask_addresses(address), address)
    return typed
