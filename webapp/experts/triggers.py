"""The phrases by which people state a fact about themselves, in English, Russian and Chinese.

A trigger must open its clause. Otherwise it would match other people's facts, and inside words.
In a pattern, `~` is where adverbs and a negation may stand.
"""

import re
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Rule:
    expert: str
    pattern: str
    template: str
    negative_template: str = ""
    """Without one, a denial stores nothing."""
    value: str = ".+"
    suffix: str = ""

    @property
    def takes_lists(self) -> bool:
        return self.value.endswith((".+", ".*"))


@dataclass(frozen=True)
class Language:
    opening: str
    """What may come before a trigger. Its `scope` group, such as "at work", is kept with the fact."""
    middle: str
    """What `~` stands for."""
    subject: str
    """Put back where a later clause leaves it out: "I live in Leeds and work at Acme"."""
    not_a_value: str
    trailing: str
    """Filler to cut from the end of a value."""
    full_stop: str
    rules: tuple[Rule, ...]

    @cached_property
    def patterns(self) -> list[tuple[Rule, re.Pattern[str]]]:
        def whole(rule: Rule) -> str:
            trigger = rule.pattern.replace("~", self.middle)
            return rf"{self.opening}(?:{trigger})\s*(?P<value>{rule.value}){rule.suffix}"

        return [(rule, re.compile(whole(rule), re.IGNORECASE)) for rule in self.rules]


_CAPITALISED = r"(?-i:[A-ZА-ЯЁ«\"“]).*"
_NAME = r"(?-i:[A-ZА-ЯЁ][\w'’-]*(?: [A-ZА-ЯЁ][\w'’.-]*){0,3})"
_ONE_NAME = rf"{_NAME}|[\w'’-]+(?: [\w'’-]+)?"
_ENGLISH_ADVERBS = (
    "(?:(?:also|really|just|now|still|mostly|mainly|usually|always|currently|actually|much|quite|generally"
    "|absolutely|already|strongly|do) ){0,4}"
)
_JOBS = (
    "engineer developer programmer designer manager analyst scientist researcher teacher student doctor "
    "nurse lawyer writer architect consultant accountant founder freelancer photographer journalist"
).replace(" ", "|")

ENGLISH = Language(
    opening=r"(?:(?:and|but|so|also|well|oh|hi|hey|hello|now|nowadays|these days|currently|actually"
    r"|personally|btw|by the way|fyi|honestly|please|(?:remember|note|keep in mind)(?: that)?):? )*"
    r"(?:(?P<scope>(?:at|for|in|on) (?:[\w-]+ ){0,2}[\w-]+) (?=(?:I|we) ))?",
    middle=rf"{_ENGLISH_ADVERBS}(?P<denied>(?:not|never|no longer) )?{_ENGLISH_ADVERBS}",
    subject="I ",
    not_a_value=r"(?:it|that|this|these|those|them|you|your|him|her|i|we|he|she|they|what|why|how|when"
    r"|where|who|whether|if|which|not|no|nothing|neither|none|anything|something|everything|so|about|there"
    r"|here|both|one|either|yet|much|enough|exactly|for sure|to (?:know|ask|say|think|admit|bother)"
    r"|the (?:idea|answer|way|sound|look|first|second|last|former|latter|same|following))\b",
    trailing=r"(?: (?:right now|(?<!for )now|any ?more|any longer|too|as well|these days|at the moment"
    r"|a lot|very much|at all|though|instead|btw|please))+$| (?:because|since|so(?! long| far)|which) .*",
    full_stop=".",
    rules=(
        Rule("identity", r"my (?:full |first )?name is |(?:I am|I'm) called ", "Name is {}", value=_ONE_NAME),
        Rule("identity", r"(?:you can )?call me |I go by ", "Goes by {}", value=_NAME),
        Rule(
            "identity",
            r"(?:I|we) (?:am |are )?~(?:live|living|based) in ",
            "Lives in {}",
            "Does not live in {}",
        ),
        Rule(
            "identity", r"(?:I|we) (?:have )?(?:just |recently )?moved to ", "Moved to {}", value=_CAPITALISED
        ),
        Rule("identity", r"I (?:am|come) ~from ", "Is from {}", "Is not from {}"),
        Rule("identity", r"I was born ", "Was born {}", value="(?:in|on) .+"),
        Rule("identity", r"I am ", "Is {} years old", value=r"\d{1,3}", suffix=" years old"),
        Rule("identity", r"I am ~allergic to ", "Is allergic to {}", "Is not allergic to {}"),
        Rule(
            "identity",
            r"I (?:am )?~work(?:ing)? (?:at|for) ",
            "Works at {}",
            "Does not work at {}",
            r"(?!(?:home|night|\w+ (?:hours?|minutes?)|hours|free|fun|\d+)\b).+",
        ),
        Rule("identity", r"I (?:am )?~work(?:ing)? as ", "Works as {}", "Does not work as {}"),
        Rule(
            "identity",
            r"I am ~",
            "Is {}",
            "Is not {}",
            rf"an? (?:[\w+#-]+ ){{0,3}}(?:{_JOBS})(?: (?:at|in) .+)?",
        ),
        Rule("identity", r"my time ?zone is ", "Time zone is {}"),
        Rule("identity", r"my birthday is ", "Birthday is {}", value=r".*\d.*"),
        Rule(
            "projects",
            r"(?:I|we) (?:am |are |have been )?~work(?:ing)? on ",
            "Works on {}",
            "Does not work on {}",
        ),
        Rule(
            "projects", r"(?:I am|we are) ~(?:building|developing) ", "Is building {}", "Is not building {}"
        ),
        Rule("projects", r"I am ~writing ", "Is writing {}", "Is not writing {}", "(?:an?|my) .+"),
        Rule(
            "projects",
            r"(?:my|our) (?:current |new |side )?project(?: is (?:called|named) | is (?=an? |(?-i:[A-Z]))|: )"
            r"|I have a (?:side )?project (?:called|named) ",
            "Project: {}",
        ),
        Rule("knowledge", r"(?:my|our) (?:tech )?stack(?: is |: )", "Stack: {}"),
        Rule("knowledge", r"I ~know how to ", "Knows how to {}", "Does not know how to {}"),
        Rule(
            "knowledge",
            r"I ~know ",
            "Knows {}",
            "Does not know {}",
            r"(?!.*\b(?:is|are|was|will|has|can)\b).+",
        ),
        Rule("knowledge", r"I ~speak ", "Speaks {}", "Does not speak {}", _CAPITALISED),
        Rule("knowledge", r"(?:I|we) (?:am |are )?~(?:use|using) ", "Uses {}", "Does not use {}"),
        Rule("knowledge", r"I ~(?:code|program|write|develop) in ", "Uses {}", "Does not use {}"),
        Rule("knowledge", r"(?:I|we) (?:have )?(?:stopped|quit) using ", "Does not use {}"),
        Rule(
            "knowledge",
            r"I am ~(?:good at|skilled in|(?:familiar|experienced|proficient) (?:with|in)) ",
            "Knows {}",
            "Does not know {}",
        ),
        Rule("preferences", r"I ~prefer not to ", "Prefers not to {}"),
        Rule("preferences", r"I ~prefer ", "Prefers {}", "Does not prefer {}"),
        Rule("preferences", r"I ~(?:like|love|enjoy) ", "Likes {}", "Does not like {}"),
        Rule("preferences", r"I am ~a (?:big |huge )?fan of ", "Likes {}", "Does not like {}"),
        Rule("preferences", r"I ~(?:hate|dislike|can(?:not|'t) stand) ", "Does not like {}"),
        Rule("preferences", r"my favou?rite ", "Favourite {}", value=r"[\w ]{1,30} (?:is|are) .+"),
    ),
)

_RUSSIAN_ADVERBS = (
    "(?:(?:теперь|сейчас|уже|больше|очень|тоже|также|ещ[её]|обычно|всегда|хорошо|неплохо|немного|совсем"
    "|вообще|давно|особо|в основном) ){0,4}"
)
_KNOWS = "Знает/использует: {}"

RUSSIAN = Language(
    opening=r"(?:(?:а|и|но|ну|да|вот|привет|кстати|вообще|лично|теперь|сейчас|ещ[её]|также"
    r"|запомни|учти):? )*"
    r"(?:(?P<scope>(?:на|для|по|в) (?:[\w-]+ )??(?!(?:не|я|мне) )[\w-]+|дома) )??",
    middle=rf"{_RUSSIAN_ADVERBS}(?P<denied>(?:никогда )?не )?{_RUSSIAN_ADVERBS}",
    subject="",
    not_a_value=r"(?:это\w{0,2}|эт[иуа]\w?|то|так|тебя|тебе|вас|вам|его|е[её]|их|тво\w+|ваш\w*|что"
    r"|чтобы|как\w{0,2}|почему|зачем|где|когда|кто|куда|сколько|ли|не|ни|ничего|вс[её]|я|мне|точно|даже"
    r"|тут|здесь|вид|бы)\b",
    trailing=r"(?: (?:теперь|сейчас|больше|тоже|вообще|совсем|кстати))+$| (?:потому что|так как|поэтому) .*",
    full_stop=".",
    rules=(
        Rule("identity", r"меня зовут |мо[её] имя(?: ?[:—–-])? ", "Меня зовут {}", value=_ONE_NAME),
        Rule("identity", r"(?:я )?~живу (?=во? )", "Я живу {}", "Я не живу {}"),
        Rule("identity", r"я ~(?:родом )?из ", "Я из {}", "Я не из {}"),
        Rule("identity", r"я (?:недавно )?", "Я {}", value=rf"переехала? во? {_CAPITALISED}"),
        Rule("identity", r"мне ", "Мне {}", value=r"\d{1,3} (?:лет|года?)"),
        Rule("identity", r"(?:я )?~работаю (?=в )", "Я работаю {}", "Я не работаю {}"),
        Rule("projects", r"(?:я )?~(?:работаю над|занимаюсь) ", "Работает над {}", "Не работает над {}"),
        Rule("knowledge", r"(?:я )?~пишу на ", _KNOWS, "Не пишет на {}"),
        Rule("projects", r"(?:я )?~(?:делаю|разрабатываю) ", "Делает {}", "Не делает {}"),
        Rule("projects", r"(?:я )?~пишу ", "Пишет {}", "Не пишет {}"),
        Rule(
            "projects",
            r"(?:мой|наш|у меня(?: есть)?) (?:новый )?проект(?: ?[:—–-])? (?:называется )?"
            r"|проект(?: ?[:—–-] | (?=(?-i:[A-ZА-ЯЁ«\"])))",
            "Проект: {}",
        ),
        Rule("knowledge", r"(?:я )?~знаю(?: ?[:—–-])? ", _KNOWS, "Не знает {}"),
        Rule("knowledge", r"(?:я )?~умею(?: ?[:—–-])? ", _KNOWS, "Не умеет {}"),
        Rule("knowledge", r"(?:я )?~использую(?: ?[:—–-])? ", _KNOWS, "Не использует {}"),
        Rule(
            "knowledge",
            r"(?:мо[йи] |наши? )?(?:стек(?: технологий)?|технологии)(?: ?[:—–-]| (?=[a-z]))",
            _KNOWS,
        ),
        Rule("preferences", r"(?:мне )?~нрав[ия]тся ", "Предпочитает {}", "Не нравится {}"),
        Rule("preferences", r"(?:я )?~(?:люблю|обожаю|предпочитаю) ", "Предпочитает {}", "Не любит {}"),
        Rule("preferences", r"(?:я )?~(?:ненавижу|терпеть не могу|разлюбила?) ", "Не любит {}"),
    ),
)

_CHINESE_ADVERBS = (
    "(?:现在|目前|最近|平时|一般|已经|一直|主要|其实|真的"
    "|也|还|都|很|最|更|挺|比较|非常|特别|太|怎么|再){0,4}"
)

CHINESE = Language(
    opening=r"(?:你好|对了|另外|还有|而且|但是|不过|其实|现在|目前|最近|平时|请?记住[:：]?)*"
    r"(?P<scope>工作中|在家|在公司)?",
    middle=rf"{_CHINESE_ADVERBS}(?P<denied>不|没有?)?{_CHINESE_ADVERBS}",
    subject="我",
    not_a_value=r"[你您他她它这那了过的得着]|不[了会是到]|什么|哪|谁|怎|一下|上面|刚才",
    trailing=r"[了啊呀啦哦吧嘛]+$|(?<=.)我(?![的们家]).*",
    full_stop="。",
    rules=(
        Rule(
            "identity",
            r"我的?(?:名字|姓名)(?:叫做?|是)|我叫(?!车|外卖)",
            "我叫{}",
            value=r"\w{1,4}|[a-z' -]+",
        ),
        Rule("identity", r"我家?~(?:住在|居住在)", "住在{}", "不住在{}"),
        Rule("identity", r"我~搬(?:家)?(?:到|去)了?", "搬到了{}"),
        Rule("identity", r"我来自|我的?(?:老家|家乡)(?:在|是)", "来自{}"),
        Rule("identity", r"我(?:今年)?", "今年{}", value=r"[\d一二三四五六七八九十]{1,3} ?岁", suffix="了?"),
        Rule(
            "identity", r"我~在(?!家)", "在{}工作", "不在{}工作", r"(?!做|忙|找).{2,20}?", "(?:工作|上班)了?"
        ),
        Rule("identity", r"我~是一[名位]", "是一名{}", "不是一名{}"),
        Rule("identity", r"我~是(?:一?个)?", "是一名{}", "不是一名{}", r"\w{0,6}(?:[师生]|程序员|经理|护士)"),
        Rule("identity", r"我~对", "对{}过敏", "对{}不过敏", r"[^不]{1,20}", "过敏"),
        Rule("projects", r"我们?~正?在(?:做|开发|忙)", "正在做{}", "不再做{}"),
        Rule("projects", r"我们?~正?在写", "正在写{}", "不再写{}"),
        Rule("projects", r"我们?~负责", "负责{}", "不负责{}"),
        Rule("projects", r"我们?(?:的|有一?个)项目(?:叫做?|是|[:：])", "项目：{}"),
        Rule("knowledge", r"我们?的?技术栈(?:是|[:：])", "技术栈：{}"),
        # 会 is also "will", so it counts only before a skill.
        Rule(
            "knowledge",
            r"我~会(?=\s*[a-z]|[用写]\s*[a-z]|说\w{1,3}[语文]|[弹开]\w?[琴他车])",
            "会{}",
            "不会{}",
        ),
        Rule("knowledge", r"我~(?:熟悉|精通|擅长|懂)", "熟悉{}", "不熟悉{}"),
        Rule("knowledge", r"我们?~(?:正?在)?(?:使用|用的是|改用|用(?=\s*[a-z]))", "使用{}", "不使用{}"),
        Rule("preferences", r"我最(?:喜欢|爱)的", "最喜欢的{}", value=r".{1,8}是.+"),
        Rule("preferences", r"我~(?:喜欢|喜爱|偏好|偏爱|爱(?=[吃喝看听玩用]))", "喜欢{}", "不喜欢{}"),
        Rule("preferences", r"我~(?:讨厌|受不了)", "不喜欢{}"),
    ),
)
