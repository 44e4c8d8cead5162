import subprocess
import sys
import sysconfig
import urllib.request
from pathlib import Path

import pytest

from tests.support.serving import serving

ROOT = Path(__file__).parents[1]


def run(*argv, **options):
    subprocess.run(argv, check=True, capture_output=True, **options)


def built_wheel(folder):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_an_installed_copy_serves_from_any_folder(tmp_path, monkeypatch, source):
    site = tmp_path / "site"
    pip = (sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation")
    run(*pip, "--target", site, source(tmp_path / "dist"))
    # An environment with our dependencies, but without the editable link back to this checkout.
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    packages = next((tmp_path / "env").glob("lib/*/site-packages"))
    (packages / "paths.pth").write_text(f"{site}\n{sysconfig.get_path('purelib')}\n")
    command = tmp_path / "mnemon-gc"
    command.write_text(f'#!/bin/sh\nexec "{tmp_path}/env/bin/python" "{site}/bin/mnemon-gc" "$@"\n')
    command.chmod(0o755)
    browser = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    )
    with serving(command=command, cwd=tmp_path) as link:
        base = link.partition("/?")[0]
        assert b"These memories are invented" in browser.open(link).read()
        assert b"Default: 24 hours" in browser.open(f"{base}/settings").read()
        assert browser.open(f"{base}/static/vendor/htmx.min.js").status == 200
