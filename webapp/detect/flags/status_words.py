"""The wording of unfinished work, in English, Russian and Chinese. It is matched against folded text."""

import re

TO_DO = "It is a to-do"
BLOCKER = "It is a blocker"
BUG = "It is an open bug"
IN_PROGRESS = "It is work in progress"
NOT_YET = "It says what had not happened yet"
CURRENT = "It says how things stood at the time"

# Every label and phrase below holds one of these. A memory that has none is not parsed.
STEMS = tuple(
    stem.replace("_", " ")
    for stem in """[_] todo to_do to-do fixme backlog action next priority tasks fixes open pending remaining
    outstanding unfinished missing gaps blocked blocker waiting bug known unresolved wip progress flight
    working current active on_hold stuck broken failing still_fails still_crashes still_need still_ha
    not_fixed not_resolved be_fixed underway investigat middle migrating refactoring rewriting implementing
    fixing being partially partly half in_review under_review ready_for ready_to yet not_started need_to
    needs_ moment right_now follow left_off uncommitted remind_me until remain
    шаг бэклог открыт нерешенн осталось делать блок баг известн работ процесс текущ жд еще пока до_сих
    исправлен починен сейчас нужно надо момент
    待 下一步 后续 未 没 阻塞 已知 遗留 中 当前 目前 卡在 等 仍 正在""".split()
)

# A whole heading, or a whole label before a colon.
_LABELS = {
    TO_DO: r"""(?:\S+[ ]){0,2} (?: to[ ]?dos?(?:[ ](?:list|items))? | fixme | backlog | action[ ]items?
        | next[ ](?:steps?|actions?|up|tasks?|session) | (?:priority|top)[ ](?:tasks|fixes)
        | (?:open|pending|remaining|outstanding|unfinished)[ ](?:work|items?|tasks?|questions?)
        | (?:следующ|дальнейш)\w+[ ]шаги? | бэклог | (?:открыт|нерешенн)\w+[ ](?:задач|вопрос)\w* )
        | (?:up[ ])?next | follow[ ]ups? | pending | remaining | missing | gaps | доделать
        | (?:что[ ])?(?:осталось|(?:осталось[ ]|нужно[ ]|надо[ ])?сделать) | 未完成
        | \w{0,4}(?:待办|待辦|待做|待处理|待完成|待开发|待确认|下一步|后续(?:工作|任务|计划))\w{0,2}""",
    BLOCKER: r"""(?:\S+[ ]){0,2} (?:blockers?|блокеры?) | blocked(?:[ ](?:on|by))? | waiting[ ](?:on|for)
        | заблокировано | \w{0,2}阻塞[项点] | 阻塞""",
    # Under "Known issues", people list lasting pitfalls more often than bugs that await a fix.
    BUG: r"""(?:critical[ ])?bug | (?:\S+[ ]){0,2}(?:open|remaining|unresolved)[ ](?:bug|issue)s?
        | known[ ](?:bugs?|issue) | баг | известн\w+[ ](?:баги?|проблема)
        | (?:открыт|нерешенн)\w+[ ](?:баг|проблем|ошибк)\w*
        | (?:已知|遗留|未解决的?)[ ]?(?:问题|bug) | 待(?:修复?|解决)(?:问题)?""",
    IN_PROGRESS: r"""wip | (?:work[ ])?in[ ](?:progress|flight) | (?:currently[ ])?working[ ]on
        | (?:current|active)[ ](?:\S+[ ]){0,2}(?:focus|tasks?|work|sprint|priorities|gaps)
        | в[ ](?:работе|процессе) | текущ\w+[ ](?:задач\w|работа|фокус)
        | 进行中 | 進行中 | 当前(?:任务|工作|重点)""",
    CURRENT: r"""current[ ](?:status|state|progress|branch) | текущ\w+[ ](?:статус|состояние)
        | (?:当前|目前)(?:状态|进度|进展)""",
}
LABELS = {reason: re.compile(pattern, re.VERBOSE) for reason, pattern in _LABELS.items()}
# "Resolved blockers", "Added a TODO" and "What to do" name no open work.
OTHER_LABEL = re.compile(
    r"""(?: no | not | what | how | use | avoid | add(?:ed)? | updated | removed | resolved | fixed | closed
    | completed | нет )\b | 添加 | 更新 | 已(?!知) | 无""",
    re.VERBOSE,
)

_IS = r"(?:^|(?<=[:;,—-][ ])|(?:am|is|are|i'm|we're|now|still|currently)[ ])"
_ENDS_CLAUSE = r"(?=[ ]?(?:$|[^\w ¤]))"
# In "defaults to pending" and "new, in progress, closed" the words are the name of a state.
_NO_NAME = r"(?<!\bto[ ])(?<!\bas[ ])(?<!\bor[ ])(?<![,>→/][ ])"
# Words anywhere in a statement.
_PHRASES = {
    BUG: rf"""\b(?: \d+[ ](?:tests?[ ])?(?:are[ ]|still[ ])?failing
        | (?:is|are|still|currently)[ ](?:broken(?![ ](?:at|into|down|up))|failing)
        | still[ ](?:fails|crashes|open) | not[ ](?:yet[ ])?(?:fixed|resolved)(?:[ ]yet)?{_ENDS_CLAUSE}
        | (?:is|are|still|remains?)[ ]unresolved | to[ ]be[ ]fixed
        | (?:remaining|open)[ ](?:bug|issue)s?[ ](?:is|are|in)(?![ ](?:tracked|listed|kept))
        | (?:еще|пока|до[ ]сих[ ]пор)[ ](?:падает|падают|не[ ]работает) | не[ ](?:исправлен|починен)\w? )\b
        | [未没待]修复 | 还没修 | [未待]解决 | 仍然?(?:失败|报错)""",
    BLOCKER: rf"""\b(?: blocked[ ](?:on|until) | {_IS}(?:stuck[ ]on|waiting[ ](?:for|on)|awaiting)
        | and[ ]awaiting
        | until[ ](?:\S+[ ]){{1,4}}(?:lands|is[ ](?:fixed|merged|released))
        | (?:^|(?:still|currently|i'm|we're)[ ])blocked[ ]by | {_NO_NAME}on[ ]hold
        | blocked[ ]by[ ](?:an?[ ]|the[ ])?(?:\w+[ ])?(?:bug|issue|pr|review|outage|missing|failing)
        | жд(?:у|ем|ет|ут)[ ](?:от|ответ|ревью|подтвержд|согласов|решени|доступ|пока)\w*
        | заблокирован\w?[ ](?:до|из-за) )\b
        | (?:还|仍|目前|暂时|进度)卡在 | [还正仍]在等
        | 等待?\w{{0,10}}(?:回复|审批|审核|批准|确认)(?![后时再])""",
    IN_PROGRESS: rf"""\b(?: {_NO_NAME}in[ _]progress(?:{_ENDS_CLAUSE}|(?=[ ](?:on|for|since|and|but)\b))
        | left[ ]off[ ](?:at|on|in) | ^uncommitted[ ](?:changes|work)[ ](?:in|on)
        | underway | {_IS}(?:working[ ]on(?![ ]is)|investigating|debugging[ ](?:the|an?|why))
        | {_IS}in[ ]the[ ]middle[ ]of[ ](?:\w+ing|an?)
        | (?:is|are|am|i'm|we're)[ ](?:still[ ])?(?:migrating|refactoring|rewriting|implementing|fixing)
        | (?<!after[ ])(?<!before[ ])(?<!of[ ])
            being[ ](?:fixed|replaced|migrated|rewritten|refactored|investigated|worked[ ]on)
        | (?:partially|partly|half)[ -](?:complete|done|finished) | {_IS}halfway[ ]through
        | {_IS}(?:under|in)[ ](?:review|investigation){_ENDS_CLAUSE}
        | {_IS}ready[ ](?:for|to)[ ](?:commit|review|merge)
        | в[ ](?:процессе|работе){_ENDS_CLAUSE} | работа(?:ю|ем|ет)[ ]над | (?:сейчас|пока)[ ]идет )\b
        | (?:^|:)[^:,]{{0,15}}正在(?!运行|使用) | (?:进行|進行|排查|调试|迁移|审核)中(?=$|[。.;)| ])""",
    TO_DO: rf"""\b(?: ^(?:todo|fixme|wip)(?=[ ](?!comments?|lists?|items?|markers?|commits?|apps?|is|are))
        | {_NO_NAME}not[ ]started(?![ ](?:by|auto)) | still[ ](?:needs?|missing|pending|ha(?:ve|s)[ ]to)
        | ^(?:remind[ ]me[ ]to|follow[ ]up[ ](?:with|on))
        | (?:in[ ]the[ ])?next[ ]session{_ENDS_CLAUSE} | (?<=,[ ])(?:\S+[ ]){{1,4}}remains?(?=\.?$)
        | (?<!that[ ])(?<!which[ ])(?:is|are)[ ]pending
        | {_NO_NAME}pending(?=$|[.)]|[ ]\||[ ](?:review|approval))
        | (?:^|(?<=:[ ])|(?:i|we)[ ])need[ ]to[ ](?:add|fix|write|update|finish|implement|migrate|investigate)
        | needs[ ](?:refactoring|fixing|updating|updates|improvements?|cleanup|investigation|a[ ]fix)
        | осталось[ ]\w+ть | (?:^|(?<=:[ ])|еще[ ])(?:нужно|надо)[ ](?:еще[ ]|будет[ ])?
            (?:доделать|дописать|написать|починить|исправить|добавить|переписать|разобраться
            |обновить|продлить|настроить|перенести) )\b
        | 仍待 | 未完成(?!的) | (?<!等)待(?:确认|实现|补充|验证)""",
    NOT_YET: rf"""\b(?: not[ ]yet(?![ ]¤) | (?:not|\w{{2,5}}n't|no)[ ](?:\S+[ ]){{1,4}}yet{_ENDS_CLAUSE}
        | yet[ ]to[ ]be | (?:еще|(?<!,[ ])пока)[ ]не[ ](?!\w+(?:ет|ит|ют|ят|ть)\b)\w+ )\b
        | [尚仍还]未 | 还没""",
    # Only in the first clause: later on, it is an aside to a fact that lasts.
    CURRENT: r"""^[^,;]{0,120}?(?: \b(?: (?:^|(?<=:[ ]))right[ ]now | at[ ]the[ ]moment(?![ ](?:of|when))
        | currently(?![ ](?:liv|resid|prefer|like|use|support|stud|works?[ ](?:at|as|for|in)))
        | for[ ]the[ ]time[ ]being | (?:в|на)[ ](?:данный|текущий|настоящий)[ ]момент
        | сейчас[ ](?:занима|отлажива|разбира|чин|пиш|дела)\w+ )\b | 目前(?:在(?!用)|还|仍|处于|暂) )""",
}
PHRASES = {reason: re.compile(pattern, re.VERBOSE) for reason, pattern in _PHRASES.items()}

STANDING = re.compile(r"\b(?:always|never|whenever|after (?:any|each|every)|всегда|никогда)\b|总是|永远|每次")
# A rule, a condition or a lesson speaks of unfinished work in general.
GENERAL = re.compile(
    rf"""{STANDING.pattern.replace(" ", "[ ]")} | \b(?: if | when | while | unless | every | each | usually
    | often | must | should | do[ ]not | don't | avoid | prefers? | means | e\.g | such[ ]as | rule | lesson
    | если | когда | кажд\w+ | обычно | нельзя | долж\w+ | правило | означает )\b
    | 如果 | 若 | 每 | 不要 | 必须 | 禁止 | 一律 | 通常 | 表示 | (?<![暂小同])时,""",
    re.VERBOSE,
)
PAST = re.compile(r"\b(?:was|were|had|used to|был[аио]?|раньше)\b|之前|曾|当时")
DONE = re.compile(
    r"""\[x\] | [✅✓✔] | \bno[ ]longer\b | \b(?:fixed|resolved)[ ](?:in|by|on|with)\b
    | (?:^|[:|(,>→—–-][ ]?)(?:done|fixed|resolved|completed|closed|shipped)\b
    | (?:^|[:|][ ]?)(?:complete|none|n/a|nothing|нет|无|暂无)[ ]?(?:$|[^\w ]|yet|at[ ]|right[ ]|currently)
    | \b(?:now|been|was|were|all)[ ](?:fixed|resolved|done|closed)
    | (?<!не[ ])\b(?:исправлен|сделан|решен|готов)о?\b | 已经?(?:完成|修复|解决)""",
    re.VERBOSE,
)
# A note on the current state also lists what has been achieved, and that stays true.
ACHIEVED = re.compile(
    r"""\b(?: now | established | implemented | added | created | released | merged | shipped | verified
    | completed? | теперь | готов\w? )\b | 已""",
    re.VERBOSE,
)
# Under these headings, boxes are ticked anew each time, and steps are instructions.
PROCEDURE = re.compile(
    r"""\b(?: check[ -]?lists? | templates? | before | how[ ]to | definition[ ]of[ ]done | criteria | workflow
    | conventions? | rules? | lessons? | чек-?лист | шаблон | перед | правила )\b
    | 检查清单 | 检查项 | 模板 | 流程 | 规[则范]""",
    re.VERBOSE,
)
# A bug that comes with its cause or its fix is a lesson.
SOLVED = re.compile(
    r"""\b(?:root[ ]cause|fix|solution|workaround|lesson|решение|причина)\*{0,2}: | \bfixed\b
    | исправ(?:лен|ил) | 已修复 | (?<!待)修复: | 解决方案 | 根因""",
    re.VERBOSE,
)
