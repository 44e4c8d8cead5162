"""The wording of unfinished work, in English, Russian and Chinese. It is matched against folded text."""

import re

TO_DO, BLOCKER, BUG, IN_PROGRESS, CURRENT = (
    "It is a to-do",
    "It is a blocker",
    "It is an open bug",
    "It is work in progress",
    "It says how things stood at the time",
)


def _compiled(patterns: dict[str, str]) -> dict[str, re.Pattern[str]]:
    return {reason: re.compile(pattern, re.VERBOSE) for reason, pattern in patterns.items()}


# A whole heading, or a whole label before a colon.
LABELS = _compiled({
    TO_DO: r"""(?:\S+[ ]){0,2} (?: to[ ]?dos?(?:[ ](?:list|items))? | fixme | backlog | action[ ]items?
        | next[ ](?:steps?|actions?|up|tasks?|session) | (?:priority|top)[ ](?:tasks|fixes)
        | (?:open|pending|remaining|outstanding|unfinished)[ ](?:work|items?|tasks?|questions?)
        | (?:следующ|дальнейш)\w+[ ]шаги? | бэклог | (?:открыт|нерешенн)\w+[ ](?:задач|вопрос)\w* )
        | up[ ]next | pending | remaining | missing | gaps | still[ ]to[ ]do | left[ ]to[ ]do
        | (?:что[ ])?(?:осталось|(?:осталось[ ]|нужно[ ]|надо[ ])?сделать) | доделать
        | \w{0,4}(?:待办|待辦|待做|待处理|待完成|待开发|待确认|下一步|后续(?:工作|任务|计划))\w{0,2} | 未完成""",
    BLOCKER: r"""(?:\S+[ ]){0,2} (?:blockers? | блокеры?) | blocked(?:[ ](?:on|by))? | waiting[ ](?:on|for)
        | заблокировано | \w{0,2}阻塞[项点]?""",
    BUG: r"""(?:critical[ ])?bug | (?:\S+[ ]){0,2}(?:open|remaining|unresolved)[ ](?:bug|issue)s? | known[ ](?:bugs?|issue)
        | баг | известн\w+[ ](?:баги?|проблема) | (?:открыт|нерешенн)\w+[ ](?:баг|проблем|ошибк)\w*
        | (?:已知|遗留|未解决的?)(?:问题|bug) | 待(?:修复?|解决)(?:问题)?""",
    IN_PROGRESS: r"""wip | (?:work[ ])?in[ ](?:progress|flight) | (?:currently[ ])?working[ ]on
        | (?:current|active)[ ](?:\S+[ ]){0,2}(?:focus|tasks?|work|sprint|priorities|gaps)
        | в[ ](?:работе|процессе) | текущ\w+[ ](?:задач\w|работа|фокус) | 进行中 | 進行中 | 当前(?:任务|工作|重点)""",
    CURRENT: r"""current[ ](?:status|state|progress|branch) | текущ\w+[ ](?:статус|состояние)
        | (?:当前|目前)(?:状态|进度|进展)""",
})  # fmt: skip

# Words anywhere in a statement.
PHRASES = _compiled({
    BLOCKER: r"""\b(?: blocked[ ](?:on|until) | (?:is|are|still|i'm|we're)[ ]blocked[ ]by | on[ ]hold | stuck[ ]on
        | waiting[ ](?:for|on) | awaiting | жд(?:у|ем|ет|ут)[ ](?:от|ответ|ревью|подтвержд|согласов|решени|доступ|пока)\w*
        | заблокирован\w?[ ](?:до|из-за) )\b
        | 卡在 | (?:还|正|仍)在等 | 等待?\w{0,10}(?:回复|审批|审核|批准)(?![后时])""",
    BUG: r"""\b(?: (?:is|are|still|currently)[ ](?:broken|failing) | still[ ](?:fails|crashes|open)
        | not[ ](?:yet[ ])?(?:fixed|resolved)(?:[ ]yet)?(?=[ ]?(?:$|[.,;)|])) | (?:is|are|still|remains?)[ ]unresolved
        | to[ ]be[ ]fixed | (?:remaining|open)[ ](?:bug|issue)s?[ ](?:is|are|in)
        | (?:еще|пока|до[ ]сих[ ]пор)[ ](?:падает|падают|не[ ]работает) | не[ ](?:исправлен|починен)\w? )\b
        | [未没待]修复 | 还没修 | [未待]解决 | 仍然?(?:失败|报错)""",
    IN_PROGRESS: r"""\b(?: in[ _]progress(?=[ ]?(?:$|[^\w ]|on\b|for\b|since\b|and\b|but\b)) | underway
        | (?:^|(?<=:[ ])|(?:am|is|are|i'm|we're|now|still|currently)[ ])
            (?:working[ ]on|investigating|debugging(?=[ ](?:the|an?|why)\b)|in[ ]the[ ]middle[ ]of)
        | (?:is|are|am|i'm|we're)[ ](?:still[ ])?(?:migrating|refactoring|rewriting|implementing|fixing)
        | (?<!was[ ])(?<!were[ ])(?<!after[ ])(?<!before[ ])(?<!of[ ])
            being[ ](?:fixed|replaced|migrated|rewritten|refactored|investigated|worked[ ]on)
        | (?:partially|partly|half)[ -](?:complete|done|finished) | halfway[ ]through
        | (?:under|in)[ ](?:active[ ])?(?:review|investigation)(?=$|[.,;)|]) | ready[ ](?:for|to)[ ](?:commit|review|merge)
        | (?:в[ ]процессе|в[ ]работе)(?=[ ]?(?:$|[^\w ])) | работа(?:ю|ем|ет)[ ]над | (?:сейчас|пока)[ ]идет )\b
        | (?:^|:)[^:,]{0,15}正在(?!运行|使用) | (?:进行|進行|开发|排查|调试|迁移|审核)中(?!\w)""",
    TO_DO: r"""\b(?: not[ ]yet(?![ ]¤) | (?:not|\w{2,5}n't|no)[ ](?:\S+[ ]){1,4}yet(?=[ ]?(?:$|[^\w ])) | yet[ ]to[ ]be
        | not[ ]started | still[ ](?:needs?|missing|pending|ha(?:ve|s)[ ]to) | (?:is|are)[ ]pending
        | pending(?=$|[.)]|[ ]\||[ ](?:review|approval))
        | (?:^|(?<=[:,][ ])|(?:i|we)[ ])need[ ]to[ ](?:add|fix|write|update|finish|implement|migrate|remove|investigate)
        | needs[ ](?:refactoring|fixing|updating|updates|improvements?|cleanup|investigation|a[ ](?:fix|rewrite))
        | (?:еще|пока)[ ]не[ ](?!\w+(?:ет|ит|ют|ят)\b)\w+ | осталось[ ]\w+ть
        | (?:нужно|надо)[ ](?:еще[ ]|будет[ ])?(?:доделать|дописать|починить|исправить|добавить|переписать|разобраться) )\b
        | 尚未 | 仍未 | 还没 | 还未 | 仍待 | 还需要? | 未完成(?!的) | 待(?:确认|实现|补充|验证)""",
    CURRENT: r"""\b(?: currently(?![ ](?:lives?|living|resides?|prefers?|likes?|uses?|supports?|works[ ](?:at|as|for)))
        | at[ ]the[ ]moment(?![ ](?:of|when)) | right[ ]now | for[ ]the[ ]time[ ]being
        | (?:в|на)[ ](?:данный|текущий|настоящий)[ ]момент | сейчас[ ](?:занима|отлажива|разбира|чин|пиш|дела)\w+ )\b
        | 目前(?:在(?!用)|还|仍|处于|暂)""",
})  # fmt: skip

# A standing rule, a condition or a lesson speaks of unfinished work in general.
GENERAL = re.compile(
    r"""\b(?: if | when | whenever | while | unless | always | never | every | each | usually | often | must | should
    | do[ ]not | don't | avoid | prefers? | means | e\.g | such[ ]as | rule | lesson
    | если | когда | всегда | никогда | кажд\w+ | обычно | нельзя | долж\w+ | правило | означает )\b
    | 如果 | 若 | 总是 | 永远 | 每 | 不要 | 必须 | 禁止 | 一律 | 通常 | 表示 | (?<![暂小同])时[,，]""",
    re.VERBOSE,
)
STANDING = re.compile(r"\b(?:always|never|whenever|after (?:any|each|every)|всегда|никогда)\b|总是|永远|每次")
# "Resolved blockers" and "Added a TODO list" name no open work.
SETTLED_LABEL = re.compile(
    r"(?:no|add|added|updated|removed|resolved|fixed|closed|completed|нет)\b|添加|更新|已(?!知)|无"
)
# A note on the current state also lists what has been achieved, and that stays true.
ACHIEVED = re.compile(
    r"\b(?:now|established|implemented|added|created|released|merged|shipped|verified|completed?|теперь|готов\w?)\b|已"
)
PAST = re.compile(r"\b(?:was|were|had|used to|был[аио]?|раньше)\b|之前|曾经?|当时")
DONE = re.compile(
    r"""\[x\] | [✅✓✔] | (?:^|[:|(—–-][ ]?)(?:done|fixed|resolved|completed?|closed|shipped|none|n/a|nothing|нет|无)\b
    | \b(?:now|been|was|were|all)[ ](?:fixed|resolved|done|closed) | \b(?:fixed|resolved)[ ](?:in|by|on|with)\b
    | \bno[ ]longer\b | (?<!не[ ])\b(?:исправлен|сделан|решен|готов)о?\b | 已经?(?:完成|修复|解决)""",
    re.VERBOSE,
)
# Under these headings, boxes are ticked anew each time, and steps are instructions.
PROCEDURE = re.compile(
    r"""\b(?:check[ -]?lists?|templates?|before|how[ ]to|definition[ ]of[ ]done|criteria|workflow|conventions?|rules?
    | lessons?|чек-?лист|шаблон|перед|правила)\b | 检查清单 | 检查项 | 模板 | 流程 | 规[则范]""",
    re.VERBOSE,
)
# A bug that comes with its cause or its fix is a lesson.
SOLVED = re.compile(
    r"\b(?:root cause|fix|solution|workaround|lesson|решение|причина)\**:|\bfixed\b|исправ(?:лен|ил)|已修复|修复:|解决方案|根因"
)
