"""The words of a notice."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence

from webapp.display import clip, count, escape, first, one_line, some
from webapp.outbound import report_text
from webapp.outbound.exports import Listed
from webapp.outbound.notices import Notice
from webapp.state.news import NewsItem, Topic
from webapp.state.report import Report

_MOST_QUOTED, _LONGEST_QUOTE = 5, 200
_MOST_LINES = 10  # Chat services cut a long message, and the end says how to read it all.
_MOST_REPORTS = 5
_PHRASES: dict[Topic, Callable[[int], str]] = {
    Topic.STORE_VANISHED: lambda findings: f"the store vanished{report_text.with_findings(findings)}",
    Topic.STORE_REMOVED: lambda findings: f"you removed the store{report_text.with_findings(findings)}",
    Topic.STORE_BACK: lambda findings: "the store is back",
    Topic.SECRET: report_text.secrets,
    Topic.FINDING: lambda number: count(number, "new finding"),
    Topic.VANISHED: report_text.vanished,
    Topic.RETURNED: report_text.returned,
    Topic.ORPHAN: report_text.orphans,
}
"""The most urgent first."""
_COMING_AND_GOING = (Topic.STORE_VANISHED, Topic.STORE_REMOVED, Topic.STORE_BACK)


def compose(
    report: Report,
    news: Sequence[NewsItem],
    problems_told: Collection[str] = (),
    whole_reports: Collection[int] = (),
    quotable: Listed = (),
) -> Notice | None:
    """None if there is no news, and the problems are those already told.

    `report` is the latest scheduled one, and `whole_reports` are those that retention has not touched.
    """
    fresh = [problem for problem in report.problems if problem not in problems_told]
    # A failed run did not get far enough to show that anything is mended.
    over = len(set(problems_told) - set(report.problems)) if report.status == "done" else 0
    if not (news or fresh or over):
        return None
    problems = fresh + [f"As before: {problem}" for problem in report.problems if problem not in fresh]
    if over:
        problems.append(f"{count(over, 'earlier problem')} {'is' if over == 1 else 'are'} over.")
    showing = {item.report for item in news} | ({report.id} if fresh or over else set())
    paragraphs = [
        first(_store_lines(report, news, name_reports=len(showing) > 1), _MOST_LINES, "more store"),
        first(problems, _MOST_LINES, "more problem"),
        *_quotes(news, quotable),
        ["Nothing was marked or purged.", *_where_to_read(showing, {*whole_reports, report.id}, report)],
    ]
    return Notice(
        f"Mnemon GC: {_subject(report, news, fresh)}",
        "\n\n".join("\n".join(lines) for lines in paragraphs if lines),
        is_failure=bool(fresh) or any(item.topic is Topic.STORE_VANISHED for item in news),
    )


def _subject(report: Report, news: Sequence[NewsItem], fresh_problems: Sequence[str]) -> str:
    # Of a store that went and came back, only the latest counts.
    stores = Counter({i.store: i.topic for i in news if i.topic in _COMING_AND_GOING}.values())
    totals = Counter(item.topic for item in news)
    counted = (
        (stores[Topic.STORE_VANISHED], "store", " vanished"),
        (totals[Topic.SECRET], "new secret", ""),
        (totals[Topic.FINDING], "new finding", ""),
        (stores[Topic.STORE_REMOVED], "store", " removed"),
        (stores[Topic.STORE_BACK], "store", " came back"),
    )
    parts = [count(number, noun) + verb for number, noun, verb in counted if number]
    # An added store that has vanished is among the report's errors too.
    if len(fresh_problems) > stores[Topic.STORE_VANISHED] or any(
        store.error in fresh_problems for store in report.stores
    ):
        parts.insert(0, _failure(report, fresh_problems))
    return ", ".join(parts) or ("a store has changed" if news else "a problem is over")


def _failure(report: Report, fresh_problems: Sequence[str]) -> str:
    if report.status == "failed":
        return "the inspection failed"
    if fresh_problems == [report.deep_inspection]:
        return "the deep inspection failed"
    return "a store could not be read"


def _store_lines(report: Report, news: Sequence[NewsItem], name_reports: bool) -> list[str]:
    by_store: dict[str, list[NewsItem]] = {}
    for item in news:
        by_store.setdefault(item.store, []).append(item)
    urgency, now_open = list(_PHRASES).index, {store.uid: store.open for store in report.readable}
    lines = []
    for items in sorted(by_store.values(), key=lambda own: (min(urgency(i.topic) for i in own), -len(own))):
        line = f"{items[-1].label}: {', '.join(_phrases(items))}"
        if items[0].store in now_open:
            line += f"; {now_open[items[0].store]:,} open"
        if name_reports:
            line += f" ({report_text.numbered({item.report for item in items})})"
        lines.append(f"{line}.")
    return lines


def _phrases(items: Sequence[NewsItem]) -> list[str]:
    """A store's last going and coming in their order, and then the totals."""
    moves = [(item.topic, item.amount) for item in items if item.topic in _COMING_AND_GOING][-2:]
    totals = [(topic, sum(item.amount for item in items if item.topic is topic)) for topic in _PHRASES]
    totals = [(topic, total) for topic, total in totals if total and topic not in _COMING_AND_GOING]
    return [_PHRASES[topic](amount) for topic, amount in moves + totals]


def _quotes(news: Sequence[NewsItem], quotable: Listed) -> list[list[str]]:
    fresh = {(item.store, item.memory_id) for item in news if item.topic is Topic.FINDING}
    quoted = [f for store, f in quotable if not f.resolution and (store.uid, f.old) in fresh][:_MOST_QUOTED]
    paragraphs = [
        [f"Old: {_quote(f.old_text, f.stale)}", f"New: {_quote(f.new_text, f.evidence)}"] for f in quoted
    ]
    if quoted and (rest := len(fresh) - len(quoted)):
        paragraphs.append([f"And {count(rest, 'more new finding')}."])
    return paragraphs


def _quote(text: str, words: str) -> str:
    """If the words that matter would be cut off, it starts with them."""
    start = text.find(words)
    if start > 0 and start + len(words) > _LONGEST_QUOTE:
        text = f"…{text[start:]}"
    # A zero-width space keeps @everyone and <!channel> from calling a whole chat.
    return re.sub("[@<]", "\\g<0>\u200b", clip(one_line(escape(text)), _LONGEST_QUOTE))


def _where_to_read(showing: set[int], whole: set[int], latest: Report) -> list[str]:
    lost, kept = showing - whole, sorted(showing & whole)
    lines = []
    if kept:
        commands = "; ".join(f"mnemon-gc reports {number}" for number in kept[-_MOST_REPORTS:])
        lines.append(f"To read it all: {commands}")
    if earlier := kept[:-_MOST_REPORTS]:
        lines.append(f"Earlier reports with some of it: {some(list(map(str, earlier)))}.")
    if lost:
        lines.append(
            f"The details of {report_text.numbered(lost)} are no longer kept. "
            f"For what is open now: mnemon-gc reports {latest.id}"
        )
    return lines
