"""Errors whose message is written for the person: front ends show it as it is, with no traceback."""


class Problem(Exception):
    """Something went wrong for a reason that we can name."""


class Refused(Problem):
    """A rule stopped an action before anything was written."""


class StoreError(Problem):
    """A store could not be read or written."""


class StateError(Problem):
    """One of our own files could not be used."""


class SettingsError(Problem):
    """The settings file is damaged."""


class InvalidSettings(Problem):
    """Typed values that cannot be saved, with a message for each setting."""

    def __init__(self, messages: dict[str, str]) -> None:
        super().__init__(" ".join(f"{name}: {message}" for name, message in messages.items()))
        self.messages = messages


class ModelError(Problem):
    """A base model is missing or damaged, or could not be fetched."""
