"""Errors whose message is written for the person, and names the file and the cause."""


class StoreFileError(Exception):
    """A store or its archive could not be read or written. Nothing was lost."""


class Damaged(StoreFileError):
    """The file is not a store that we understand. It is left as it is."""


class Busy(StoreFileError):
    """Another writer is in the way. Trying again may work."""
