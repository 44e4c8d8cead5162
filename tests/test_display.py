import subprocess
from types import SimpleNamespace

import pytest

from webapp import display


def test_a_printed_command_survives_the_shell():
    words = ["it's a $HOME", "a&b", "работа"]
    done = subprocess.run(["sh", "-c", display.command(["printf", "%s\\n", *words])], capture_output=True)
    assert done.stdout.decode().splitlines() == words


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        (r"C:\Users\Ада\.mnemon", r"C:\Users\Ада\.mnemon"),
        ("hermes:work/memory", "hermes:work/memory"),
        (r"C:\Users\O'Neil & Co", '''"C:\\Users\\O'Neil & Co"'''),
        ("D:\\my stores\\", '"D:\\my stores\\\\"'),
        ("", '""'),
    ],
)
def test_on_windows_it_is_quoted_for_cmd_and_powershell(monkeypatch, word, typed):
    monkeypatch.setattr(display, "sys", SimpleNamespace(platform="win32"))
    assert display.command(["mnemon-gc", word]) == f"mnemon-gc {typed}"
