"""Words and keywords of English, Russian and Chinese text, with no dictionary to load."""

from __future__ import annotations

import re

# Keeps 3.12, c++, c#, don't and wiki.example.org whole. A range for Chinese would be slow to compile.
_WORD = re.compile(r"\w+(?:['.-]\w+)*[+#]*")

STOP_WORDS = frozenset(
    """a about actually after all also am an and any are as at be been being but by can can't cannot could did
    didn't do does doesn't don't each every for from had has have he hello her here hi him his how http https
    i i'd i'll i'm i've if in into is isn't it it's its just let let's lets may me might must my need no not
    of ok okay on or our out over please really shall she should so some still than thank thanks that that's
    the their them then there these they this those to too up us very was we we'll we're we've were what
    what's when where which who why will with won't would www yes you you're your
    а без бы был была были было быть в вам вас ведь во вот все всегда вы где да давай давайте для до его ее
    если есть еще же за зачем и из или им их к как какая какие каким каких какое какой каком какую ко когда
    кто куда ли меня мне мной мое моего моей моем мои моих мой мою моя мы на над нам нас наш наша наше наши не
    нет ни но ну о об он она они оно от очень по под пожалуйста почему привет при про с сколько со спасибо
    так также там тебе тебя то тоже только тут ты у уже чем что чтобы эта эти это этого этой этом этот эту
    я""".split()
)
# Chinese has no spaces, so function words are what divides it. The longer ones come first.
_HAN_STOP_WORDS = [
    *"为什么 什么 怎么 怎样 如何 哪个 哪里 哪些 哪种 多少 可以 应该".split(),
    *"我们 你们 他们 咱们 这个 那个 一个 一下".split(),
    *"已经 现在 还是 但是 因为 所以 如果 其实 非常 没有 你好 谢谢".split(),
    *"的了吗呢吧啊呀我你您他她它是在和也都很就把被这那哪请不没有要给",
]
_HAN_VERBS = ("喜欢", "使用", "决定", "需要")
_RUSSIAN_ENDINGS = frozenset(
    """ами ями ого его ому ему ыми ими ешь ишь ете ите ать ять еть ить ах ях ам ям ом ем ой ей ый ий ая яя ое
    ее ые ие ую юю ых их ым им ов ев ию ия ии ью ет ит ут ют ат ят а я о е ы и у ю ь й""".split()
)


def phrases(listed: str) -> tuple[str, ...]:
    """Splits at commas, and puts a space at each end of a phrase so that it matches only whole words."""
    return tuple(f" {phrase.strip()} " for phrase in listed.split(","))


def is_han(character: str) -> bool:
    """Whether it is a Chinese character, or Japanese kana, which is also written without spaces."""
    return "\u3040" <= character <= "\u9fff" or "\U00020000" <= character <= "\U0003ffff"


def has_han(text: str) -> bool:
    return not text.isascii() and max(text) >= "\u3040" and any(map(is_han, text))


def fold(text: str) -> str:
    """Normalises case, character width, combining accents, apostrophes and ё, for comparing texts."""
    if text.isascii():
        return text.lower()
    from unicodedata import normalize  # Slow to load, and ASCII has no use for it.

    return normalize("NFKC", text).casefold().replace("’", "'").replace("ʼ", "'").replace("ё", "е")


def words(text: str) -> list[str]:
    """Folded and in order. An unbroken run of Chinese counts as one word."""
    folded = fold(text)
    if has_han(folded):
        folded = "".join(
            f" {this}" if is_han(last) != is_han(this) else this for last, this in zip(f" {folded}", folded)
        )
    return _WORD.findall(folded)


def keywords(text: str) -> list[str]:
    """The words that carry meaning, each once. Chinese gives overlapping pairs of characters."""
    found: list[str] = []
    for word in words(text):
        if is_han(word[0]):
            found += _han_keywords(word)
        elif word not in STOP_WORDS:
            found.append(word)
    return list(dict.fromkeys(found))


def stems(text: str) -> set[str]:
    """Keywords as they are compared: "night-trains" matches "train", and "чая" matches "чай"."""
    found = set()
    for word in keywords(text):
        if word.isalpha() or word[0].isdigit():
            found.add(stem(word))
        else:
            parts = word.removesuffix("'s").replace(".", "-").replace("_", "-").split("-")
            found.update(stem(part) for part in parts if part and part not in STOP_WORDS)
    return found


def overlap(asked: set[str], known: set[str]) -> float:
    """Shared stems over all stems. A lone Chinese character, such as 茶, matches any pair with it."""
    shared = asked & known
    for ones, pairs in ((asked, known), (known, asked)):
        lone = [one for one in ones if len(one) == 1 and is_han(one)]
        shared.update(one for one in lone if any(one in pair for pair in pairs))
    return len(shared) / len(asked | known) if shared else 0.0


def stem(word: str) -> str:
    if word.isascii():
        return _english_stem(word) if len(word) > 3 and word.isalpha() else word
    for length in (3, 2, 1):
        if len(word) - length >= min(length + 1, 3) and word[-length:] in _RUSSIAN_ENDINGS:
            return word[:-length]
    return word


def _english_stem(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "i"
    if word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    for ending in ("ing", "ed"):
        if word.endswith(ending) and len(word) - len(ending) >= 4:
            word = word[: -len(ending)]
            word = word[:-1] if word[-1] == word[-2] and word[-1] not in "lsz" else word
            break
    if len(word) > 3 and word[-1] == "y":
        return word[:-1] + "i"
    return word[:-1] if len(word) > 4 and word[-1] == "e" else word


def _han_keywords(run: str) -> list[str]:
    found = [verb for verb in _HAN_VERBS if verb in run]
    for divider in (*found, *_HAN_STOP_WORDS):
        run = run.replace(divider, " ")
    for piece in run.split():
        found += [piece[at : at + 2] for at in range(max(len(piece) - 1, 1))]
    return found
