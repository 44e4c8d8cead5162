"""Starts the worker process and sends it requests. No call waits past its deadline, even if it hangs."""

import itertools
import json
import logging
import os
import queue
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, ClassVar

HUNG_SECONDS = 60.0
RESTART_SECONDS = 10.0
"""The delay before restarting a worker that never answered. A broken install would slow every turn."""
_EXIT_SECONDS = 2.0
_ENCODER_WAIT_SHARE = 0.7
"""The share of a deadline that the worker may spend waiting for its encoder."""

_log = logging.getLogger(__name__)


class WorkerError(Exception):
    """The worker failed, was late or could not start. The message says which."""


class _Worker:
    """One process. Threads do all reading and writing, since a full pipe would block the caller."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        pipe = subprocess.PIPE
        # Its own session, so that Ctrl-C in Hermes does not reach it.
        self.process = subprocess.Popen(
            command,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env={**environment, **inherited},
            start_new_session=True,
        )
        self.has_answered, self._has_ended = False, False
        self._waiting: dict[int, tuple[float, Future[dict[str, Any]]]] = {}
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._ids, self._lock = itertools.count(), threading.Lock()
        for work in (self._write, self._read, self._relay_errors):
            threading.Thread(target=work, name="mnemon-gc", daemon=True).start()

    def is_alive(self) -> bool:
        return not self._has_ended and self.process.poll() is None

    def overdue_by(self) -> float:
        with self._lock:
            now = time.monotonic()
            return max([0.0, *(now - deadline for deadline, _ in self._waiting.values())])

    def send(self, request: Mapping[str, Any], seconds: float) -> Future[dict[str, Any]]:
        reply: Future[dict[str, Any]] = Future()
        with self._lock:
            number, patience = next(self._ids), seconds * _ENCODER_WAIT_SHARE
            line = json.dumps({**request, "id": number, "patience": patience}, default=str)
            self._waiting[number] = time.monotonic() + seconds, reply
            self._outbox.put(line.encode() + b"\n")
        if self._has_ended:
            self._fail_waiting()
        return reply

    def finish(self) -> None:
        """Closes the worker's input. A busy worker may finish its writes, but Hermes does not wait."""
        self._outbox.put(None)
        try:
            self.process.wait(0 if self.overdue_by() else _EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            reaper = threading.Timer(HUNG_SECONDS, self.process.kill)
            reaper.daemon = True
            reaper.start()

    def _write(self) -> None:
        assert self.process.stdin
        with suppress(OSError), self.process.stdin as pipe:
            while line := self._outbox.get():
                pipe.write(line)
                pipe.flush()

    def _read(self) -> None:
        assert self.process.stdout
        with self.process.stdout as pipe:
            for line in pipe:
                with suppress(ValueError, LookupError, TypeError), self._lock:  # Skips stray output.
                    reply = json.loads(line)
                    _, awaited = self._waiting.pop(reply["id"])
                    self.has_answered = True
                    awaited.set_result(reply)
        self._has_ended = True
        self._fail_waiting()
        self._outbox.put(None)
        self.process.wait()

    def _fail_waiting(self) -> None:
        with self._lock:
            while self._waiting:
                _, (_, awaited) = self._waiting.popitem()
                awaited.set_result({"error": "The memory worker stopped. Hermes' log has the details."})

    def _relay_errors(self) -> None:
        assert self.process.stderr
        with self.process.stderr as pipe:
            for line in pipe:
                _log.warning("Mnemon GC: %s", line.decode(errors="replace").rstrip())


class Link:
    """Keeps a worker running. A gateway's sessions share one, since each holds a model in memory."""

    _links: ClassVar[dict[tuple[str, ...], "Link"]] = {}
    _lock = threading.RLock()

    def __init__(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        self._command, self._environment = tuple(command), environment
        self._worker: _Worker | None = None
        self._users, self._next_start = 0, 0.0

    @classmethod
    def shared(cls, command: Sequence[str], environment: Mapping[str, str]) -> "Link":
        with cls._lock:
            link = cls._links.setdefault(tuple(command), cls(command, environment))
            link._users += 1
            with suppress(WorkerError):  # The first request reports it.
                link._running_worker()
            return link

    def release(self) -> None:
        with self._lock:
            self._users -= 1
            if self._users:
                return
            del self._links[self._command]
        if self._worker:
            self._worker.finish()

    def is_stalled(self) -> bool:
        """Whether an earlier request is late, but not so late that the next will replace the worker."""
        worker = self._worker
        return worker is not None and 0 < worker.overdue_by() < HUNG_SECONDS

    def ask(self, request: Mapping[str, Any], seconds: float) -> object:
        """A request that times out stays queued, so a slow write still happens."""
        is_stalled = self.is_stalled()
        awaited = self._running_worker().send(request, seconds)
        try:
            reply = awaited.result(seconds / 10 if is_stalled else seconds)
        except TimeoutError:
            raise WorkerError("Memory did not answer in time. It may yet do what was asked.") from None
        if "error" in reply:
            raise WorkerError(reply["error"])
        return reply.get("value")

    def _running_worker(self) -> _Worker:
        with self._lock:
            worker = self._worker
            if worker and worker.is_alive():
                if worker.overdue_by() < HUNG_SECONDS:
                    return worker
                worker.process.kill()
            elif not (worker and worker.has_answered) and time.monotonic() < self._next_start:
                raise WorkerError("The memory worker does not start. Run: mnemon-gc install hermes")
            self._worker, self._next_start = None, time.monotonic() + RESTART_SECONDS
            try:
                self._worker = _Worker(self._command, self._environment)
            except OSError as error:
                raise WorkerError(f"{self._command[0]} cannot be run: {error.strerror}.") from error
            return self._worker
