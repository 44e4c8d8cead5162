"""Notices, sent through Apprise. It is slow to import, so it is imported only when an address is set."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from webapp.display import clip, count, escape, one_line
from webapp.outbound import report_text
from webapp.outbound.exports import Listed
from webapp.settings.secrets import mask_addresses
from webapp.state.baselines import UnsentNews
from webapp.state.report import Delivery, Report

if TYPE_CHECKING:
    from apprise import Apprise

_SECONDS = 30
_MOST_QUOTED, _LONGEST_QUOTE = 5, 200
_MOST_LINES = 10  # Chat services cut a long message, and the end says how to read it all.
_UNKNOWN = "Apprise does not know this service, or a part of the address is missing."


@dataclass(frozen=True)
class Notice:
    title: str
    body: str
    is_failure: bool = False


TEST = Notice("Mnemon GC: a test", "Notices about scheduled inspections will arrive here.")


def compose(report: Report, unsent: Mapping[str, UnsentNews], quotable: Listed) -> Notice | None:
    """None when nothing is new and nothing failed. `unsent` is by store uid."""
    news = [(store, unsent[store.uid]) for store in report.stores if unsent.get(store.uid)]
    if not news and not report.problems:
        return None
    if len(news) > _MOST_LINES:
        news.sort(key=lambda each: (-len(each[1].secrets), -len(each[1].findings)))
    lines = [f"{store.label}: {', '.join(_counts(fresh))}; {store.open:,} open." for store, fresh in news]
    lines = _first(lines, "more store") + _first(report.problems, "more problem")
    fresh_ids = {(store.uid, old) for store, fresh in news for old in fresh.findings}
    quoted = [f for store, f in quotable if not f.resolution and (store.uid, f.old) in fresh_ids]
    for finding in quoted[:_MOST_QUOTED]:
        lines += ["", f"Old: {_quote(finding.old_text)}", f"New: {_quote(finding.new_text)}"]
    lines += ["", f"Nothing was marked or purged. To read it all: mnemon-gc reports {report.id}"]
    subject = _subject(report, len(fresh_ids), sum(len(fresh.secrets) for _, fresh in news))
    return Notice(f"Mnemon GC: {subject}", "\n".join(lines), bool(report.problems))


def _first(lines: list[str], noun: str) -> list[str]:
    rest = lines[_MOST_LINES:]
    return lines[:_MOST_LINES] + [f"And {count(len(rest), noun)}."] * bool(rest)


def _subject(report: Report, new_findings: int, new_secrets: int) -> str:
    if report.status == "failed":
        return "the inspection failed"
    if report.problems == [report.deep_inspection]:
        return "the deep inspection failed"
    if report.problems:
        return "a store could not be read"
    news = ((new_secrets, "new secret"), (new_findings, "new finding"))
    return ", ".join(count(number, noun) for number, noun in news if number) or "a store has changed"


def _counts(unsent: UnsentNews) -> list[str]:
    said = (
        (len(unsent.findings), lambda number: count(number, "new finding")),
        (len(unsent.secrets), report_text.secrets),
        (unsent.vanished, report_text.vanished),
        (len(unsent.returned), report_text.returned),
        (len(unsent.orphans), report_text.orphans),
    )
    return [say(number) for number, say in said if number]


def _quote(text: str) -> str:
    # A zero-width space keeps @everyone and <!channel> from calling a whole chat.
    return re.sub("[@<]", "\\g<0>\u200b", clip(one_line(escape(text)), _LONGEST_QUOTE))


def service_name(address: str) -> str:
    """Sends nothing. Raises ValueError for an address that cannot be used."""
    client = _client(address)
    if not client:
        raise ValueError(f"{mask_addresses(address)}: {_UNKNOWN}")
    return str(client[0].service_name)


def send(addresses: Sequence[str], notice: Notice) -> list[Delivery]:
    return [Delivery(mask_addresses(address), _send(address, notice)) for address in addresses]


def _client(address: str) -> "Apprise":
    from apprise import Apprise, AppriseAsset

    logging.getLogger("apprise").propagate = False  # Its log lines hold secret addresses.
    client = Apprise(asset=AppriseAsset(app_id="Mnemon GC", app_desc="Mnemon GC", async_mode=False))
    client.add([address])
    for service in client:
        if "rto=" not in address:  # With Apprise's 4 seconds, a slow delivery would count as failed.
            service.socket_read_timeout = _SECONDS
    return client


def _send(address: str, notice: Notice) -> str:
    """The cause of a failure, in our own words: Apprise's may hold a secret."""
    client = _client(address)
    if not client:
        return _UNKNOWN
    kind = "failure" if notice.is_failure else "info"
    with client.notify(notice.body, notice.title, kind, body_format="text", timeout=_SECONDS) as result:
        if result:
            return ""
        if result.timeout_count:
            return f"The service did not answer in {_SECONDS} seconds."
        logged = " ".join(entry.message for entry in result.logs())
    if status := re.search(r"error=(\d{3})\b", logged):
        return f"The service refused it with HTTP status {status[1]}."
    if "connection error" in logged.lower():
        return "The connection to the service failed."
    return "The service did not accept it. Check the address."
