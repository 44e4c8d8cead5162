import json
import os
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from webapp.decay import archive, decisions, formula, peers, records, storefile, times
from webapp.decay.errors import Damaged, StoreFileError

SAMPLE = next((Path(__file__).parents[1] / "samples" / "context-decay").glob("b27e*.json"))
CLEAN = SAMPLE.read_text("utf-8")
NOW = datetime(2026, 4, 25, 9, tzinfo=UTC)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "data").mkdir()
    return Path(shutil.copy(SAMPLE, tmp_path / "data" / "agent.json"))


def add(path, text):
    with storefile.edit(path) as store:
        store.add(records.new(store.next_id(), text, [], "", NOW))
        store.save()
        return store.memories[-1]["id"]


def drop(path, *ids, save=True, now=NOW):
    with storefile.edit(path) as store:
        archive.drop(store, [(store.find(memory_id), archive.PRUNED) for memory_id in ids], now)
        if save:
            store.save()


def archived(path):
    return archive.dropped(storefile.read(path))


def test_the_half_life_matches_the_daily_decay():
    assert formula.decayed(0.8, 24) == pytest.approx(0.76)
    assert formula.decayed(0.8, 24 * formula.HALF_LIFE_DAYS) == pytest.approx(0.4, abs=1e-12)


@pytest.mark.parametrize(
    "raw",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n").encode(),
        json.dumps(json.loads(CLEAN), separators=(",", ":")).encode(),
        CLEAN.replace("+00:00", "Z").encode(),
        CLEAN.replace("+00:00", "").encode(),
        CLEAN.replace("T09:00:00.250000+00:00", " 12:30:00,25+0330").encode(),
        CLEAN.replace("0.6859", '"0.6859"').encode(),
    ],
    ids=["bom", "utf-16", "no-bom", "crlf", "compact", "z", "no-offset", "offset", "string"],
)
def test_other_spellings_read_and_save_like_the_clean_file(path, raw):
    path.write_bytes(raw)
    assert storefile.read(path).root == json.loads(CLEAN)
    with storefile.edit(path) as store:
        store.save()
    assert path.read_bytes() == SAMPLE.read_bytes()


@pytest.mark.parametrize("value", [None, 5, "", "soon", "2026-13-01", "0001-01-01T00:00:00+05:00"])
def test_without_a_readable_anchor_nothing_decays(value):
    assert times.parse(value) is None
    assert records.strength({"confidence": 0.5, "last_accessed": value}, NOW) == 0.5


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"", "it is empty"),
        (CLEAN[:300].encode(), "not valid JSON at line"),
        (CLEAN.encode("cp1251"), "not UTF-8"),
        (b"[]", 'no "memories" list'),
        (b'{"memories": [3]}', "memory 1 is not an object"),
        (b'{"memories": [{"id": "m_1"}]}', 'no text in "content"'),
        (CLEAN.replace("0.6859", "NaN").encode(), 'memory 4 has nan for "confidence"'),
        (CLEAN.replace("0.6859", '"high"').encode(), "not a number"),
        (CLEAN.replace("m_009", "m_004").encode(), "two memories have the id 'm_004'"),
        (b"[" * 100_000, "nested"),
        (b'{"memories": [], "x": ' + b"[" * 70 + b"]" * 70 + b"}", "nested"),
    ],
    ids=range(11),
)
def test_a_damaged_file_is_named_and_kept(path, raw, cause):
    path.write_bytes(raw)
    for use in (storefile.read, storefile.edit, storefile.edit):  # Twice, since it must let go of the lock.
        with pytest.raises(Damaged, match=rf"agent\.json is damaged: .*{cause}"):
            use(path)
    assert path.read_bytes() == raw


def test_a_huge_file_and_a_pipe_are_not_opened(path):
    os.truncate(path, storefile.MAX_BYTES + 1)
    with pytest.raises(Damaged, match="too large"):
        storefile.read(path)
    path.unlink()
    os.mkfifo(path)
    with pytest.raises(Damaged, match="not a file"):
        storefile.read(path)


def test_reading_creates_nothing_and_ignores_the_lock(path):
    assert storefile.read(path.with_name("other.json")).memories == []
    assert archived(path) == []
    archive.erase(path, ["A text"])
    assert list(path.parent.iterdir()) == [path]
    with storefile.edit(path):
        assert len(storefile.read(path).memories) == 5


@pytest.mark.parametrize(
    "agent", ["3f6c-1a52", "../outside", "team/bot", "a\\b:c", ".", "%2F", "бот 1", "a\n"]
)
def test_an_agent_id_names_one_file_in_the_folder(tmp_path, agent):
    path = storefile.store_path(tmp_path / "data", agent)
    add(path, "I like tea.")
    assert storefile.store_paths(tmp_path / "data") == [path]
    assert storefile.agent_id_of(path) == agent


def test_an_edit_keeps_unknown_keys_permissions_and_links(path, tmp_path):
    root = json.loads(CLEAN) | {"theirs": {"half an emoji": "\ud83d"}}
    root["memories"][0]["colour"] = "red"
    real = tmp_path / "real.json"
    real.write_text(json.dumps(root))
    real.chmod(0o664)
    path.unlink()
    path.symlink_to(real)
    add(path, "I like tea.")
    saved = json.loads(real.read_text("utf-8"))
    saved["memories"].pop()
    assert saved == root
    assert path.is_symlink()
    assert stat.S_IMODE(real.stat().st_mode) == 0o664


def test_an_id_is_never_used_again(path):
    for expected in ("m_013", "m_014"):
        assert add(path, "I like tea.") == expected
        with storefile.edit(path) as store:
            store.remove(expected)
            store.save()


@pytest.mark.parametrize("memory_id", ["m_004", "m_010", "m_012"])
def test_removing_and_adding_back_leaves_the_file_as_it_was(path, memory_id):
    with storefile.edit(path) as store:
        record = store.find(memory_id)
        store.remove(memory_id)
        store.save()
        store.add(record)
        store.save()
    assert path.read_bytes() == SAMPLE.read_bytes()


def test_last_use_is_not_the_anchor_of_a_memory_that_was_never_used(path):
    record = storefile.read(path).find("m_012")
    assert (records.last_use(record).day, records.decay_start(record).day) == (21, 24)


def test_threads_lose_no_edit(path):
    with ThreadPoolExecutor(8) as pool:
        ids = list(pool.map(lambda n: add(path, f"I like {n}."), range(24)))
    assert len(set(ids)) == 24
    assert len(storefile.read(path).memories) == 29


def test_the_lock_times_out_and_dies_with_its_holder(path):
    with storefile.edit(path), pytest.raises(StoreFileError, match="still locked"):
        storefile.edit(path, timeout=0.05)
    hold = (
        "import sys; from webapp.decay import storefile as s; s.edit(sys.argv[1]); print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", hold, path], stdin=-1, stdout=-1) as holder:
        holder.stdout.readline()
        with pytest.raises(StoreFileError, match="still locked"):
            storefile.edit(path, timeout=0.05)
        holder.kill()
    assert add(path, "I like tea.") == "m_013"


def test_a_write_by_the_original_is_not_overwritten(path):
    with storefile.edit(path) as store:
        store.remove("m_004")
        path.write_text('{"memories": []}')
        with pytest.raises(StoreFileError, match="takes no lock"):
            store.save()
    assert path.read_text() == '{"memories": []}'


def test_a_newer_format_is_read_but_not_changed(path):
    path.write_text(json.dumps(json.loads(CLEAN) | {"mnemon_gc": {"version": 2}}))
    assert len(storefile.read(path).memories) == 5
    with pytest.raises(StoreFileError, match="newer Mnemon GC"):
        storefile.edit(path)


def test_a_dropped_memory_comes_back_afresh_and_unmarked(path):
    with storefile.edit(path) as store:
        decisions.set_field(store.find("m_004"), "marks", [{"new": "m_009"}])
        decisions.set_field(store.find("m_004"), "peer", "ann")
        store.save()
    drop(path, "m_004", "m_011")
    first, second = archived(path)
    assert (first.at, first.why, first.key != second.key) == (NOW, "pruned", True)
    assert storefile.store_paths(path.parent) == [str(p) for p in path.parent.rglob("*.json")] == [str(path)]
    later = NOW + timedelta(days=90)
    with storefile.edit(path) as store:
        assert archive.bring_back(store, first.key, later) == "m_004"
        with pytest.raises(StoreFileError, match="no longer"):
            archive.bring_back(store, first.key, later)
    back = storefile.read(path).find("m_004")
    assert (records.strength(back, later), decisions.marks(back), peers.person_of(back)) == (0.8, [], "ann")
    assert [entry.key for entry in archived(path)] == [second.key]


def test_an_id_that_the_original_reused_gets_a_new_one(path):
    drop(path, "m_012")
    path.write_text(CLEAN.replace("early departures", "late lunches"), "utf-8")
    with storefile.edit(path) as store:
        assert archive.bring_back(store, archived(path)[0].key, NOW) == "m_013"


def test_a_crash_before_the_store_is_saved_lists_nothing_twice_and_erase_takes_all(path):
    drop(path, "m_004", save=False)
    assert archived(path) == []
    drop(path, "m_004", now=NOW + timedelta(hours=1))
    (entry,) = archived(path)
    assert b"window seats" in Path(archive.path_of(path)).read_bytes()
    archive.erase(path, [entry.record["content"]])
    assert not any(b"window seats" in p.read_bytes() for p in path.parent.rglob("*") if p.is_file())


@pytest.mark.parametrize("escaped", [True, False])
def test_erasing_finds_a_text_in_a_torn_line_as_json_spells_it(path, escaped):
    text, file = 'Она сказала "424242".', Path(archive.path_of(path))
    drop(path, "m_004")
    file.write_bytes(file.read_bytes() + json.dumps({"content": text}, ensure_ascii=escaped)[:-1].encode())
    archive.erase(path, [text])
    assert (b"424242" in file.read_bytes(), len(archived(path))) == (False, 1)


def test_a_torn_line_is_kept_and_spoils_no_other(path):
    drop(path, "m_004")
    file = Path(archive.path_of(path))
    file.write_bytes(file.read_bytes() + b'{"version": 1, "ke')
    drop(path, "m_009")
    assert [entry.record["id"] for entry in archived(path)] == ["m_004", "m_009"]
    archive.erase(path, [entry.record["content"] for entry in archived(path)])
    assert archive.unreadable_lines(path) == 1
