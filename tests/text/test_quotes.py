import pytest

from webapp.text.quotes import locate


@pytest.mark.parametrize(
    ("quote", "text", "found"),
    [
        ("port  is\n8080", "The port is 8080.", "port is 8080"),
        ("uses APP_ENV for it", "It uses `APP_ENV` for **it**.", "uses `APP_ENV` for **it**"),
        ("APP_ENV is set", "So `APP_ENV` is set.", "`APP_ENV` is set"),
        ("**port** is `80`", "The port is 80.", "port is 80"),
        ("one thing two things", "- one thing\n- two things", "one thing\n- two things"),
        ("see the guide first", "So see [the guide](docs/a.md) first", "see [the guide](docs/a.md) first"),
        ("docs/a.md", "See [the guide](docs/a.md).", "docs/a.md"),
        ('it\'s "done"', "Yes, it’s “done”", "it’s “done”"),
        ("端口是8080", "服务端口是 8080。", "端口是 8080"),
        ("포트", "포트는 80", "포트"),
        ("80", "Was 8080, and is 80.", "80"),
        ("80", "The port is 8080.", None),
        ("ort is", "The port is 8080.", None),
        ("version 15", "It is version 1.5.", None),
        ("The port … 8080", "The port is 8080.", None),
        ("The port is not 8080", "The port is 8080.", None),
        ("**", "A **b**", None),
        ("", "A", None),
    ],
)
def test_a_quotation_is_found_only_where_its_words_stand(quote, text, found):
    span = locate(quote, text)
    assert (span and text[slice(*span)]) == found
