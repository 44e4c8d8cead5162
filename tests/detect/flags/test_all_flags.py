from datetime import UTC, datetime
from pathlib import Path

import pytest

from bench.flags import quality
from webapp.detect import flags
from webapp.domain import Memory

EVALUATION = Path(__file__).parents[4] / "shared" / "eval"
PASSWORD = "Tq7!vexil-Marrow92"


@pytest.mark.parametrize("label", ["The router password is", "路由器密码是", "Пароль от роутера:"])
def test_a_secret_is_flagged_by_the_words_before_it(flag_of, flagged_words, label):
    text = f"{label} {PASSWORD}"
    assert flagged_words("secret", text) == [PASSWORD]
    assert flag_of("secret", text).reason == f"It holds a key or password: “{label} ••••••••”."


@pytest.mark.parametrize("padding", range(0, 90, 15))
def test_no_reason_holds_any_part_of_a_secret(padding):
    text = f"TODO: {'o ' * padding}change the password {PASSWORD} by tomorrow.\nTODO: retire Marrow92."
    found = flags.find([Memory("m", text, datetime(2026, 3, 3, tzinfo=UTC))], None).flags
    assert {flag.kind for flag in found} == {"secret", "status", "expired"}
    assert not [piece for flag in found for piece in ("Tq7", "vexil", "Marrow") if piece in flag.reason]


@pytest.mark.parametrize(
    "text",
    [
        "TODO: \x00 \ud800 tomorrow ~/a\x00b ~/\udc80.md",
        "Due 9999-12-31, 0001-01-01, 2099-12-31, 2026-02-31, 0/0/2026, 99月99日 or next month",
        "Exam next Friday, in 99 months or on 29 February",
        f"See ~/{'a' * 290}/b.md and ~/{'a/' * 3000}b.md",
        *(f"TODO: tomorrow ~/a {sign * 5000}" for sign in ("[", "`", "/", " ", "1", ":", "<!--", "\n#")),
    ],
    ids=lambda text: ascii(text[:30]),
)
@pytest.mark.parametrize("moment", [None, datetime.min, datetime(2026, 3, 3), datetime.max])  # noqa: DTZ001, DTZ901
def test_no_text_or_date_raises(tmp_path, text, moment):
    for flag in flags.find([Memory("m", text, moment and moment.replace(tzinfo=UTC))], tmp_path).flags:
        assert flag.reason.encode()
        assert flag.reason.isprintable()
        assert len(flag.reason) < 200


@pytest.mark.parametrize("name", ["real-code", "real-assistant"])
def test_flags_on_real_memory_are_mostly_right(name):
    if not (EVALUATION / name).is_dir():
        pytest.skip(f"The labelled real stores are not in {EVALUATION}.")
    for precision, recall in quality(str(EVALUATION / name)).values():
        assert precision >= 0.85
        assert recall >= 0.5
