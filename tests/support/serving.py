"""The real `serve` command, for as long as a test needs it."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

COMMAND = Path(sys.executable).with_name("mnemon-gc")


@contextmanager
def serving(*arguments, command=COMMAND, **options):
    """Yields the link that it prints."""
    argv = [command, "serve", "--no-browser", "--port", "0", *arguments]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True, **options) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()
