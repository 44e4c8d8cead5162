import csv
import io
import json
import subprocess
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from tests.support.actions import mark, run_inspection
from tests.support.serving import COMMAND
from tests.support.stores import empty_store
from webapp.governance.queries import reports

HOSTILE = [
    "=HYPERLINK(A1)",
    "  +1+1",
    "＝SUM(A1)",
    "<script>alert(1)</script> <img src=x>",
    "![x](y) [a](b) *loud* `code` | cell &amp;",
    "first\n```\n# heading\r\n~~~\r<b>last",
    '服务端口是 8080, "quoted"; привет',
    "bell\x07 \x1b[2J \u202eover",
]


@pytest.fixture
def exported(workspace, db):
    for number, text in enumerate(HOSTILE):
        db.add(f"<i>{number}", text)
        db.add(f"*{number}*", text)
    report = run_inspection(workspace, detector="basic")
    assert report.open == len(HOSTILE)
    return lambda name: reports.export(workspace, report, name).decode()


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def test_html_stands_alone_and_text_stays_text(exported):
    page = Page(exported("html"))
    assert not page.tags & {"script", "img", "link", "i"}
    assert not page.attributes & {"src", "href"}
    assert all(text in page.text for text in HOSTILE[:5])


def test_markdown_text_stays_text(exported):
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(exported("markdown"))
    page = Page(html)
    assert not page.tags & {"script", "img", "a", "i", "b", "em", "s"}
    assert (html.count("<h1>"), html.count("<code"), html.count("<table>")) == (1, len(HOSTILE), 1)
    assert all(text in page.text for text in HOSTILE[:5])


def test_csv_opens_in_excel_and_runs_nothing(exported):
    sheet = exported("csv")
    assert sheet.startswith("\ufeff")
    rows = list(csv.DictReader(io.StringIO(sheet[1:], newline="")))
    texts = {row["old"]: row["old_text"] for row in rows}
    assert [texts[f"<i>{number}"] for number in range(3)] == [f"'{text}" for text in HOSTILE[:3]]
    assert texts["<i>6"] == HOSTILE[6]


def test_no_format_can_steer_a_terminal_and_json_is_exact(exported):
    assert [name for name in reports.FORMATS if set(exported(name)) & set("\x07\x1b\u202e")] == []
    findings = json.loads(exported("json"))["stores"][0]["findings"]
    assert {finding["old_text"] for finding in findings} == set(HOSTILE)


@pytest.mark.parametrize("name", ["html", "markdown", "csv"])
def test_a_download_hides_no_gap(workspace, chain, data_dir, name):
    run_inspection(workspace)
    mark(workspace, "a", "b")
    chain.forget("x")
    for memory_id in "pqr":
        chain.add(memory_id, "Run the linter first.")
    empty_store(data_dir, "broken").path.write_text("not a database " * 20)
    text = reports.export(workspace, run_inspection(workspace, limit=1), name).decode()
    for said in ("not a SQLite database", "1 memory vanished", "2 findings left off", "port 8080", "marked"):
        assert said in text


def test_the_command_prints_the_same_bytes_in_any_locale(workspace, exported, gc, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    printed = subprocess.run([COMMAND, "reports", "1", "--format", "csv"], capture_output=True, check=True)
    assert printed.stdout == exported("csv").encode()
    assert "NUMBER" in gc("reports", "--format", "csv", status=2, as_json=False).stderr
