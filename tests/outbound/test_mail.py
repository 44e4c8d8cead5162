"""Notices as they arrive at a real SMTP server."""

import pytest

from tests.outbound.servers import receiving_mail
from tests.support.stores import empty_store, files_holding
from webapp.governance.inspection import delivery
from webapp.outbound import notices


@pytest.fixture
def mail(workspace):
    with receiving_mail() as served:
        served.address = f"mailto://gc:s3cret@{served.host}?from=gc@example.com&to=ada@example.com"
        workspace.settings_file.save({"notify": served.address, "notifyWith": "text"})
        yield served


def test_a_refused_mail_arrives_once_and_reads_whole(workspace, data_dir, home, mail, next_day):
    store = empty_store(data_dir, "work")
    store.add("a", "The 生产 <b>API</b> listens on port 8080.")
    store.add("b", "The 生产 <b>API</b> listens on port 9443.")
    mail.refusal = "451 Greylisted, try again"
    assert [each.error for each in next_day().deliveries] == ["The mail server refused it with status 451."]
    mail.refusal = ""
    delivery.retry(workspace, at_once=True)
    next_day()
    (message,) = mail.messages
    assert (message["Subject"], message["To"]) == ("Mnemon GC: 1 new finding", "ada@example.com")
    assert message.get_body().get_content().replace("\u200b", "").splitlines() == [
        "work: 1 new finding; 1 open.",
        "",
        "Old: The 生产 <b>API</b> listens on port 8080.",
        "New: The 生产 <b>API</b> listens on port 9443.",
        "",
        "Nothing was marked or purged.",
        "To read it all: mnemon-gc reports 1",
    ]
    assert [str(path).endswith("settings.toml") for path in files_holding(home, "s3cret")] == [True]


def test_a_wrong_password_is_named_as_that(mail):
    error = notices.send(mail.address.replace("s3cret", "wrong"), notices.TEST)
    assert error == "The mail server refused the user name or password, with status 535."
