"""Errors whose message is written for the person, and names the file and the cause."""

import sys


class StoreFileError(Exception):
    """A store or its archive could not be read or written. Nothing was lost."""


class Damaged(StoreFileError):
    """The file is not a store that we understand. It is left as it is."""


def explain_decode_error(error: UnicodeDecodeError) -> tuple[int, str]:
    """The line of the first byte that cannot be decoded, and what the person can do about it."""
    line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
    text = error.object.decode(error.encoding, "replace")
    bad = text.count("\ufffd")
    cause = f"line {line:,} is not {error.encoding.upper()} text"
    # Converting a file that is mostly right would garble the rest of it.
    if sum(not character.isascii() for character in text) >= 2 * bad:
        return line, f"{cause}. The rest of the file is, so retype what is damaged there and save it as UTF-8"
    advice = f"{cause}. Open the file in its own encoding and save it as UTF-8"
    if sys.platform == "win32":
        return line, f"{advice}, as Notepad's Save As can"
    return line, f"{advice}, or convert it, as with `iconv -f CP1252 -t UTF-8 FILE > NEW_FILE`"
