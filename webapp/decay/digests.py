"""Short digests by which a text is recognised without being kept."""

try:
    from _blake2 import blake2b  # The same as hashlib's. Importing hashlib loads OpenSSL, which is slow.
except ImportError:
    from hashlib import blake2b


def short_digest(*parts: str) -> str:
    """Claims and archive keys store this digest, so the algorithm must not change."""
    return blake2b("\0".join(parts).encode("utf-8", "replace"), digest_size=8).hexdigest()
