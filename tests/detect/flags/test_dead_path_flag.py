import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from webapp.detect import flags
from webapp.detect.flags import mounts
from webapp.domain import Memory

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The paths and links are POSIX ones.")


@pytest.fixture
def project(tmp_path):
    """In the home folder, which is `tmp_path`."""
    for name in ("docs/setup.md", "tests/test_cart.py", "api/tests/test_tax.py", "My Notes/a.md"):
        (path := tmp_path / "work/app" / name).parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    return tmp_path / "work/app"


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("Deploy with ~/work/app/deploy.sh.", "~/work/app/deploy.sh"),
        ("The shop is checked out in `~/work/shop/src`", "~/work/shop/src"),
        ("The limit is set in {project}/server/limits.py:40", "{project}/server/limits.py"),
        ("See [the guide](docs/guide.md#start).", "docs/guide.md"),
        ("See [the guide](file://{project}/guide.md).", "file://{project}/guide.md"),
        ('Ideas are in "~/work/app/My Notes/b.md".', "~/work/app/My Notes/b.md"),
        ("Fixtures live in **tests/fixtures/**", "tests/fixtures/"),
        ("部署脚本在~/work/app/deploy.sh里。", "~/work/app/deploy.sh"),
        ("Инструкция лежит в docs/release.md, читать целиком.", "docs/release.md"),
    ],
)
def test_a_missing_file_is_flagged(flagged_words, project, text, path):
    assert flagged_words("dead-path", text.format(project=project), project) == [path.format(project=project)]


@pytest.mark.parametrize(
    "text",
    [
        "Read docs/setup.md and ~/work/app/tests/test_cart.py::test_total.",
        "Ideas are in ~/work/app/My Notes/a.md",
        "Taxes are covered by tests/test_tax.py.",
        "The parser is in src/parser.rs, and its guide is guide.md.",
        "Work happens on docs/rewrite.",
        "Specs are docs/*.txt, docs/draft*, docs/<topic>.md, docs/{id}.md and docs/YYYY-MM-DD.md.",
        "The bundle is docs/build/site.js.",
        "We deleted docs/guide.md.",
        "Create docs/guide.md for the launch.",
        "~~See docs/guide.md~~ Ask Ines.",
        "The report is generated as ~/work/report.pdf.",
        "On the server, the unit is ~/work/app/shop.service.",
        "Backups are in vault:~/work/backups and https://example.org/docs/guide.md.",
        r"Photos are in C:\Users\ines\photos, \\attic\photos and //attic/share/photos/a.jpg.",
        "Her copy is /home/somebody-else/app/run.sh, and the config is /etc/shop/shop.conf.",
        "The thesis is ~/university/thesis/main.tex.",
        "Orders come from /api/v2/orders.",
        "已经删除 docs/guide.md。",
        "Файл docs/guide.md удалён.",
    ],
)
def test_a_path_that_we_cannot_judge_is_not(flag_of, project, text):
    assert flag_of("dead-path", text, project) is None


def test_a_relative_path_needs_a_project(flag_of, project, monkeypatch):
    monkeypatch.chdir(project)
    assert flag_of("dead-path", "See docs/guide.md.") is None
    assert flag_of("dead-path", "See docs/guide.md.", project / "unplugged") is None


def test_it_reports_what_it_looked_up(project):
    found = flags.find([Memory("m", "Run ~/work/app/deploy.sh as docs/setup.md says.")], project)
    assert [flag.reason for flag in found.flags] == ["There is no “~/work/app/deploy.sh” on this machine."]
    assert {str(project / "deploy.sh"), str(project / "docs/setup.md")} <= set(found.paths)
    assert found.paths == {path: os.path.lexists(path) for path in found.paths}


@pytest.mark.parametrize(
    ("target", "is_dead"), [("app/docs", True), ("../work/app", True), ("unplugged", False), ("link", False)]
)
def test_links_are_followed_where_they_lead_somewhere(flag_of, project, target, is_dead):
    (project.parent / "link").symlink_to(target)
    assert bool(flag_of("dead-path", "See ~/work/link/guide.md.")) == is_dead


def test_a_network_mount_is_never_touched(project, monkeypatch):
    (share := project / "share").mkdir()
    (project.parent / "link").symlink_to(share)
    monkeypatch.setattr(mounts, "remote_mounts", lambda: {share})
    touched = []
    for name in ("stat", "lstat", "scandir"):
        real = getattr(os, name)
        monkeypatch.setattr(os, name, lambda path, real=real, **k: touched.append(path) or real(path, **k))

    found = flags.find([Memory("m", "See share/a.md, ~/work/link/b.md and docs/guide.md.")], project)

    assert [flag.reason for flag in found.flags] == ["There is no “docs/guide.md” in this project."]
    for path in map(Path, [*touched, *found.paths]):
        assert not path.is_relative_to(share)
        assert "link" not in path.parent.parts


def test_a_folder_that_we_may_not_read_tells_nothing(flag_of, project, monkeypatch):
    def refuse(path):
        raise PermissionError(path)

    monkeypatch.setattr(Path, "lstat", refuse)
    assert flag_of("dead-path", "Deploy with ~/work/app/deploy.sh.") is None


def test_network_and_automounted_file_systems_are_remote(monkeypatch):
    kinds = {"/": "ext4", "/Data": "apfs", "/a": "nfs4", "/b": "fuse.sshfs", "/c": "smbfs", "/d": "autofs"}
    assert Path("/proc") not in mounts.remote_mounts()
    table = [SimpleNamespace(mountpoint=point, fstype=kind) for point, kind in kinds.items()]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: table)
    assert mounts.remote_mounts() == set(map(Path, ("/a", "/b", "/c", "/d")))
