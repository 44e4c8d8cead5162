"""The wording of plans, and of what only looks like one. It is matched against folded text."""

import re

# Things that happen once, so that even a bare "on Friday" is one particular day.
ONE_OFF = re.compile(
    r"""\b(?: appointment | dentist | interview | flight | fl(?:y|ies|ying) | trip | vacation | holiday | exam
    | deadline | due(?![ ]to) | reservation | booked | out[ ]of[ ](?:the[ ])?office | ooo | on[ ]leave
    | remind | wedding | surgery | дедлайн | срок[ ]сдачи | сдать | собеседован\w+ | рейс | вылет | поездк\w
    | командировк\w | отпуск\w? | экзамен | прием[ ]у | запис\w+[ ]к | стоматолог\w? | врач[ау] | напомни\w*
    | свадьба )\b
    | 截止 | 预约 | 面试 | 航班 | 出差 | 休假 | 请假 | 考试 | 牙医 | 复诊 | 体检 | 提醒 | 婚礼 | 答辩""",
    re.VERBOSE,
)
FUTURE = re.compile(
    r"""\b(?: will | expires? | expiry | ends | (?:re)?scheduled | planned | postponed | истека\w+ | состоится
    | пройдет | будет | запланирован\w? | назначен\w? )\b
    | 到期 | 过期 | 定于 | 定在 | 将于 | 计划 | 要去 | 要交 | 推迟到""",
    re.VERBOSE,
)
EVENT = re.compile(
    r"""\b(?: meeting | call[ ]with | demo | conference | workshop | webinar | presentation | party | dinner
    | lunch | concert | visit(?:s|ing)? | freeze | maintenance | downtime | встреча | созвон | демо | доклад
    | конференци\w | концерт | заморозка | фриз )\b
    | 会议 | 开会 | 评审 | 演示 | 聚餐 | 旅行 | 冻结 | 封[版网]""",
    re.VERBOSE,
)
CLOCK = re.compile(r"\bat \d\d?\b(?!%)|\d ?[ap]m\b|\bв \d\d?:\d\d|[\d一二两三四五六七八九十] ?点")
# In these two, "§" stands for the time.
LIMIT = re.compile(
    r"""(?:\b(?:by|until|till|through|до|к|ко|по) | \bfrom[ ].{1,25}[ ]to
    | 有效期?[至到] | 直到 | [日号][ ]?[到至]) (?:[ ]the)?[ ]?§ | §[ ]?(?:之?前(?![往端])|为止)""",
    re.VERBOSE,
)
START = re.compile(r"(?:\b(?:from|after|с|со|после)|[从自])(?: the)? ?§")
LASTING = re.compile(
    r"""\b(?: since | as[ ]of | effective | onwards? | start(?:s|ing)? | begin(?:s|ning)? | join(?:s|ing)
    | (?:mov|switch|relocat|migrat|chang)\w+[ ](?:in)?to(?![ ](?:\d|next|tomorrow|\w+day|\w+[ ]\d\d?\b))
    | becomes? | takes?[ ](?:over|effect) | will[ ](?:be[ ])?(?:remov|deprecat|retir|replac|increas|chang)\w+
    | начиная | переезжа\w+ | переход\w+ | вступает | выход\w+[ ]на )\b
    | 开始 | [日号天月周一二三四五][ ]?起(?!飞) | 生效 | 入职 | 搬[到去家] | 以来""",
    re.VERBOSE,
)
# It puts a day without a year further off than we would read it.
NEXT_YEAR = re.compile(r"next year|следующ\w+ год|明年")
ROUTINE = re.compile(
    r"""\b(?: every | each | daily | weekly | monthly | annual(?:ly)? | yearly | always | never | usually | if
    | when | whenever | (?:mon|tues|wednes|thurs|fri|satur|sun|week)days | birthday | anniversary | born
    | are[ ]due | (?:roll|carr)\w*[ ]over | prefers? | likes | e\.g | example
    | кажд\w+ | еже\w+ | всегда | никогда | обычно | если | когда | рождени\w | годовщин\w )\b
    | 每 | 生日 | 纪念日 | 出生 | 总是 | 通常 | 如果 | 例如""",
    re.VERBOSE,
)
PAST = re.compile(
    r"""\b(?: (?:was|were)(?![ ](?:moved|rescheduled|postponed|pushed)) | had | did | went | took | met | ago
    | last(?![ ]day) | (?<!be[ ])(?:done|completed|finished|held|submitted|paid) | attended | missed
    | cancell?ed | expired | ended | spent | был[аио]? | прош(?:ел|л\w+) | состоял\w+ | сдал\w? | отмен\w+
    | истек )\b | \[x\] | ✅ | 已经?(?:完成|结束|取消|过期|提交) | [完过去开]了""",
    re.VERBOSE,
)
# A statement that opens with a verb in the past tense is a record, unless the verb is one of arranging.
NARRATION = re.compile(
    r"""(?:^|:[ ])(?:(?!(?:is|are|be|been|stays?|remains?)[ ])[\w']+[ ]){0,3}
    (?! (?:re)?scheduled | booked | planned | moved | postponed | pushed | reserved | promised | agreed )
    (?: [a-z]{2,}[^e\W]ed | chose | gave | made | led | sent | [а-я]{2,}[аеия]л[аи]? )\b""",
    re.VERBOSE,
)
