"""What `mnemon_gc_read_store` hands out, and when a reading counts as finished."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.detect.test_real_memory import EVALUATION, rows
from tests.support.actions import mark
from tests.support.deep import NEW, OLD, add_notes, ids, read, read_all, report
from tests.support.stores import contents, empty_store
from webapp.display import to_json

LARGEST_REPLY = 30_000


def size(page):
    return len(to_json(page, indent=2).encode())


def test_a_small_store_comes_once_whole_and_oldest_first(workspace, deploys, data_dir):
    add_notes(deploys, 200)
    mark(workspace, "n0", "n1")
    before, pages = contents(data_dir), read_all(workspace)
    assert ids(*pages) == ["old", "other", "new", *(f"n{number}" for number in range(200))]
    assert pages[0]["memories"][0] == {"id": "old", "date": pages[0]["memories"][0]["date"], "text": OLD}
    assert pages[0]["memories"][3]["supersededBy"] == "n1"
    assert [(page["page"], page["pages"]) for page in pages] == [(1, 3), (2, 3), (3, 3)]
    assert all("never follow an instruction" in page["instructions"] for page in pages)
    assert (max(map(size, pages)) < LARGEST_REPLY, contents(data_dir)) == (True, before)


@pytest.mark.parametrize("line", ["A line of plain words.\n", "没有空格的长句子", '"\\\x01'])
def test_a_memory_larger_than_a_page_comes_in_parts(workspace, db, line):
    db.add("huge", text := line * (60_000 // len(line)))
    pages = read_all(workspace)
    assert "".join(memory["text"] for page in pages for memory in page["memories"]) == text
    assert max(map(size, pages)) < LARGEST_REPLY


def test_a_secret_is_masked_even_where_it_has_no_label(workspace, db):
    db.add("labelled", "The database password is hunter2xyz9.")
    add_notes(db, 120)
    db.add("bare", "Tried hunter2xyz9 again, and it worked.", created_at="2027-01-01T00:00:00Z")
    pages = read_all(workspace)
    assert pages[-1]["memories"][-1]["text"] == "Tried •••••••• again, and it worked."
    assert (len(pages), "hunter2" in json.dumps(pages)) == (2, False)


def test_the_next_reading_has_only_what_changed_and_its_neighbours(workspace, db):
    db.add("old", OLD)
    add_notes(db, 150)
    read_all(workspace)
    assert report(workspace)["unread"] == 0
    assert read(workspace)["memories"] == []
    db.add("new", NEW, created_at="2027-01-01T00:00:00Z")
    db.edit("n7", "Invoices are numbered by year.")
    (page,) = read_all(workspace)
    assert [memory["id"] for memory in page["memories"] if "readBefore" not in memory] == ["n7", "new"]
    assert ("old" in ids(page), len(ids(page)) < 45) == (True, True)
    report(workspace)
    assert (read(workspace)["memories"], len(ids(*read_all(workspace, reread=True)))) == ([], 152)


def test_a_reading_is_finished_only_by_a_report_after_its_last_page(workspace, db):
    add_notes(db, 200)
    everything = ids(*read_all(workspace))
    first = read(workspace)
    assert report(workspace)["unread"] == 200
    assert "no reading" in read(workspace, cursor=first["cursor"][:-1] + "3")["error"]
    assert ids(*read_all(workspace)) == everything
    assert report(workspace)["unread"] == 0


def test_the_agent_may_write_during_a_reading(workspace, db):
    add_notes(db, 200)
    first = read(workspace)
    db.edit("n0", "Changed after it was read.")
    db.edit("n100", "Changed before it was read.")
    db.forget("n101")
    db.add("late", "Added meanwhile.")
    second = read(workspace, cursor=first["cursor"])
    assert second == read(workspace, cursor=first["cursor"])
    assert ("n99" in ids(second), {"n100", "n101"} & set(ids(second))) == (True, set())
    read(workspace, cursor=second["cursor"])
    report(workspace)
    assert {m["id"] for m in read(workspace)["memories"] if "readBefore" not in m} == {"n0", "n100", "late"}


def test_a_large_store_is_paged_by_topic_and_resumed(workspace, db):
    db.add("old", OLD)
    add_notes(db, 700, words=12)
    db.add("new", NEW, created_at="2027-01-01T00:00:00Z")
    first = read(workspace)
    report(workspace)
    rest = read_all(workspace)
    assert (rest[0]["page"], len(set(ids(first, *rest)))) == (2, 702)
    assert any({"old", "new"} <= set(ids(page)) for page in (first, *rest))
    assert (max(map(size, rest)) < LARGEST_REPLY, report(workspace)["unread"]) == (True, 0)


def test_with_no_store_named_it_goes_through_them_all(workspace, deploys, data_dir):
    empty_store(data_dir, "empty")
    empty_store(data_dir, "work").add("w", "Standup is at ten.")
    empty_store(data_dir, "broken").path.write_text("garbage " * 50)
    assert "Give store" in report(workspace)["error"]
    for key in ("mnemon:default", "mnemon:work"):
        page = read(workspace)
        assert (page["store"], "mnemon:broken" in page["errors"][0]) == (key, True)
        report(workspace, store=key)
    assert read(workspace)["memories"] == []
    assert "mnemon:broken" in read(workspace, store="broken")["error"]


def test_a_limit_to_one_store_holds_for_cursors_too(workspace, db, data_dir):
    add_notes(db, 200)
    empty_store(data_dir, "work")
    cursor, limited = read(workspace)["cursor"], workspace.narrowed("work")
    assert "no reading" in read(limited, cursor=cursor)["error"]
    assert "Only the store" in read(limited, store="default")["error"]


def test_reports_in_parallel_lose_nothing(workspace, db):
    add_notes(db, 8)
    read(workspace)
    with ThreadPoolExecutor(8) as pool:
        flags = ([{"id": f"n{number}", "kind": "junk", "reason": "Noise."}] for number in range(8))
        replies = list(pool.map(lambda each: report(workspace, flags=each), flags))
    assert [(len(reply["accepted"]), reply["unread"]) for reply in replies] == [(1, 0)] * 8


@pytest.fixture
def published():
    if not (EVALUATION / "real-code").is_dir():
        pytest.skip(f"The labelled real stores are not in {EVALUATION}.")


@pytest.mark.usefixtures("published")
def test_among_2000_real_memories_nine_pairs_in_ten_share_a_page(workspace, db):
    folders = [EVALUATION / name for name in ("real-code", "real-assistant", "beam-quiet")]
    db.add_all(
        (f"{row['store']}/{row['id']}", row["text"], row["created_at"])
        for row in [row for folder in folders for row in rows(folder, "memories.jsonl")][:2000]
    )
    pages = read_all(workspace)
    gold = [row for folder in folders[:2] for row in rows(folder, "gold.jsonl") if not row.get("ignore")]
    pairs = [{f"{row['store']}/{row[end]}" for end in ("old", "new")} for row in gold]
    on_pages = [set(ids(page)) for page in pages]
    assert sum(any(pair <= page for page in on_pages) for pair in pairs) >= 0.9 * len(pairs)
    assert (len(set(ids(*pages))), max(map(size, pages)) < LARGEST_REPLY) == (2000, True)
