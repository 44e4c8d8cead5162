import pytest

from webapp.agents.installed import write_plugin
from webapp.errors import Problem


def files_in(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_writing_again_upgrades_our_files_and_keeps_the_rest(tmp_path):
    write_plugin(tmp_path, {"hooks/a.py": b"1", "data.json": b"theirs"})
    write_plugin(tmp_path, {"hooks/__pycache__/a.pyc": b"1"})
    write_plugin(tmp_path, {"hooks/a.py": b"2"})
    assert files_in(tmp_path) == {"hooks/a.py": b"2", "data.json": b"theirs"}


def test_a_failure_leaves_the_installed_version_whole(tmp_path):
    write_plugin(tmp_path, {"a.py": b"1", "hooks": b"in the way"})
    with pytest.raises(Problem, match="Cannot install"):
        write_plugin(tmp_path, {"a.py": b"2", "hooks/b.py": b"2"})
    assert files_in(tmp_path) == {"a.py": b"1", "hooks": b"in the way"}


@pytest.mark.parametrize("name", ["../a", "/a", "C:/a", "a\\..\\..\\b", ""])
def test_a_path_outside_the_folder_is_refused(tmp_path, name):
    with pytest.raises(ValueError, match="not a path inside"):
        write_plugin(tmp_path / "plugin", {name: b""})
