"""Errors whose message is written for the person, and names the file and the cause."""


class StoreFileError(Exception):
    """A store or its archive could not be read or written. Nothing was lost."""


class Damaged(StoreFileError):
    """The file is not a store that we understand. It is left as it is."""


class Busy(StoreFileError):
    """Another writer is in the way. Trying again may work."""


def refused_text(error: UnicodeDecodeError) -> tuple[int, str]:
    """The line of the first byte that cannot be decoded, and what the person can do about it."""
    line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
    return line, (
        f"line {line:,} is not {error.encoding.upper()} text. If one character there is wrong, retype it. "
        "If the file has another encoding, convert it (`iconv -f CP1252 -t UTF-8 FILE > NEW_FILE`), "
        "or open it in that encoding and save it as UTF-8"
    )
