"""Mnemon's own command line, for the writes that it can do."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from webapp.domain import Store
from webapp.errors import InvalidSettings, StoreError
from webapp.settings import Settings
from webapp.stores.mnemon.database import Schema

TIMEOUT_SECONDS = 15.0
_FLOAT32, _STORED_AT, _SUPERSEDES = (0, 1, 14), (0, 2, 0), (0, 2, 9)


@dataclass(frozen=True)
class MnemonCli:
    path: Path

    @cached_property
    def version(self) -> str:
        printed = self._run("--version")
        if found := re.search(r"^mnemon version (\S+)", printed, re.MULTILINE):
            return found[1]
        raise StoreError(f"cliPath {self.path} is not Mnemon: --version printed “{printed.strip()[:80]}”.")

    def _is_at_least(self, release: tuple[int, int, int]) -> bool:
        numbered = re.match(r"v?(\d+)\.(\d+)\.(\d+)", self.version)
        # A development build has no number, and may be the newest.
        return not numbered or tuple(map(int, numbered.groups())) >= release

    def would_alter(self, store: Store, schema: Schema) -> bool:
        """Whether merely running it would move the store or upgrade its schema."""
        columns = schema.columns["insights"]
        return (
            store.path.parent == store.data_dir
            or not {"last_accessed_at", "embedding", "effective_importance"} <= columns
            or (self._is_at_least(_FLOAT32) and schema.user_version < 1)
            # The first release with stored_at is not known exactly, so assume the earliest possible.
            or (self._is_at_least(_STORED_AT) and "stored_at" not in columns)
            or (self._is_at_least(_SUPERSEDES) and not schema.has_supersedes)
        )

    @property
    def can_supersede(self) -> bool:
        return self._is_at_least(_SUPERSEDES)

    def forget(self, store: Store, memory_id: str) -> None:
        self._run_on(store, "forget", memory_id)

    def supersede(self, store: Store, new_id: str, old_id: str, metadata: str) -> None:
        self._run_on(
            store, "link", new_id, old_id, "--type", "supersedes", "--weight", "1.0", "--meta", metadata
        )

    def _run_on(self, store: Store, *arguments: str) -> None:
        try:
            self._run("--data-dir", str(store.data_dir), "--store", store.local_name, *arguments)
        except StoreError as error:
            raise StoreError(f"{store.key}: {error}") from error

    def _run(self, *arguments: str) -> str:
        try:
            process = subprocess.Popen(
                [self.path, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            )
        except OSError as error:
            raise StoreError(f"cliPath {self.path} could not be run: {error.strerror}.") from error
        with process:
            try:
                printed, complaint = process.communicate(timeout=TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                _stop(process)
                raise StoreError(f"{self.path} timed out after {TIMEOUT_SECONDS:g} seconds.") from None
            except KeyboardInterrupt:
                _stop(process)
                raise
        if process.returncode:
            # Mnemon prints its message, then its usage, then the message again.
            lines = (complaint or printed).strip().splitlines() or [f"exit status {process.returncode}"]
            raise StoreError(f"Mnemon said: {lines[-1][:500]}")
        return printed


def describe_setting(settings: Settings) -> str:
    if settings.cli is None:
        return "Not set: we write to the database ourselves, if its layout is one that we know."
    try:
        return f"Found Mnemon version {MnemonCli(settings.cli).version}."
    except StoreError as error:
        raise InvalidSettings({"cliPath": str(error)}) from error


def _stop(process: subprocess.Popen[str]) -> None:
    """Ends a wrapper script's children too, or one could still write after we have given up."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
