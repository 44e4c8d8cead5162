import pytest

from webapp.errors import Problem
from webapp.install.writing import write_files


def files_in(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_writing_again_upgrades_our_files_and_keeps_the_rest(tmp_path):
    write_files(tmp_path, {"hooks/a.py": b"1", "data.json": b"theirs"})
    write_files(tmp_path, {"hooks/__pycache__/a.pyc": b"1"})
    write_files(tmp_path, {"hooks/a.py": b"2"})
    assert files_in(tmp_path) == {"hooks/a.py": b"2", "data.json": b"theirs"}


def test_a_failure_leaves_the_installed_version_whole(tmp_path):
    write_files(tmp_path, {"a.py": b"1", "hooks": b"in the way"})
    with pytest.raises(Problem, match="Cannot install"):
        write_files(tmp_path, {"a.py": b"2", "hooks/b.py": b"2"})
    assert files_in(tmp_path) == {"a.py": b"1", "hooks": b"in the way"}
