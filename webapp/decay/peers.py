"""Whose a memory is, where one store serves several people."""

from __future__ import annotations

from . import decisions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping
    from typing import Any

OWNER = ""
# LibreFang names the person in its dashboard's chat after their address.
_THIS_MACHINE = ("127.0.0.1", "::1", "::ffff:127.0.0.1")


def person(peer: str, owner_ids: Collection[str] = ()) -> str:
    """The same for all of the owner's accounts."""
    return OWNER if peer in _THIS_MACHINE or peer in owner_ids else peer


def person_of(record: Mapping[str, Any], owner_ids: Collection[str] = ()) -> str:
    """A record keeps the account that said it, so a mistake in `owner_ids` can be taken back."""
    return person(str(decisions.ours(record).get("peer", OWNER)), owner_ids)
