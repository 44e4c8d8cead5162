from webapp.text.tokens import tokens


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
