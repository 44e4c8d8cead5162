import pytest

from webapp.text.tokens import sentences, tokens


def test_values_stay_whole():
    text = "v3.12.1 at 03:30, /var/log, $1,200, C++ (https://a.example/x?y=1). 端口是8080"
    words = [token.text for token in tokens(text) if token.text not in ",.()"]
    assert words == [
        "v3.12.1",
        "at",
        "03:30",
        "/var/log",
        "$1,200",
        "C++",
        "https://a.example/x?y=1",
        "端口",
        "是",
        "8080",
    ]


@pytest.mark.parametrize(
    "pieces",
    [
        ["Dr. Lee uses Python 3.12, e.g. for CI.", "It works!"],
        ["Retries are set to 3.", "Olga holds the key."],
        ["The gateway runs the CI.", "Olga holds the key."],
        ["端口是 80。", "超时是 5 秒。"],
        ["Живёт в г. Казань.", "Работает дома."],
    ],
)
def test_sentences(pieces):
    text = " ".join(pieces)
    assert [text[start:end] for start, end in sentences(text)] == pieces
