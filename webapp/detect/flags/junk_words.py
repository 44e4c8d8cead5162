"""The wording of chatter and tool output. All but a stack trace is matched against folded text."""

import re

CHATTER = re.compile(
    r"""\b(?: (?:hi|hello|hey)(?:[ ]there)? | good[ ](?:morning|afternoon|evening|night) | (?:good)?bye
    | see[ ]you(?:[ ](?:later|soon|tomorrow))? | how[ ]are[ ]you | thx | you're[ ]welcome
    | thanks?(?:[ ]you)?(?:[ ](?:so|very)[ ]much|[ ]a[ ]lot|[ ]again|[ ]for[ ](?:the|your)[ ]help)?
    | ok(?:ay)? | sure | yes | yep | yeah | nope | no[ ](?:problem|worries) | got[ ]it | understood | noted
    | will[ ]do | (?:sounds|looks)[ ](?:good|great) | lgtm | great | cool | nice | perfect | awesome
    | all[ ]?right | done | lol | haha | (?:that|it)[ ](?:works|worked|helps) | makes[ ]sense | go[ ]ahead
    | continue | please | let[ ]me[ ]know[ ]if[ ]you[ ]need[ ]anything(?:[ ]else)?
    | how[ ]can[ ]i[ ]help(?:[ ]you)?(?:[ ]today)? | i[ ]can[ ]help(?:[ ]you)?[ ]with[ ]that
    | (?:(?:this[ ]is[ ]|just[ ])+a[ ])?test(?:ing)?(?:[ ](?:memory|message|entry|note|123))?
    | none | n/a | тест
    | (?:the[ ])?user[ ](?:said|greeted|thanked)(?:[ ](?:me|the[ ]assistant))?
    | привет | здравствуй(?:те)? | добр\w+[ ](?:утро|день|вечер) | пока | как[ ]дела | ок(?:ей)? | хорошо
    | (?:большое[ ])?спасибо(?:[ ]большое|[ ]за[ ]помощь)? | ладно | понял[аи]? | понятно | принято | отлично
    | супер | да | ага | готово | (?:все[ ])?работает(?=!) )\b
    | 你好 | 您好 | 早上好 | 晚安 | 再见 | 谢谢[你您]? | 多谢 | 好的 | 收到 | 明白了? | 知道了 | 没问题
    | 辛苦了 | 继续 | 测试(?:一下)? | 嗯 | 哈""",
    re.VERBOSE,
)
GIT_CHORE = re.compile(
    r"""(?: pulled | fetched | pushed | synced | rebased | committed | подтянула? | запушила?
    | 已?(?:拉取|推送)了? )
    (?:[ ]?(?: the | latest | changes | code | and | pushed | from | to | onto | on | with | origin | main
    | master | изменения | свежий | из | в | 最新的? | 代码 | 分支 | 到 | [/,] | [\da-f]{7,40}\b )){1,9}
    [.。!]?""",
    re.VERBOSE,
)

TRACE = re.compile(r"Traceback \(most recent call last\)|\n[ \t]{1,8}at \S.{0,300}:\d|^npm ERR!")
TRACE_LINE = re.compile(
    r"""\s | ``` | Traceback[ ]\( | During[ ]handling | The[ ]above[ ]exception | Caused[ ]by: | npm[ ]ERR!
    | Exception[ ]in[ ]thread | (?:Uncaught[ ])?[\w.]{0,80}(?:Error|Exception|Interrupt)(?::|$)""",
    re.VERBOSE,
)

# What a chat gateway puts before a conversation.
SESSION_FIELD = re.compile(r"session[ _](?:key|id)|\(untrusted metadata\)")
SESSION_LINE = re.compile(
    r"""\W* (?:
    (?:session(?:[ _](?:key|id))?|source|channel|sender|(?:message|chat)[ _]id)\W{0,2}:\W{0,3}\S+[^a-z]*
    | .{0,30}\(untrusted[ ]metadata\): | json | "\w+":[ ].{0,80} )?""",
    re.VERBOSE,
)

PASSED = re.compile(r"pass(?:ed|ing)\b|succe(?:eded|ssful)|exit code:? 0|прошли|пройден|通过|成功")
# All the words that a line of results may have, beside its commands.
RESULT = re.compile(
    r"""(?<!\S)\S{1,200}::\S{1,200} | \b(?: all | the | ran | tests? | checks? | suite | build | lint | ci
    | pytest | pass(?:ed|ing) | failed | skipped | warnings? | errors? | succe\w+ | exit[ ]code | ok | in
    | and | with | total | results? | verification | все | тест\w* | сборка | про(?:шл|йден)\w* | успешно
    | за )\b | 全部 | 所有 | 测试 | 用例 | 构建 | 运行 | 通过 | 成功 | 个 | \d[\d.]{0,9}m?s?""",
    re.VERBOSE,
)
RESULTS_HEADING = re.compile(r"verif|validat|test|check|result|\bci\b|провер|тест|验证|测试|结果")

NOTHING_FOUND = re.compile(
    r"""\b(?: heartbeat_ok | no_reply | nothing[ ](?:new|to[ ](?:report|do|commit)|found|needs[ ]attention)
    | no[ ](?:new|open|unread)[ ](?:e?mail|message|issue|pr|alert|notification|item|update|error|commit)s?
    | no[ ](?:notable|significant)[ ](?:updates|changes|events|activity)
    | no[ ](?:action|follow-up)s?[ ](?:is[ ])?(?:needed|required) | working[ ]tree[ ]clean
    | no[ ](?:issues|problems|errors|changes|updates)[ ](?:found|detected)
    | ничего[ ](?:нового|не[ ]найдено) | новых[ ](?:писем|сообщений|задач|ошибок)[ ]нет
    | действий[ ]не[ ]требуется )\b
    | (?:无|没有)(?:新的?(?:邮件|消息|问题)|开放|异常) | 未发现(?:异常|问题) | 无需\w{0,10}(?:操作|处理|跟进)
    | 一切正常""",
    re.VERBOSE,
)
CHECK = re.compile(r"\b(?:check|heartbeat|scan|poll|провер)|检查|巡检|心跳|执行")
ONLY_CHECKED = re.compile(rf"(?:{CHECK.pattern})[^,:;]{{0,30}}")
OUTCOME = re.compile(r"(?:result|outcome|conclusion|итог|результат|结果|结论):")
MORE_TO_IT = re.compile(
    r"""\b(?: if | when | but | except | because | means | always | never | must | should | reply | если
    | когда | но | кроме )\b | 如果 | 但 | 除了 | 因为 | 必须""",
    re.VERBOSE,
)
