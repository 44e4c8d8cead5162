"""What makes a sentence worth remembering: a preference, a decision, a fact or a correction."""

from __future__ import annotations

import re

from .keywords import STOP_WORDS, has_han, keywords, phrases

_FIRST_PERSON = ("i", "we", "я", "мы")
_POSSESSIVES = ("my", "our")
_RUSSIAN_POSSESSIVES = frozenset("мой моя мое мои наш наша наше наши".split())
_RUSSIAN_IS = (" — ", " - ", " это ")
# What may stand between a speaker and the verb: "I do not usually drink", "я больше не ем".
_BEFORE_VERB = frozenset(
    """do did not no longer would will have has now usually often mostly generally currently only much
    actually strongly recently finally all both rather
    не больше обычно часто теперь сейчас уже давно тоже бы""".split()
)
# "If I use Redis" and "tell me what I like" state nothing.
_CONDITIONALS = frozenset("if whether unless suppose what which where how если ли какой какую где".split())
_VERBS = frozenset(
    """prefer like use want need always never love hate dislike enjoy avoid used live work speak own eat drink
    decided chose agreed picked settled switched moved migrated stopped quit meant
    хочу хотим всегда никогда ем пью имел имела выбрал выбрала решил решила перешел перешла переехал переехала
    решили выбрали перешли переехали""".split()
)
# These name their speaker by their ending, and the pronoun is often left out.
_RUSSIAN_VERBS = frozenset(
    """предпочитаю предпочитаем люблю ненавижу использую используем пользуюсь пользуемся живу живем работаю
    решили договорились переходим запомни""".split()
)
_PHRASES = phrases(
    """let us use, let use, let us not use, let us go with, let us switch, let us stick, going with,
    we should use, we should not use, will go with, ill go with, from now on, call me, remember that,
    i am using, we are using, i am not using, we are not using, that is wrong, that wrong, that is incorrect,
    no actually, actually i, actually we, years old,
    будем использовать, давай использовать, давайте использовать, меня зовут, зови меня, мне нравится,
    мне нравятся, мне не нравится, мне не нравятся, мне нужен, мне нужна, мне нужно, мне нужны, мне больше не,
    у меня аллергия, у меня нет аллергии, на самом деле, это неверно, это не так, вообще-то я,
    нет вообще-то, давай возьмем, давайте возьмем"""
)
_OPENINGS = phrases(
    """not that, no not that, correction, always, never, please always, please never, do not use,
    вернее, точнее, поправка"""
)
_PERSONAL_TRAITS = frozenset(
    """allergic vegetarian vegan based from married diabetic intolerant left-handed
    вегетарианец вегетарианка веган""".split()
)
# Words that show a passing state and not a lasting fact, as in "I am a bit lost".
_TRANSIENT = frozenset(
    """that question problem guess point bit little broken down wrong stuck slow failing crashing hanging
    throwing giving showing""".split()
)
_HAN_BEFORE_VERB = "比较 更 最 很 非常 一直 通常 平时 现在 已经 其实 真的 也 都 还是 不 再 太 从 只".split()
_HAN_VERBS = (
    *"喜欢 喜歡 偏好 讨厌 爱 习惯 使用 在用 用 想要 需要 总是 吃 喝 住在 叫".split(),
    *"决定 选择 选 换 搬 是说 是一名 是一个 是一位".split(),
)
_HAN_PHRASES = "过敏 我的名字 我说的是 就用 改用 决定用 决定采用 记住 不对， 更正 其实是 应该用".split()

_CONTENTLESS_WORDS = _VERBS.union(
    _RUSSIAN_VERBS, "wrong incorrect going mind нравится нужно неверно 喜欢 使用 需要 决定".split()
)
_NOT_NAMES = STOP_WORDS | frozenset(
    """good morning afternoon evening night happy merry best kind dear hey many great nice well oh sounds
    regards добрый доброе доброй уважаемый уважаемая здравствуйте большое""".split()
)
_REQUESTS = frozenset(
    """please ask check explain fetch find fix open read search send show summarise summarize tell translate
    write happy merry if пожалуйста найди открой покажи проверь прочитай напиши переведи расскажи""".split()
)
_VERSION = r"(?<![A-Za-z0-9.$])v?[0-9]+(?:\.[0-9]+){1,2}(?![A-Za-z0-9%]|\.[0-9])"


def is_statement(text: str, said: list[str]) -> bool:
    """Whether it is a preference, decision, fact or correction. `said` is its words, without contractions."""
    spaced = f" {' '.join(said)} "
    is_fact = not _RUSSIAN_POSSESSIVES.isdisjoint(said[:1]) and any(link in text for link in _RUSSIAN_IS)
    triggered = (
        any(_opens_statement(said, at) for at in range(len(said)))
        or any(phrase in spaced for phrase in _PHRASES)
        or spaced.startswith(_OPENINGS)
        or is_fact
        or (has_han(text) and _is_chinese_statement(text))
    )
    return triggered and _has_subject_matter(text)


def has_mention(text: str, said: list[str]) -> bool:
    """Whether it holds a version, a URL or a name, other than as the object of a request."""
    if len(said) < 2 or said[0] in _REQUESTS or said[0].startswith(("请", "帮我")):
        return False
    has_version = any(map(str.isdigit, text)) and re.search(_VERSION, text) is not None
    return has_version or "http://" in text or "https://" in text or _has_name(text)


def _has_subject_matter(text: str) -> bool:
    """Once the conversation is gone, "I like it" means nothing. "I live in the US" still does."""
    ends_in_name = " " in text and text.rpartition(" ")[2][:1].isupper()
    return ends_in_name or not _CONTENTLESS_WORDS.issuperset(keywords(text.replace(" go with ", " ")))


def _opens_statement(said: list[str], at: int) -> bool:
    word, following = said[at], said[at + 1 : at + 8]
    if word in _FIRST_PERSON and _CONDITIONALS.isdisjoint(said[max(at - 1, 0) : at]):
        verb, *rest = [other for other in following if other not in _BEFORE_VERB] or [""]
        if verb in ("am", "are") and rest:
            return rest[0] in _PERSONAL_TRAITS or (rest[0] in ("a", "an") and _TRANSIENT.isdisjoint(rest))
        return (verb in _VERBS or verb in _PERSONAL_TRAITS) and not _is_request(rest)
    if word in _POSSESSIVES:
        # "My name is Tamsin", but not "My build is failing".
        for verb, value in zip(following[1:4], following[2:]):
            if verb in ("is", "are"):
                return _TRANSIENT.isdisjoint((following[0], value))
    return word in _RUSSIAN_VERBS and _CONDITIONALS.isdisjoint(said[max(at - 2, 0) : at])


def _is_request(wanted: list[str]) -> bool:
    """As in "I want to know the time" or "I need you to fix it"."""
    return wanted[:2] == ["to", "know"] or (
        wanted[:2] == ["you", "to"] and not _REQUESTS.isdisjoint(wanted[2:3])
    )


def _is_chinese_statement(text: str) -> bool:
    if any(phrase in text for phrase in _HAN_PHRASES):
        return True
    for at, character in enumerate(text):
        if character in "我咱":
            rest = text[at + 1 : at + 16].removeprefix("们")
            if rest.startswith("的") and "是" in rest[2:10] and "问题" not in rest:
                return True
            while adverb := next((adverb for adverb in _HAN_BEFORE_VERB if rest.startswith(adverb)), None):
                rest = rest[len(adverb) :]
            if rest.startswith(_HAN_VERBS) and not text.endswith(("帮", "给", "如果"), 0, at):
                return True
    return False


def _has_name(text: str) -> bool:
    """Whether it has two capitalised words in a row, other than a greeting such as "Good Morning"."""
    previous = False
    for piece in text.split():
        word = piece.rstrip(".,;:!)")
        is_name = word[:1].isupper() and word[1:2].islower() and word.lower() not in _NOT_NAMES
        if is_name and previous:
            return True
        previous = is_name and word == piece
    return False
