"""Flags a memory that is nothing but chatter, a heading, tool output or an unfilled template."""

import re

from webapp.detect.flags import templates
from webapp.detect.flags.entry import Entry, is_heading, wording
from webapp.domain import Flag

_CHATTER = re.compile(
    r"""(?: \b(?: hi | hello | hey | good[ ](?:morning|afternoon|evening|night) | (?:good)?bye | see[ ]you(?:[ ]\w+)?
    | how[ ]are[ ]you | thanks?(?:[ ]you)?(?:[ ](?:so|very)[ ]much|[ ]a[ ]lot|[ ]for[ ](?:the|your)[ ]help)? | thx
    | ok(?:ay)? | sure | yes | yep | yeah | nope | no[ ](?:problem|worries) | got[ ]it | understood | noted | will[ ]do
    | (?:sounds|looks)[ ](?:good|great) | lgtm | great | cool | nice | perfect | awesome | all[ ]?right | done | lol | haha
    | you're[ ]welcome | (?:that|it)[ ](?:works|worked|helps) | makes[ ]sense | go[ ]ahead | continue | please | there
    | let[ ]me[ ]know[ ]if[ ]you[ ]need[ ]anything(?:[ ]else)? | how[ ]can[ ]i[ ]help(?:[ ]you)?(?:[ ]today)?
    | (?:the[ ])?user[ ](?:said|says|greeted|thanked)(?:[ ](?:me|the[ ]assistant))?(?![ ]*$)
    | привет | здравствуй(?:те)? | добр\w+[ ](?:утро|день|вечер) | пока | (?:большое[ ])?спасибо(?:[ ]большое|[ ]за[ ]помощь)?
    | ок(?:ей)? | хорошо | ладно | понял[аи]? | понятно | принято | отлично | супер | да | ага | готово | как[ ]дела )\b
    | 你好 | 您好 | 早上好 | 晚安 | 再见 | 谢谢[你您]? | 多谢 | 好的 | 收到 | 明白了? | 知道了 | 没问题 | 辛苦了 | 继续 | 嗯 | 哈 )""",
    re.VERBOSE,
)
_GIT_CHORE = re.compile(
    r"""(?:pulled|fetched|pushed|synced|rebased|committed|подтянула?|запушила?|已?拉取了?|已?推送了?)
    (?:[ ]?(?:the|latest|changes|code|and|pushed|from|to|onto|on|with|origin|main|master|изменения|свежий|из|в
    |最新的?|代码|分支|到|[¤/,]|[\da-f]{7,40}\b)){1,9}[.。!]?""",
    re.VERBOSE,
)
_OPENING = re.compile(r"^[\[(]?20\d\d-\d\d-\d\d[\d: ]{0,9}[\])]?:? ?|^(?:user|assistant): ")
_TRACE_START = re.compile(r"Traceback \(most recent call last\)|\n\s{1,8}at \S.{0,300}:\d+|^npm ERR!")
_TRACE_LINE = re.compile(
    r"""\s | ``` | Traceback[ ]\( | During[ ]handling | The[ ]above[ ]exception | Caused[ ]by: | npm[ ]ERR!
    | Exception[ ]in[ ]thread | (?:Uncaught[ ])?[\w.]{0,80}(?:Error|Exception|Interrupt)(?::|$)""",
    re.VERBOSE,
)
_PASSED = re.compile(r"\bpass(?:ed|ing)\b|\bsucce(?:eded|ssful)|\bexit code|\bпро(?:шли|йден)|通过|成功")
_RESULT_WORDS = re.compile(
    r"""\b(?: all | the | ran | tests? | checks? | suite | build | lint | ci | pytest | pass(?:ed|ing) | failed | skipped
    | warnings? | errors? | succe\w+ | exit[ ]code | ok | in | and | with | total | results? | verification
    | все | тест\w* | сборка | про(?:шл|йден)\w+ | успешно | за )\b
    | 全部 | 所有 | 测试 | 用例 | 构建 | 运行 | 通过 | 成功 | 个 | \d[\d.]{0,9}m?s? | (?<!\S)\S{1,200}::\S{1,200}""",
    re.VERBOSE,
)
_NOTHING_FOUND = re.compile(
    r"""\b(?: heartbeat_ok | no_reply | nothing[ ](?:new|to[ ](?:report|do|commit)|found|needs[ ]attention)
    | no[ ](?:new|open|unread)[ ]\w+ | no[ ](?:action|follow-up)s?[ ](?:is[ ])?(?:needed|required)
    | no[ ](?:issues|problems|errors|changes|updates)[ ](?:found|detected)
    | ничего[ ](?:нового|не[ ]найдено) | нов\w+[ ]\w+[ ]нет | нет[ ]нов\w+ | действий[ ]не[ ]требуется )\b
    | (?:无|没有)(?:新的?|开放|异常) | 未发现(?:异常|问题) | 无需\w{0,10}(?:操作|处理|跟进) | 一切正常""",
    re.VERBOSE,
)
_CHECK = re.compile(
    r"\b(?:check(?:ed)?|heartbeat\w*|scan(?:ned)?|poll(?:ed)?|провер\w+)\b|检查|巡检|心跳|执行"
)
_OUTCOME = re.compile(r"(?:result|outcome|conclusion|итог|результат|结果|结论):")
_MORE_TO_IT = re.compile(
    r"\b(?:if|when|but|except|because|means|always|never|must|should|reply|если|когда|но|кроме)\b|如果|但|除了|因为|必须"
)
_LONGEST, _LONGEST_CHATTER, _LONGEST_CHECK, _LONGEST_HEADING = 20_000, 120, 400, 4


def flag(entry: Entry) -> Flag | None:
    if not entry.secrets and not any(map(str.isalnum, entry.text)):
        reason = f"It has no words: {entry.quote(entry.text)}." if entry.text.strip() else "It is blank."
        return Flag(entry.memory, "junk", reason)
    for name, is_it in _KINDS if len(entry.text) <= _LONGEST and not entry.secrets else ():
        if is_it(entry):
            return Flag(entry.memory, "junk", f"It is {name}: {entry.quote(entry.text)}.")
    return None


def _has_no_words(rest: str) -> bool:
    return not any(map(str.isalnum, rest))


def _is_chatter(entry: Entry) -> bool:
    if len(entry.text) > _LONGEST_CHATTER:
        return False
    said = _OPENING.sub("", entry.folded.strip().lstrip("- "))
    is_small_talk = _CHATTER.match(said) and ":" not in said and _has_no_words(_CHATTER.sub("", said))
    return bool(is_small_talk or _GIT_CHORE.fullmatch(said.replace("`", "")))


def _is_bare_heading(entry: Entry) -> bool:
    """A longer heading may state a fact by itself."""
    lines = [line.strip() for line in entry.folded.splitlines() if not _has_no_words(line)]
    return all(
        (re.match(r"#{1,6} [^:]*$", line) or re.fullmatch(r"[^:]*:\**", line))
        and len(re.findall(r"[\u3400-\u9fff]{1,2}|[^\s#\u3400-\u9fff]+", line)) <= _LONGEST_HEADING
        for line in lines
    )


def _is_stack_trace(entry: Entry) -> bool:
    lines = filter(None, entry.text.splitlines())
    return all(map(_TRACE_LINE.match, lines)) and bool(_TRACE_START.search(entry.text))


def _is_test_receipt(entry: Entry) -> bool:
    if not _PASSED.search(entry.folded):
        return False
    body = [each for each in entry.statements if not is_heading(each)]
    results = (_OPENING.sub("", wording(each)) for each in body)
    is_only_results = all(
        _PASSED.search(said) and _has_no_words(_RESULT_WORDS.sub("", said)) for said in results
    )
    return bool(body) and is_only_results


def _is_empty_check(entry: Entry) -> bool:
    """A routine check whose every statement, or whose stated outcome, is that there was nothing."""
    text = entry.folded
    if len(text) > _LONGEST_CHECK or not _NOTHING_FOUND.search(text) or _MORE_TO_IT.search(text):
        return False
    if _has_no_words(_NOTHING_FOUND.sub("", _OPENING.sub("", text))):
        return True
    if not _CHECK.search(text.partition("\n")[0]):
        return False
    body = [wording(each) for each in entry.prose if not is_heading(each)]
    if any(_OUTCOME.match(said) and _NOTHING_FOUND.search(said) for said in body):
        return True
    return all(_NOTHING_FOUND.search(said) or (_CHECK.match(said) and len(said) < 40) for said in body)


_KINDS = (
    ("chatter", _is_chatter),
    ("a stack trace", _is_stack_trace),
    ("an unfilled template", lambda entry: templates.is_unfilled(entry.folded)),
    ("a bare heading", _is_bare_heading),
    ("a receipt of a test run", _is_test_receipt),
    ("a check that found nothing", _is_empty_check),
)
