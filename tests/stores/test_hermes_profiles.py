"""Where Hermes' stores are found, and which home the provider is installed in."""

from pathlib import Path

import pytest

from webapp.experts.engine import Engine
from webapp.settings import hermes_homes


def fill(home, text):
    (home / "memories").mkdir(parents=True)
    (home / "memories" / "MEMORY.md").write_text(text)
    Engine(Engine.folder_in(home), home / "state", None).store("projects", text)
    return home


@pytest.fixture
def root(tmp_path):
    fill(tmp_path / ".hermes" / "profiles" / "work", "The port is 80.\n§\nThe port is now 81.")
    return fill(tmp_path / ".hermes", "At home.")


def places(workspace):
    return {store.key: store.data_dir for store in workspace.discover().stores}


def test_plain_keys_keep_their_meaning_and_a_store_its_records(workspace, root, monkeypatch):
    work = root / "profiles" / "work"
    (root / "active_profile").write_text("work\n")
    (root / "profiles" / "zlink").symlink_to(work)
    (root / "profiles" / ".DS_Store").touch()
    uids = {store.uid for store in workspace.discover().stores}
    assert places(workspace) == {
        "mome:default": root, "hermes:memory": root, "mome:work": work, "hermes:work/memory": work
    }  # fmt: skip
    monkeypatch.setenv("HERMES_HOME", str(work))
    assert places(workspace) == {
        "mome:default": work, "hermes:memory": work, "mome:root": root, "hermes:root/memory": root
    }  # fmt: skip
    assert {store.uid for store in workspace.discover().stores} == uids


def test_a_profile_is_purged_and_restored_under_its_own_limit(gc, root):
    work, store = root / "profiles" / "work", ("--store", "hermes:work/memory")
    (work / "config.yaml").write_text("memory:\n  memory_char_limit: 77\n")
    before = (work / "memories/MEMORY.md").read_bytes()
    ids = {memory["text"]: memory["id"] for memory in gc("list", *store)["memories"]}
    gc("mark", ids["The port is 80."], ids["The port is now 81."], *store)
    batch = gc("purge-superseded", "--yes")["batch"]
    assert (work / "memories/MEMORY.md").read_text() == "The port is now 81."
    gc("restore", "--batch", batch)
    assert (work / "memories/MEMORY.md").read_bytes() == before
    assert "of 77" in gc("stores", as_json=False).stdout.replace("\n", " ")


def test_on_windows_the_home_is_in_local_app_data(tmp_path, monkeypatch):
    local = tmp_path / "Local" / "hermes"
    (local / "profiles" / "work").mkdir(parents=True)
    monkeypatch.setenv("LOCALAPPDATA", str(local.parent))
    monkeypatch.setattr(hermes_homes, "sys", type("Windows", (), {"platform": "win32"}))
    assert hermes_homes.profiles(hermes_homes.main_home())[0] == {"": local, "work": local / "profiles/work"}
    (tmp_path / ".hermes" / "mome_store").mkdir(parents=True)  # As the first release made it there.
    homes, _ = hermes_homes.profiles(hermes_homes.main_home())
    assert (homes[""], homes["root"]) == (tmp_path / ".hermes", local)
    assert hermes_homes.active(hermes_homes.main_home()) == local


@pytest.mark.parametrize(("active", "place"), [("work\r\n", "profiles/work"), ("default", ""), ("", "")])
def test_the_provider_goes_to_the_active_profile(gc, root, active, place):
    (root / "active_profile").write_text(active)
    assert Path(gc("install", "hermes")["path"]) == root / place / "plugins" / "mnemon-gc"


def test_an_active_profile_that_is_gone_is_named(gc, root):
    (root / "active_profile").write_text("gone")
    assert "“gone”" in gc("install", "hermes", status=1)["error"]
    assert not list(root.rglob("plugins"))


@pytest.mark.parametrize(
    ("lines", "owner"),
    [
        ('KEY=x\nexport TELEGRAM_ALLOWED_USERS="417" # me\r\nSLACK_ALLOWED_USERS=', "telegram:417"),
        ("TELEGRAM_ALLOWED_USERS=417, 418", ""),
        ("TELEGRAM_ALLOWED_USERS=417\nSLACK_ALLOWED_USERS=U1", ""),
        ("TELEGRAM_ALLOWED_USERS=*", ""),
        ("# TELEGRAM_ALLOWED_USERS=417", ""),
    ],
)
def test_the_only_person_on_the_gateway_is_the_owner(gc, root, workspace, lines, owner):
    (root / ".env").write_text(lines)
    assert "mnemon-gc settings ownerIds=" in gc("install", "hermes")["warnings"][-1]
    assert workspace.settings().owner_ids == owner
