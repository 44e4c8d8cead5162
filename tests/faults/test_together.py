"""Every front end at once, on one store."""

import html
import json
import re
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, HTTPError, ProxyHandler, build_opener

import pytest

from tests.mcp.test_server import talk
from tests.support.actions import mark, run_inspection, store_state
from tests.support.every_kind import ONE_OF_EACH_WRITER
from tests.support.rounds import rounds
from tests.support.serving import serving
from webapp.domain import digest
from webapp.stores.mnemon import database, reader


@contextmanager
def dashboard():
    with serving() as link:
        opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        opener.open(link).close()

        def ask(path, form=None):
            try:
                with opener.open(link.partition("/?")[0] + path, form and urlencode(form).encode()) as reply:
                    return reply.status, reply.read().decode()
            except HTTPError as error:
                return error.code, error.read().decode()

        yield ask


@pytest.mark.parametrize("outside", ONE_OF_EACH_WRITER, indirect=True)
def test_two_servers_the_cli_mcp_and_the_hooks_lose_no_update(gc, workspace, outside):
    each = rounds(2, 12)
    names = [f"{who}{number}" for who in ("one", "two", "cli", "mcp") for number in range(each)]
    store = outside.fill({name: f"Note {name}." for name in [*names, "doomed", "latest"]})
    latest, uid = store["latest"], store_state(workspace).store.uid
    mark(workspace, store["doomed"], latest)
    is_hooked = store.key.startswith("context-decay")
    hooks = is_hooked and f"{gc('install', 'librefang')['path']}/hooks"
    said = [f"I use tool{number} for job{number}." for number in range(each * 2)] * is_hooked

    def through_server(ask, who, confirmed):
        status, _ = ask("/purge", {"confirmed": confirmed})
        for name in names:
            if name.startswith(who):
                texts = map(store.with_heading, (f"Note {name}.", "Note latest."))
                pair = [uid, store[name], latest, digest(*texts)]
                assert ask("/mark", {"pair": json.dumps(pair)})[0] == 200
        return status

    def through_hook(sentence):
        history = [{"role": "user", "content": sentence}]
        for hook, fields in (("ingest", {"message": sentence}), ("after_turn", {"messages": history})):
            call = json.dumps({"type": hook, "agent_id": "agent", **fields}).encode()
            subprocess.run(
                [sys.executable, f"{hooks}/{hook}.py"], input=call, capture_output=True, check=True
            )

    with dashboard() as one, dashboard() as two, ThreadPoolExecutor(32) as pool:
        confirmed = html.unescape(re.search(r'name="confirmed" value="(.*?)"', one("/purge")[1])[1])
        marks = [("mnemon_gc_mark_superseded", {"oldId": store[n], "newId": latest}) for n in names[-each:]]
        servers = [pool.submit(through_server, *args, confirmed) for args in ((one, "one"), (two, "two"))]
        others = [
            pool.submit(talk, marks),
            *(pool.submit(gc, "mark", store[name], latest) for name in names if name.startswith("cli")),
            *(pool.submit(through_hook, sentence) for sentence in said),
        ]
        assert sorted(server.result() for server in servers) == [200, 409]
        for other in others:
            other.result()
    assert set(store_state(workspace).marks) == {store[name] for name in names}
    assert set(store.texts.values()) == {*(f"Note {name}." for name in [*names, "latest"]), *said}
    assert len(workspace.journal.batch_ids()) == 1


def test_a_writer_that_never_waits_does_not_fail_while_an_inspection_reads(workspace, chain, monkeypatch):
    chain.sql("PRAGMA journal_mode = WAL")
    reading, written = threading.Event(), []

    def agent():
        reading.wait()
        for _ in range(20):
            with closing(sqlite3.connect(chain.path, timeout=0)) as db, db:
                written.append(
                    db.execute("UPDATE insights SET tags = ? WHERE id = 'x'", [time.time()]).rowcount
                )
            time.sleep(0.05)

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(agent)

        def read_schema_slowly(*arguments):
            schema = database.read_schema(*arguments)
            reading.set()
            writing.result()
            return schema

        monkeypatch.setattr(reader, "read_schema", read_schema_slowly)
        assert run_inspection(workspace).open == 2
    assert written == [1] * 20
