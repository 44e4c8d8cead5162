"""The real DSH runtime source and MCP memory server, from npm. `make test-node` installs and runs them."""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.needs import unavailable


@pytest.fixture
def packages():
    if not shutil.which("node") or not Path(os.environ.get("NODE_HOSTS", ""), "node_modules").is_dir():
        unavailable("NODE OR NPM IS MISSING, so the real DSH and MCP memory server were not tested.")
    return Path(os.environ["NODE_HOSTS"])


@pytest.fixture
def start_node(packages):
    """Returns a function that sends the program one line of JSON, and reads one."""
    with ExitStack() as running:

        def start(*arguments, **variables):
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
            program = subprocess.Popen(["node", *arguments], env=os.environ | variables, **pipes)
            running.enter_context(program)

            def ask(request):
                print(json.dumps(request), file=program.stdin, flush=True)
                return json.loads(program.stdout.readline())

            return ask

        yield start
