from datetime import UTC, datetime

import pytest

STATUSES = {
    "It is a to-do": [
        "TODO: add retries",
        "TODO add retries to the uploader",
        "- [ ] Renew the parking permit",
        "## Next steps\n- Split the invoice module",
        "OpenTasks: Translate the welcome screen",
        "Still need to order the tiles.",
        "Next: wire the settings page to the API.",
        "Follow up with Dana about the contract.",
        "Three endpoints are migrated, auth and billing remain.",
        "Надо обновить сертификат.",
        "| Task | State |\n|---|---|\n| Paint the shed | Not started |",
        "待办：给导出功能加上进度条",
        "Осталось сделать: перевести письма",
        "Надо починить выгрузку счетов.",
    ],
    "It says what had not happened yet": [
        "The export button is not yet implemented.",
        "We haven't chosen a caterer yet.",
        "退款接口尚未接入。",
        "Договор ещё не подписан.",
    ],
    "It is a blocker": [
        "Blocker: the sandbox account has lapsed",
        "Blocked on the security review.",
        "Waiting for Priya to send the contract.",
        "The redesign is on hold.",
        "Pinned numpy to 1.26 until the upstream fix lands.",
        "还在等法务回复。",
        "Ждём ответа от банка по эквайрингу.",
    ],
    "It is an open bug": [
        "BUG: the cart forgets its coupon",
        "The nightly import is still failing.",
        "Known issue: avatars flicker in Safari",
        "登录页白屏的问题还没修。",
        "Импорт до сих пор падает на больших файлах.",
    ],
    "It is work in progress": [
        "WIP: dark theme",
        "Migration to the new queue is in progress.",
        "Currently debugging the flaky upload test.",
        "User is working on the quarterly deck.",
        "正在重构支付模块。",
        "Сейчас работаю над переездом на новый кластер.",
    ],
    "It says how things stood at the time": [
        "Currently on branch feature/tax.",
        "Current status: two of five shards copied",
        "目前处于灰度阶段。",
        "На данный момент открыто три вакансии.",
    ],
}
LASTING = [
    "The worker retries jobs that are pending for over an hour.",
    "Next.js 15 is used for the frontend.",
    "Never leave a TODO in merged code.",
    "TODO comments name their ticket.",
    "What to do: restart the spooler",
    "If the build is broken, tell Omar first.",
    "Board columns: New, In Progress, Done",
    "A fresh order defaults to pending.",
    'The banner reads "work in progress".',
    "`waiting for lock` comes from the backup job.",
    "The release was blocked on legal for a week.",
    "Blockers: none",
    "- [Backlog](backlog.md) — ideas, sorted by size",
    "## Resolved blockers\n- Expired certificate",
    "## Next steps\n- [x] Split the invoice module",
    "## Release checklist\n- [ ] Bump the version\n- [ ] Tag it",
    "## Known issues\n- The simulator has no camera",
    "Bug: totals were off by a cent.\nFix: round once, at the end.",
    "~~TODO: add retries~~",
    "Current status: search is now released",
    "Mara currently lives in Porto.",
    "Bots are blocked by the firewall.",
    "The shop runs on two nodes behind one balancer. Orders go to a queue. A cache is not yet needed.",
    "银行卡在书房抽屉里。",
    "如果任务还没完成，就先不要合并。",
    "部署还需要设置时区变量。",
    "Если ревью ещё не пройдено, не сливать.",
    "Сборка ждала, пока не освободился агент.",
    "В процессе сборки создаётся манифест.",
]


@pytest.mark.parametrize(("reason", "text"), [(r, text) for r, texts in STATUSES.items() for text in texts])
def test_unfinished_work_is_a_status(flag_of, reason, text):
    assert flag_of("status", text).reason.startswith(f"{reason}: “")


@pytest.mark.parametrize("text", LASTING)
def test_rules_lessons_and_finished_work_are_not(flag_of, text):
    assert flag_of("status", text) is None


@pytest.mark.parametrize(
    ("text", "stale"),
    [
        ("TODO: add retries. The port is 8080.", ["TODO: add retries."]),
        ("Uses Redis.\n\n## Next steps\n- Add `ttl`\n- Tune it", ["## Next steps", "Add `ttl`", "Tune it"]),
        ("## Tasks\n- [x] Buy paint\n- [ ] Paint the shed", ["[ ] Paint the shed"]),
        ("端口是 8080。正在重构支付模块。", ["正在重构支付模块。"]),
    ],
)
def test_the_spans_are_all_that_is_stale_and_no_more(flagged_words, text, stale):
    assert flagged_words("status", text) == stale


def test_a_long_statement_is_quoted_near_its_cue(flag_of):
    text = "The move of all the regional warehouses' stock records to the shared ledger in Lyon is underway."
    reason = "It is work in progress: “…ledger in Lyon is underway”."
    assert flag_of("status", text).reason == reason


@pytest.mark.parametrize(
    ("text", "dated_by", "month"),
    [
        ("2026-01-01: TODO: add retries", "created_at", 6),
        ("2026-01-01: TODO: add retries", "first_seen", 1),
        ("## Notes 2026-01-01\nTODO: add retries", "first_seen", 1),
        ("TODO: replay the orders of 2026-01-01", "first_seen", 6),
        ("2026-02-31: TODO: add retries", "first_seen", 6),
        ("2026-09-01: TODO: add retries", "first_seen", 6),
    ],
)
def test_it_counts_from_when_it_was_written(flag_of, text, dated_by, month):
    flag = flag_of("status", text, **{dated_by: datetime(2026, 6, 1, tzinfo=UTC)})
    assert flag.since == datetime(2026, month, 1, tzinfo=UTC)
