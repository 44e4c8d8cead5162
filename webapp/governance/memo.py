"""Keeps what is slow to work out, for as long as what it came from stays the same."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Value = TypeVar("Value")


class Memo:
    def __init__(self) -> None:
        self._known: dict[Hashable, tuple[object, Any]] = {}
        self._locks: dict[Hashable, threading.Lock] = defaultdict(threading.Lock)

    def get(self, name: Hashable, version: object, work_out: Callable[[], Value]) -> Value:
        """One value for each name. A `version` of None is never the same as the last."""
        with self._locks[name]:
            known = self._known.get(name)
            if version is None or known is None or known[0] != version:
                known = self._known[name] = (version, work_out())
            value: Value = known[1]
            return value

    def clear(self) -> None:
        self._known.clear()
