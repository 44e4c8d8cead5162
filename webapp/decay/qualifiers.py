"""Words that narrow or take back a statement, which must be stored with it or not at all."""

from __future__ import annotations

from . import sentences
from .keywords import has_han, phrases, words

_LIMITERS = phrases(
    """but, except, only, unless, although, however, apart from, other than, as long as, so long as,
    provided, until, till, at least, or rather, for now, mostly, sometimes, occasionally, rarely, seldom,
    barely, hardly, sort of, kind of, kinda, a little, a bit, temporarily, in theory, used to, depends,
    depending, supposedly, scratch that, wait no, no wait, kidding, joking, jk, excluded, aside, anyway,
    said no one, но, кроме, только, лишь, разве что, хотя, однако, исключительно, за исключением, пока,
    по крайней мере, точнее, вернее, почти, иногда, изредка, редко, временно, в основном, раньше, смотря,
    зависит, немного, чуть-чуть, в теории, шучу, шутка, не в счет, при условии"""
)
_HAN_LIMITERS = tuple(
    """但 不过 可是 除了 除非 除外 只 仅 前提 至少 暂时 临时 偶尔 很少 不包括 不对 以前 而已 算了 不行 一点
    开玩笑 看情况 看心情 说错 不算 其实是""".split()
)
_OPENERS = phrases(
    """not the, that's just, that's only, это только,
    not for, not in, not at, not on, not when, not with, not always, not really, not any,
    not anymore, not yet, not very, not well, not much, not by, not all, not since, not after,
    not before, just not, just for, just on, just at, just in, just when, just the, never in, never at,
    never for, never on, never with, never when, never after, never before, well not, well almost,
    actually no, oh no, oops, nothing past, правда, ну то есть, ну как, не всегда, не для, не на, не в,
    не по, не очень, уже нет, ой"""
)
_HYPOTHETICAL = frozenset(
    "hypothetical hypothetically imagine pretend suppose гипотетически представь допустим предположим".split()
)
_FIRST_PERSON = frozenset("i i'm we my our я мы мне мой".split())
_BACK_REFERENCES = frozenset("it them there его ее их им там".split())
_NEGATIONS = frozenset("not never don't can't не никогда".split())
_SHORT_WORDS, _SHORT_CHARACTERS = 8, 16


def has_limiter(text: str) -> bool:
    spaced = f" {' '.join(words(text))} "
    return any(limiter in spaced for limiter in _LIMITERS) or (
        has_han(text) and any(limiter in text for limiter in _HAN_LIMITERS)
    )


def is_afterthought(sentence: str) -> bool:
    """Whether it limits the sentence before it, as in "I use Python. But never at work."."""
    said = words(sentence[:200])
    is_short = len(sentence) <= _SHORT_CHARACTERS if has_han(sentence) else len(said) <= _SHORT_WORDS
    refers_back = not _BACK_REFERENCES.isdisjoint(said)
    is_about_speaker = not _FIRST_PERSON.isdisjoint(said[:1])
    limits = (
        f" {' '.join(said[:5])} ".startswith(_LIMITERS + _OPENERS)
        or sentence.lstrip("(（").startswith(_HAN_LIMITERS)
        or ("though" in said[:8] + said[-1:] and "even" not in said)
        or (is_short and has_limiter(sentence) and (refers_back or not is_about_speaker))
        or (is_short and refers_back and is_about_speaker and not _NEGATIONS.isdisjoint(said))
    )
    return limits and not sentences.is_question(sentence)


def is_hypothetical(sentence: str) -> bool:
    """Whether it announces that what follows is imaginary, as "This is hypothetical." does."""
    said = words(sentence[:200])
    return sentence.startswith(("假设", "假装")) or (len(said) <= 4 and not _HYPOTHETICAL.isdisjoint(said))
