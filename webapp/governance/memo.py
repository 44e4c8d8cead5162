"""Keeps what is slow to work out, for as long as what it came from stays the same."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Value = TypeVar("Value")
ENGINE = "engine"


class Memo:
    def __init__(self) -> None:
        self._known: dict[Hashable, tuple[object, Any]] = {}
        self._asked: dict[Hashable, float] = {}
        self._locks: dict[Hashable, threading.Lock] = defaultdict(threading.Lock)

    def get(self, name: Hashable, version: object, work_out: Callable[[], Value]) -> Value:
        """One value for each name. A `version` of None is never the same as the last."""
        with self._locks[name]:
            self._asked[name] = time.monotonic()
            known = self._known.get(name)
            if version is None or known is None or known[0] != version:
                known = self._known[name] = (version, work_out())
            value: Value = known[1]
            return value

    def forget_if_idle(self, name: Hashable, seconds: float) -> None:
        if name in self._known and time.monotonic() - self._asked[name] > seconds:
            self._known.pop(name, None)

    def clear(self) -> None:
        self._known.clear()
