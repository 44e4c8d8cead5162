"""Who a memory belongs to, when one store serves several people. A peer is the id of a sender's account."""

from __future__ import annotations

from . import decisions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping
    from typing import Any

OWNER = ""
# In LibreFang's dashboard chat, the peer id is the sender's IP address.
_THIS_MACHINE = ("127.0.0.1", "::1", "::ffff:127.0.0.1")


def person(peer: str, owner_ids: Collection[str] = ()) -> str:
    """OWNER for any of the owner's accounts, and otherwise the peer id itself."""
    return OWNER if peer in _THIS_MACHINE or peer in owner_ids else peer


def person_of(record: Mapping[str, Any], owner_ids: Collection[str] = ()) -> str:
    """Records store the peer id and not the person, so that a mistake in `owner_ids` can be undone."""
    return person(str(decisions.our_fields(record).get("peer", OWNER)), owner_ids)
