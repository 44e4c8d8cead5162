"""What a correction of a text proposes for a line that repeats it."""

import pytest

from webapp.detect.summaries import mended


@pytest.mark.parametrize(
    ("old", "new", "summary", "expected"),
    [
        ("Staging is on oslo-2.", "Staging is on riga-1.", "oslo-2, not oslo-20", "riga-1, not oslo-20"),
        ("It is on oslo-2. Ask Ben.", "It is on riga-1.", "on oslo-2", "on riga-1"),
        ("Install with `npm` here.", "Install with `pnpm` here.", "npm, always", "pnpm, always"),
        ("It lasts 5 minutes.", "It lasts 9 minutes.", "5 caches, 5 minutes", "5 caches, 9 minutes"),
        ("Ann leads it, with Ben.", "Ben leads it, with Ann.", "Ann leads, with Ben", "Ben leads, with Ann"),
        ("Weekly backups go out.", "Daily backups go out.", "the weekly backups", "the daily backups"),
        ("服务器在北京机房。", "服务器在南京机房。", "东北用户连北京", "东北用户连南京"),
        ("Logs are on the NAS.", "Logs are in the NAS.", "notes on logging", None),
        ("Web is on 8080. Its proxy, 8080.", "Web is on 9090. Its proxy, 8080.", "proxy 8080", None),
        ("The cache lasts long in prod", "We dropped that thing in March", "prod cache", None),
        ("Staging is on oslo-2.", "Staging is not on oslo-2.", "staging is on oslo-2", None),
        ("The key is unset now.", "The key is •••••••• now.", "key is unset", None),
    ],
)
def test_only_replacements_that_fit_are_carried_over(old, new, summary, expected):
    assert mended(summary, old, new) == (expected or summary)
