import pytest

JUNK = {
    "It is blank": ["", " \n\t"],
    "It has no words": ["---", "👍"],
    "It is chatter": [
        "Thanks, that worked!",
        "ok",
        "This is a test memory.",
        "(none)",
        "User said hello",
        "2026-02-02: Pulled `main`.",
        "好的，谢谢！",
        "Понял, спасибо большое.",
    ],
    "It is the header of a chat session": [
        "- **Session Key**: agent:main:main\n- **Session ID**: 1b2c3d4e\n- **Source**: telegram",
        'Conversation info (untrusted metadata):\n```json\n{\n  "message_id": "123"\n}\n```',
    ],
    "It is a bare heading": ["## Notes", "**Open points:**", "# 会议记录", "Заметки:"],
    "It is a stack trace": [
        'Traceback (most recent call last):\n  File "a.py", line 3, in <module>\n    f()\nKeyError: 7',
        "TypeError: cart is undefined\n    at total (cart.js:14:3)",
    ],
    "It is a receipt of a test run": [
        "41 passed, 2 skipped in 3.1s",
        "$ make check\n412 passed in 38.2s",
        "Checks:\n- `make lint` passed\n- `make unit` passed",
        "全部 12 个测试通过",
        "Все тесты прошли успешно.",
    ],
    "It is a check that found nothing": [
        "HEARTBEAT_OK",
        "Checked the inbox. No new messages.",
        "09:30 queue check:\n- Depth: 0\n- Result: no action needed",
        "巡检完成，未发现异常。",
        "Проверил почту, новых писем нет.",
    ],
    "It is an unfilled template": [
        "- **Owner:**\n- **Team:**\n- **Pager:** _(optional)_",
        "# Decisions\n<!-- Add one entry for each decision -->",
        "## Suppliers\n| Name | Phone |\n|---|---|",
        "Project: [project name]",
        "## [Recipe title]\n- Oven: low / high",
        "姓名：\n职位：",
        "Владелец: [ваше имя]",
    ],
}
FACTS = [
    "Session key: rotated daily by the gateway\nSource: the security review",
    "Session ID: uuid4",
    "Vegan.",
    "Port 5433",
    "Done: yes",
    "Says thanks in Welsh.",
    "No new dependencies.",
    "Push to main.",
    "Pulled pork is her favourite.",
    "## The API is frozen for partners",
    "## Notes\nThe boiler is in the attic.",
    "Tests must pass before a merge.",
    "Passed the driving test.",
    "Switched to pnpm:\n- `pnpm test` passed",
    "KeyError: 7\n    at total (cart.js:14:3)\nClearing the cache cures it.",
    "Checked the inbox. No new messages. The landlord's number is in the red book.",
    "Reply HEARTBEAT_OK when there is nothing to report.",
    "- **Owner:** Ines\n- **Team:**\n- **Pager:**",
    "Branch format: [ticket name]",
    "Launch date: TBD",
    "<!-- The port is 5433 -->",
    "## [Project name]\nInvoices go out from the Leeds office on the 3rd.",
    "不吃香菜。",
    "通过跳板机登录。",
    "Пока живёт у сестры.",
]


@pytest.mark.parametrize(("reason", "text"), [(r, text) for r, texts in JUNK.items() for text in texts])
def test_a_memory_that_says_nothing_is_junk(flag_of, reason, text):
    flag = flag_of("junk", text)
    assert flag.reason.startswith(reason)
    assert flag.spans == ()


@pytest.mark.parametrize("text", FACTS)
def test_one_fact_is_enough_to_keep_it(flag_of, text):
    assert flag_of("junk", text) is None
