"""Finds the words that limit a fact, such as "at work". In doubt they are kept: dropping them misleads."""

import re

from webapp.decay import sentences
from webapp.decay.keywords import has_han
from webapp.decay.qualifiers import has_limiter

_SCOPE = re.compile(
    r"(?!(?:in (?:general|fact|short)|for (?:the record|context|reference|your information)|on a side note"
    r"|by the way|в общем|в целом|на всякий случай|к слову|для справки|по поводу)\b)"
    r"(?:(?:at|for|in|on|when|whenever|while|during|until|till|after|before|outside|with|without|from|every"
    r"|starting|next|this (?:week|month|year)|today|tonight|weekends|weekdays|officially|technically"
    r"|apparently|allegedly|ideally|possibly|probably|perhaps|i (?:think|guess|wish|dreamt|dreamed)"
    r"|на|для|по|во?|когда|до|после|при|без|вне|со?|летом|зимой|дома|сегодня|кажется|вроде|наверное"
    r"|возможно|похоже|официально|формально|говорят)\b"
    r"|[在对从每]|周[末一二三四五六日]|今天|[春夏秋冬]天|晚上|白天|好像|可能|据说|名义上|理论上"
    r"|.*(?:时|时候|的话|期间|[之以][前后])$)",
    re.IGNORECASE,
)
_REQUEST_OR_REASON = re.compile(
    r"(?:please|thanks|thank you|cheers|lol|haha|btw|by the way|fyi|ok|because|since|so(?! long| far)"
    r"|help|tell|give|show|write|fix|find|suggest|recommend|explain|make|keep|remember|any"
    r"|спасибо|пожалуйста|кстати|потому что|так как|так что|поэтому|помоги|подскажи|посоветуй|напиши|расскажи"
    r"|покажи|найди|объясни|сделай|запомни|учти)\b|谢谢|请|帮|因为|所以|哈哈|给我|推荐|记住",
    re.IGNORECASE,
)
_OWN_SUBJECT = re.compile(
    r"(?:i|we|you|he|she|it|they|my|his|her|want|need|have|love it|я|мы|ты|она?|они|мне|мо[йяеи]|у|хочу)\b"
    r"|[我你他她]",
    re.IGNORECASE,
)
_LIMITS_THE_FACT = re.compile(
    r"\b(?:not|no|never|nothing|if|when|just|though|(?<!love )(?<!like )it|them"
    r"|его|е[её]|их|не|нет|если|когда)\b|n't|[不没]",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    r"(?:i think|i guess|maybe|probably|or am i|вроде|кажется|наверное|好像|大概|可能)\w?[?？]+",
    re.IGNORECASE,
)
_CONTRAST = re.compile(r"but|но|а\b|但是", re.IGNORECASE)
_DEGREE = re.compile(
    r"\b(?:mostly|mainly|usually|generally|обычно|немного|в основном)\b|一般|主要", re.IGNORECASE
)
_PARTLY_DENIED = re.compile(
    r"\bnot (?:\w+ )?(?:always|just|usually|mostly|mainly|generally|quite|absolutely|strongly)\b"
    r"|\bне (?:всегда|очень|совсем|особо|хорошо)\b|不(?:太|怎么|都|一直|特别|很)",
    re.IGNORECASE,
)


def is_scope(clause: str) -> bool:
    """Whether it says when, where or how surely the next clause holds, as "At weekends," does."""
    return bool(_SCOPE.match(clause)) or (has_limiter(clause) and not _OWN_SUBJECT.match(clause))


def is_contrast(separator: str) -> bool:
    return bool(_CONTRAST.search(separator))


def qualifies(separator: str, clause: str) -> bool:
    """Whether a clause that states no fact of its own may limit the fact before it."""
    if not clause or _REQUEST_OR_REASON.match(clause):
        return False
    if has_limiter(clause):
        return True
    if subject := _OWN_SUBJECT.match(clause):
        return is_contrast(separator) or bool(_LIMITS_THE_FACT.search(clause, subject.end()))
    # With a full stop, a Russian "когда…" or "что…" reads as the subordinate clause that it is here.
    return not sentences.is_question(clause if has_han(clause) else f"{clause}.")


def degree(trigger: str) -> str:
    """An adverb such as "mostly" in "I mostly use", which the fact's template would otherwise drop."""
    found = _DEGREE.search(trigger)
    return found[0].lower() if found else ""


def is_partly_denied(trigger: str) -> bool:
    """As in "I don't always use", which is neither a use nor its denial."""
    return bool(_PARTLY_DENIED.search(trigger))


def is_doubt(question: str) -> bool:
    """Whether it puts the statement before it in doubt, as in "I am allergic to it, I think?"."""
    return bool(_DOUBT.fullmatch(question))
