"""The terms of keyword search: stems, with a few groups of synonyms merged."""

from webapp.decay.keywords import stems

# Extraction rewords these: "я люблю" is kept as "Предпочитает", and must still be found.
_SYNONYMS = (
    "like liked love loved enjoy prefer preferred preference favourite favorite "
    "люблю любит любимый нравится нравятся предпочитаю предпочитает предпочтения 喜欢 喜爱 偏好",
    "use used using использую использует пользуюсь 使用",
    "know skill знаю знает умею умеет навыки 熟悉 技能",
    "user пользователь 用户",
    "name named имя зовут 名字 姓名 叫",
    "live lived living живу живет 住",
)
_CANONICAL = {stem: f"={group.split()[0]}" for group in _SYNONYMS for stem in stems(group)}
_GENERIC = ("=like", "=use", "=know", "=user")


def terms(text: str) -> set[str]:
    return {_CANONICAL.get(stem, stem) for stem in stems(text)}


def weight(term: str) -> float:
    """Lower for words that any fact may hold, since IDF cannot tell that they are common in a small store."""
    return 0.3 if term in _GENERIC else 1.0
