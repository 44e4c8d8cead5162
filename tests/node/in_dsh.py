"""DSH writes, we change its file, and the same running DSH reads and writes on."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.actions import correct, lift, purge_now, restore_batch, retire
from tests.support.markdown import holding, purge_holding, texts
from tests.support.stores import contents
from webapp.stores.dsh import lock


class Dsh:
    def __init__(self, ask):
        self.ask = ask

    def do(self, action, content=None, target="memory", **more):
        reply = self.ask({"action": action, "target": target, "content": content, **more})
        assert "error" not in reply

    @property
    def entries(self):
        return {each["content"]: each for each in self.ask(None)["value"]["entries"]}


@pytest.fixture
def start(start_node, packages, data_dir):
    return lambda: Dsh(start_node(Path(__file__).with_name("dsh.mjs"), packages, data_dir))


@pytest.fixture
def dsh(start):
    dsh = start()
    dsh.do("add", "Larkspur uses npm.")
    dsh.do("add", "用户住在里斯本 🙂", target="user")
    dsh.do("add", 'Never deploy on a "Friday".', importance="critical")
    dsh.do("add", "Checkout is behind\n a flag.", branches=["feature/checkout"])
    return dsh


def test_each_change_is_what_dsh_would_write_and_its_undo_is_exact(workspace, dsh, start, data_dir):
    before = contents(data_dir)
    batches = [
        lift(workspace, holding(workspace, "Friday").id).batch,
        purge_holding(workspace, "npm"),
        correct(workspace, holding(workspace, "flag").id, "Checkout\u00a0is\nlive \\ 上线.").batch,
    ]
    assert [(text, each["importance"], each.get("branches")) for text, each in dsh.entries.items()] == [
        ("用户住在里斯本 🙂", "normal", None),
        ('Never deploy on a "Friday".', "normal", None),
        ("Checkout is live \\ 上线.", "normal", ["feature/checkout"]),
    ]
    ours = contents(data_dir)
    assert start().entries  # A start writes all three files anew.
    assert contents(data_dir) == ours
    for batch in reversed(batches):
        restore_batch(workspace, batch)
    assert contents(data_dir) == before


def test_dsh_writes_on_after_a_purge_and_after_the_restore(workspace, dsh):
    was, batch = dsh.entries["Larkspur uses npm."], purge_holding(workspace, "npm", "flag")
    dsh.do("add", "Larkspur uses pnpm.")
    assert texts(workspace) == ['Never deploy on a "Friday".', "Larkspur uses pnpm."]
    restore_batch(workspace, batch)
    assert next(iter(dsh.entries.values())) == was
    dsh.do("replace", "Larkspur uses bun.", oldText="uses npm")
    assert (texts(workspace)[0], len(dsh.entries)) == ("Larkspur uses bun.", 5)
    assert holding(workspace, "bun").begun_at < holding(workspace, "pnpm").created_at


def test_an_undo_beyond_the_cap_leaves_a_file_that_dsh_loads(workspace, dsh):
    dsh.do("add", "a" * 6000)
    batch = purge_holding(workspace, "aaa")
    dsh.do("add", "b" * 6000)
    assert restore_batch(workspace, batch).refused == []
    assert {"a" * 6000, "b" * 6000} < dsh.entries.keys()


def test_dsh_waits_for_our_lock(dsh, data_dir):
    with ThreadPoolExecutor() as pool:
        with lock.locked(data_dir / "runtime" / "memories.json"):
            adding = pool.submit(dsh.do, "add", "Later.")
            time.sleep(0.3)
            assert not adding.done()
        adding.result()
    assert "Later." in dsh.entries


def test_no_write_is_lost_when_both_write_at_once(workspace, dsh):
    before, memory_id = set(dsh.entries), holding(workspace, "npm").id

    def add_many():
        for number in range(150):
            dsh.do("add", f"Note {number}.")
            time.sleep(0.005)

    with ThreadPoolExecutor() as pool:
        adding, undone = pool.submit(add_many), 0
        while not adding.done():
            retire(workspace, memory_id)
            undone += len(restore_batch(workspace, purge_now(workspace).batch).done)
        adding.result()
    assert undone
    assert set(dsh.entries) == before | {f"Note {number}." for number in range(150)}
