"""Short digests by which a text is recognised without being kept."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hashlib import blake2b
else:
    try:
        from _blake2 import blake2b  # What hashlib hands out, without the wait for OpenSSL to load.
    except ImportError:
        from hashlib import blake2b


def short_digest(*parts: str) -> str:
    """Stored in files: never change it."""
    return blake2b("\0".join(parts).encode("utf-8", "replace"), digest_size=8).hexdigest()
