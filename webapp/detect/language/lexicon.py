"""The words that detection knows, in English, Chinese and Russian. `_` joins a phrase."""

from enum import Enum, auto

from webapp.text.tokens import fold, stem


class Role(Enum):
    FILLER = auto()
    NEGATION = auto()
    CHANGE = auto()
    END = auto()
    MAYBE = auto()
    HISTORY = auto()
    ADDITION = auto()
    EVENT = auto()
    CAUSE = auto()


def words(text: str) -> frozenset[str]:
    return frozenset(fold(text).split())


def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, words(text)))


_BY_ROLE = {
    Role.FILLER: """
        a an the this that these those it its it's is are was were be been being am has have had do does did
        of in on at to for from with by as into onto per via and or but i i'm i've me my we we're we've our us
        he she his her they their them user user's users will would should must shall can there which who
        all any some each every very really just still only always usually about around up down out over
        got get gets please make sure rather than then actually quite completely entirely set going_forward
        currently recently finally exclusively fully mostly mainly i'd i'll
        a_fixed for_fixed with_fixed
        的 了 是 在 为 用户 我 我们 他 她 它 这 那 这个 一个 一家
        一 个 也是 都 就 把 将 被 和 与 及 到 从 由 于 对
        给 要 会 有 着 过 得 地 很 里 上 中 等 一律 统一 必须 需要 是从 已经 已 成 至 只 每 每天
        в во на с со из к ко по за у о об от до для и а но это я мы он она они мой моя мое мои меня мне наш
        наша нас его ее их свой свою пользователь пользователя пользователю был была было были есть же бы
        все каждый каждую каждые всегда только уже очень через при как что чем""",
    Role.NEGATION: """
        not no never don't doesn't didn't isn't aren't wasn't can't cannot won't shouldn't mustn't hasn't
        haven't without 不 没 没有 未 不要 不能 不可 不是 不会 别 无需 не нет нельзя без никогда""",
    Role.CHANGE: """
        now nowadays current these_days from_now_on from_here_on as_of
        instead changed switched switching moved
        migrated upgraded downgraded updated raised lowered increased decreased reduced bumped extended
        shortened renamed relocated replaced replaces swapped
        traded rescheduled postponed pushed promoted became
        correction doubled halved transferred passed_to took_over takes_over taken_over dropped_to rose
        went_up went_down gone_up gone_down risen fell grew shrank turned rebranded
        现在 如今 目前 改 改为 改成 改用 改到 改由 改在 换
        换成 换到 换为 换用 更换 切换 迁移 迁到 迁 升级 升到
        升至 调整 调到 调成 提高 提到 降到 降低 降为 降至 延长
        缩短 增加 减少 涨到 搬 搬到 推迟 提前 更新 变成 变为
        更名 改名 替换 取代 接手 转到
        теперь сейчас отныне вместо перешли перешел перешла переехал переехала переехали перенесли перенесен
        перенесена перенесено перенес перенесла заменили заменил заменила заменен сменил сменила сменили
        поменял поменяла поменяли изменили изменен изменился изменилась обновили обновлен обновил обновила
        увеличен увеличили увеличена уменьшен уменьшили подняли подняла поднял снизили снижен сократили
        сокращен вырос выросла повысили перевели переведен стал стала стали новый новая""",
    Role.END: """
        no_longer anymore any_more stopped quit cancelled canceled removed deleted dropped retired sold
        gave_up given_up ended fixed resolved discontinued decommissioned unsubscribed abandoned ditched
        shut_down paid_off broke_up recovered lifted left scrapped
        不再 不用 取消 停止 停用 删除 移除 下线 废弃 修复 修好
        解决 卖掉 卖 戒 戒掉 戒烟 放弃 退订 离职 辞职 弃用
        больше_не уже_не перестал перестала перестали бросил
        бросила отменили отменил отменила отменен отменена
        удалили удален отказались отказался отказалась продал продала продали исправили исправлен исправлена
        починили убрали отключили закрыли уволился уволилась""",
    Role.MAYBE: """
        ? might maybe perhaps could consider considers considering considered thinking wondering wonders
        whether if unless plan plans planning hopes hoping someday proposed suggested rejected declined
        to_be_fixed evaluating tried trying asked tempted decided_against temporarily
        考虑 可能 也许 打算 计划 想 如果 是否 建议 提议 评估 试 试过 否决 吗 临时
        возможно может если ли планирует планируем планирую думает думаю подумывает рассматривает
        рассматриваем обсуждали предложил предложила предлагал хочет хочу пробовал пробовала временно""",
    Role.HISTORY: """
        used_to formerly previously originally years_ago back_in as_a_child as_a_kid grew_up lived
        以前 曾经 曾 当年 小时候 最初 早年 раньше когда-то ранее изначально в_детстве лет_назад""",
    Role.ADDITION: """
        also too as_well another additionally in_addition besides alongside
        也 还 另外 同时 新增 也会 тоже также еще""",
    Role.EVENT: """
        today yesterday tonight ago last_week last_night last_month last_year this_morning this_week went
        bought spent paid visited attended scored took ran walked met ate watched finished hit reached
        今天 昨天 上周 上个月 去年 本周 去 买 花 跑 сегодня вчера ездил ездила купил купила потратил потратила
        сходил сходила пробежал пробежала составила составил""",
    Role.CAUSE: "because since so due_to 因为 由于 所以 потому поскольку из-за так_как чтобы",
}
ROLES = {tuple(phrase.split("_")): role for role, listed in _BY_ROLE.items() for phrase in words(listed)}

EXCLUSIVE = words("only exclusively entirely mostly mainly 只 只用 только")
NUMBERS = words("""
    one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty hundred
    once twice один одна два две три четыре пять шесть семь восемь девять десять двух трех четырех дважды""")
DAYS = stems("""
    monday tuesday wednesday thursday friday saturday sunday понедельник вторник среда четверг пятница
    суббота воскресенье понедельникам вторникам четвергам""")
MONTHS = stems("""
    january february march april may june july august september october november december января февраля
    марта апреля мая июня июля августа сентября октября ноября декабря""")
FREQUENCIES = stems(
    "hourly daily nightly weekly monthly quarterly yearly annually ежедневно еженедельно ежемесячно"
)
UNITS = stems("""
    utc gmt
    ms second minute min hour day week month year am pm kb mb gb tb km kg mile percent time dollar euro
    毫秒 秒 分钟 小时 天 周 个月 年 元 块 次 点 секунд минут час часов день дня дней неделя месяц год лет раз
    рублей""")
# A number after one of these says which thing is meant.
NUMBERED = stems("""
    run ticket issue pr bug invoice order room unit flat apartment chapter step phase sprint week day
    episode season lesson batch build experiment case item table shard server worker host rack lot no
    number job task rule note fact service project team user customer group option question
    第 工单 订单 задача заказ тикет счет глава этап спринт""")
# Whose fact it is, when it is not the user's own.
RELATIONS = stems("""
    sister brother mother father mum mom dad parent wife husband partner son daughter friend colleague
    coworker neighbour neighbor boss roommate flatmate cousin aunt uncle girlfriend boyfriend grandmother
    姐姐 妹妹 哥哥 弟弟 妈妈 爸爸 母亲 父亲 父母 妻子 老婆 丈夫 老公 儿子 女儿 朋友 同事 邻居 室友
    сестра брат мама папа мать отец родители жена муж сын дочь друг подруга коллега сосед""")
SCOPES = stems("staging production prod dev development local test qa 测试 生产 线上 预发 本地 прод стейдж")
# Relations that hold for many things at once, so a second value replaces nothing.
MANY_VALUED = stems("""
    like love enjoy hate dislike play speak know own read watch support need want allergic interested
    allow permit trust block expose available
    collect learn eat drink include contain affect depend avoid fan accept sell grow follow
    喜欢 爱 讨厌 说 学 包含 包括
    支持 养 吃 喝 любит люблю нравится знает играет говорит умеет поддерживает""")
# Attributes that have one value at a time.
ONE_VALUED = stems("""
    favourite favorite name named called default primary main live based located owner lead manager deadline
    address email title editor hosted deployed built stored timezone capital ceo married salary
    最喜欢 叫 名字 默认 住 住在 负责人 地址 邮箱 部署 зовут любимый живет живу умолчанию адрес основной""")
VAGUE_VERBS = stems("""
    come use using used run runs done goes go keep kept prefer want like 使用 用 采用 使用的
    использует используем используется пользуется работает""")
OPPOSITES = [
    (stems(one), stems(other))
    for one, other in (
        ("love like enjoy adore 喜欢 爱 любит люблю нравится", "hate dislike detest 讨厌 ненавидит ненавижу"),
        ("enabled 开启 启用 включен включена", "disabled 关闭 禁用 выключен отключен отключена"),
        ("allowed permitted 允许 разрешен разрешены", "forbidden banned prohibited 禁止 запрещен запрещены"),
        ("required mandatory обязателен", "optional необязателен"),
        ("public", "private"),
        ("dark 深色 темную", "light 浅色 светлую"),
        ("manual manually 手动 вручную", "automatic automatically 自动 автоматически"),
        ("short brief concise 简短 简洁 короткие краткие", "long detailed verbose 详细 подробные"),
        ("tabs", "spaces"),
    )
]
# A statement with one of these says how things are, even under a date.
STATE_VERBS = words("""
    is are am be has have uses use runs lives works listens prefers must should always never
    是 使用 住在 必须""")
PAST_VERBS = words("""
    wrote rewrote built rebuilt made ran re-ran sent took gave found got chose began kept split bought sold
    met went spent paid 完成 已""")
PREPOSITIONS = words("from until till to at by before after in on for с до после в на")
PRONOUNS = words("he she it it's they his her its their this that он она оно они 他 她 它")
PERSONS = words("""
    i i'm i've i'd i'll me my user user's he she his her 我 用户 他 她
    я меня мне мой моя мое мои пользователь пользователя он она""")
AUXILIARIES = words("is are be was were been must should will can always never")
LOG_TITLES = stems("changelog history execution verification validation 记录 日志 完成 журнал")
# After one of these comes the case for which a statement holds, as in "on Fridays" or "in CI".
QUALIFIERS = words("on in for after before during until within under для после до по")
FOR_A_WHILE = words("today tonight tomorrow temporarily 今天 明天 暂时 临时 сегодня завтра временно")
RESULTS = words("passed failed succeeded returned printed reported asked 通过 成功 прошли прошел")
CONDITIONS = words("when whenever if unless while during except 如果 除非 когда если кроме")
# Generic labels. They name no subject, and a purge that drops one loses nothing.
LABELS = stems("""
    why how apply note fact memory context summary detail status rule preference decision update important
    instruction info misc general open bug issue todo task next step action
    备注 说明 记忆 偏好 待办 问题 заметка важно задача""")
# In a heading such as "Recent changes", these say when and not what about.
TIMELY_TITLES = stems("recent latest change current focus")
# Each of these starts a phrase that can stay true when the rest of its statement does not.
JOINERS = words("""
    and but so because since with without plus which who whose where while though although unless except
    and/or + 、 并 并且 而且 但 但是 所以 因为 和 以及 и а но поэтому потому так который которая хотя""")
# Words that suggest a change without proving one. English ones are not stemmed, or "port" would be one.
HINTS = words("""
    new become becomes rewritten rewrote rebuilt ported converted cut reset adjusted revised improved started
    previous former old earlier gone disregard wrong mistaken ignore obsolete outdated lately final latest
    reassigned joined back revoked overrides supersedes reverses fresh
    修订 之前 原来 旧 已 已经 起 挪 改定 调 误传 最终""") | stems(
    "прежний старый поставил снес перебралась забросил ошибся разрешили отозван"
)
