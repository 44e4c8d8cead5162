"""Secrets that are told by a label, as in "my password is tulip". A label with no value is no secret."""

from __future__ import annotations

import re

from .keywords import STOP_WORDS, has_han
from .secret_values import is_like_password, is_stand_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Span = tuple[int, int]

# Each kind of label, with stems of which it needs one. Compiling a pattern takes longer than a hook's work.
_LABELS = {
    "phrase": (
        "phrase words фраз 助记词",
        r"""pass\ ?phrase | (?:seed|recovery|mnemonic|wallet)[ _-](?:phrase|words) | сид-фраз\w+
        | (?:секретн|мнемоническ)\w+\ фраз\w+ | фраз\w+\ восстановления | 助记词""",
    ),
    "password": (
        "pass pw psk mdp senha wifi wi-fi kennwort contrase wachtwoord hasło парол кодовое"
        " 密 授权 口令 パス 비밀",
        r"""(?<!1)pass(?:words?|wd|code|wort) | (?<![a-z])(?:pwd?|psk|mdp|senha) | (?<=[a-z]_)pass
        | wi-?fi[ _-]?key | kennwort | mot\ de\ passe | contraseña | wachtwoord | hasło
        | парол[ьяюе]м? | кодовое\ слово | 密[码碼] | 授权码 | 口令 | パスワード | 비밀번호""",
    ),
    "api": ("key secret ключ", r"(?:api|secret|licen[cs]e|master)[ _-]?key | client[ _-]?secret | ключ\ api"),
    "login": (
        "log sign cred логин 登 账号",
        r"(?:log(?:ged)?|sign(?:ed)?)[ -]?(?:in|on) | creds | credentials? | логин | 登[录陆] | 账号",
    ),
    "number": (
        "pin puk ssn cv otp social code combination пин код 验证码",
        r"""(?<![a-z])(?:pin(?:[ -]?code)?|puk|ssn|cv[vc]2?|otp) | social\ security | my\ social
        | the\ (?:code|combination)(?=\ (?:to|for)\ )
        | (?:access|door|gate|alarm|security|backup|recovery|unlock|wi-?fi)\ codes?
        | (?<!\w)пин(?:-?код\w*)? | код\ (?:доступа|от|домофона) | 验证码""",
    ),
    "key": (
        "pass key clé clave token secret schlüssel ключ токен секрет 钥 鑰 令牌",
        r"""(?<![a-z])(?<!cache\ )(?<!idempotency.)(?:pass|keys?|clé|clave) | token | secret | schlüssel
        | (?<!\w)(?:ключ|токен|секрет)(?:а|ом)? | [密秘私][钥鑰] | 令牌""",
    ),
}
# What stands between a label and its value: perhaps what it is for, and then a sign or a verb.
_LINK = r"""(?ix) (?:[_-](?:prod|dev|test|staging|old|new|\d+))? ["'`*_\])]{0,4}
    (?: \ (?:number|we|i|that|for|of|to|on|at|für|vom|von|du|de|del|pour|para|для|от|к|на)
        (?:\ [^\s:=,;]{1,40}(?<![.!?])){0,7}?
      | \ [а-яё]{3,20} | \ \([^)\n]{1,60}\) | [^\W\da-zа-яё_]{1,8}? )??
    (?: [\ \t*]{0,40}(?P<sign> =>? | > | :=? | ： | → | -> | \|)(?!/)
      | (?: \ [—–-] | 's | \ (?P<to>to|на)
          | \ (?:is|was|are|ist|war|lautet|est|es|era|é|это|теперь|был)(?:\ (?:now|still|just|jetzt))?
          | (?:\ (?:is|was|has\ been|got))?\ (?:changed|set|reset|updated|rotated)\ to )[:\ ]
      | 是[:：]? | 为 | 改成了? | は )
    [\ \t]*(?:\*\*\s)? (?:(?<!=)\n[\ \t]*(?![-*\#|]))?"""
_VALUE = (
    r"""\**(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|`([^`\n]{1,200})`|[“«「„]([^”»」“\n]{1,200})[”»」“]|(%s))"""
)
_RUN = r"(?:(?!</)[^\s\u3000-\u9fff\uff00-\uffef]){1,200}"
_IT_IS = (
    r"(?i)(?:\bit(?:'s| is)(?: now)?|\bthey are|\bnew one(?:'s| is|:)|\bi now use|\bes ist(?: jetzt)?"
    r"|das neue (?:ist|lautet)|теперь (?:он|это)|вот он:?|новый(?: —|:)|c'est(?: maintenant)?|ahora es) "
    r"|(?:新的|现在|就)是 ?"
)
_SENTENCE_END = r"(?<!\n\d)[.!?](?=\s|$)|[。！？\n]"
_REACH = 200

_TOPICS = frozenset(
    """manager managers policy policies reset resets rotation hashing hash field generator authentication auth
    strength length rules bucket limit limits budget count usage refresh expiry pair store storage prompt
    location file login 管理 管理器 学 策略 重置""".split()
)
_ORDINARY = STOP_WORDS | frozenset(
    """above below empty blank weak strong long short wrong correct incorrect invalid valid secure safe same
    different new old now never always only kept set sent held known unknown shown read put gone lost due
    ready fine good bad optional mandatory random unique private public secret sensitive case-sensitive via
    per none default whatever something simple complex hard easy written hidden forgotten given chosen taken
    see ask use one two both either again available unavailable necessary present absent somewhere elsewhere
    im nicht zu falsch abgelaufen sicher geheim leer neu obligatoria
    dans le la les un une trop pas en el muy demasiado
    неверный слабый сложный старый новый пустой слишком""".split()
)
_ENDS_VALUE = STOP_WORDS | frozenset(
    "— – - # now lol btw haha though again today until since und et y".split()
)
_ORDINARY_ENDINGS = tuple("ed ing ly ся ен ован азан дан исан ет ит é ée ada ado iert".split())
_ORDINARY_HAN = "在 不 由 通过 用 从 什么 否 必 加密 存 保存 错 空 随机 哪 多少 一个 每".split()


def labelled(text: str) -> Iterator[Span]:
    for label in _labels(text):
        if label.lastgroup == "login":
            yield from _sign_in(text, label)
            continue
        given = _given(text, label)
        if given:
            yield given
        if label.lastgroup in ("password", "phrase") and not _is_topic(text, label):
            yield from _nearby(text, label, sentences=1 if given else 2)
            yield from _column(text, label)
            yield from _referred_to(text, label)
        elif not given:
            if label.lastgroup == "api":
                yield from (*_referred_to(text, label), *_column(text, label))
            yield from _following(text, label)


def names_one(sentence: str) -> bool:
    """Whether it speaks of a password or a token in particular, so that any of its words could be that."""
    for label in (label for label in _labels(sentence) if label.lastgroup != "login"):
        following = re.match(r"[\s:—-]*(\w*)", sentence[label.end() :])
        if _is_topic(sentence, label) or not following:
            if any(_nearby(sentence, label, sentences=1)):
                return True
            continue
        if label.lastgroup in ("password", "phrase") and not label[0].endswith("words"):
            return True
        is_single = label.lastgroup == "api" or label[0].lower() in ("token", "токен")
        if is_single and following[1] and following[1].lower() not in STOP_WORDS:
            return True
    return False


def _labels(text: str) -> Iterator[re.Match[str]]:
    """Each has its kind as `lastgroup`."""
    holds = text.lower().__contains__
    kinds = [f"(?P<{kind}>{one})" for kind, (stems, one) in _LABELS.items() if any(map(holds, stems.split()))]
    for label in re.finditer("(?ix)" + "|".join(kinds), text) if kinds else ():
        following = text[label.end() : label.end() + 1]
        if not following.isalpha() or has_han(following) or has_han(label[0]):
            yield label


def _is_topic(text: str, label: re.Match[str]) -> bool:
    after = text[label.end() : label.end() + 20].lower()
    word = re.match(r"[ _-]?([a-z]*)", after)
    return bool(word and word[1] in _TOPICS) or after[:2] in _TOPICS or after[:1] in _TOPICS


def _given(text: str, label: re.Match[str]) -> Span | None:
    """The value that is assigned to the label, or that it is said to be."""
    link = re.compile(_LINK).match(text, label.end())
    if not link:
        return _beside(text, label) if label.lastgroup == "password" else None
    found = re.compile(_VALUE % _RUN).match(text, link.end())
    if not found:
        return _han_value(text, link.end()) if label.lastgroup in ("password", "phrase") else None
    is_quoted, (start, end) = not found[5], found.span(found.lastindex or 0)
    if not is_quoted:
        start, end = _trimmed(text, start, end)
    value = text[start:end]
    if not value or is_stand_in(value) or _is_commit(text, start):
        return None
    if is_like_password(value) or (value.isdigit() and len(value) >= (8 if label.lastgroup == "key" else 3)):
        return start, end
    is_assigned = (link["sign"] or "").endswith("=")
    if label.lastgroup == "key":
        is_variable = is_assigned and label[0].lower() in ("secret", "token", "pass") and label[0].isupper()
        return (start, end) if is_variable and len(value) >= 6 else None
    if label.lastgroup == "number":
        return None
    if is_quoted or is_assigned:
        return start, end
    return _plain_words(text, start, label.lastgroup == "phrase", ends_clause=bool(link["to"]))


def _beside(text: str, label: re.Match[str]) -> Span | None:
    """With no word between the two, as in "user ann, password tulip" and in Chinese."""
    if digits := re.compile(r" ?(\d{4,})(?!\w)").match(text, label.end()):
        return digits.span(1)
    is_listed = text[max(label.start() - 2, 0) : label.start()] in (", ", "с ") and not _is_topic(text, label)
    word = re.compile(r" ([^\s,;]{6,60})(?=[,;\n]|$| и )").match(text, label.end())
    return _plain_words(text[: word.end()], word.start(1), False, True) if word and is_listed else None


def _plain_words(text: str, start: int, is_phrase: bool, ends_clause: bool) -> Span | None:
    """A password that looks like any other word, unless the word is one that describes passwords."""
    run = re.compile(r"[^\s,;|)，。]+(?:(?<![.!?]) [^\s,;|()，。]+){0,23}").match(
        text, start, start + 2 * _REACH
    )
    said = run[0].rstrip(".").split(" ") if run else []
    if is_phrase and len(said) >= 12 and all(word.isalpha() and word.islower() for word in said):
        return start, start + len(" ".join(said))
    kept = next((at for at, word in enumerate(said) if word.lower() in _ENDS_VALUE), len(said))
    words = said[:kept]
    if not words or words[0].lower().endswith(_ORDINARY_ENDINGS) or (ends_clause and kept < len(said)):
        return None
    is_one = len(words) == 1 and len(words[0]) >= 4 and words[0].lower() not in _ORDINARY
    is_several = len(words) >= 3 and sum(word.lower() in _ORDINARY for word in words) <= (
        words[0] == "correct"
    )
    if is_one or (is_several and all(word.isalpha() and not word.endswith("ed") for word in words)):
        return _trimmed(text, start, start + len(" ".join(words)))
    return None


def _han_value(text: str, start: int) -> Span | None:
    value = re.compile(r"[^\W\d_]{2,12}(?!\w)").match(text, start)
    is_value = (
        value and not value[0].startswith(tuple(_ORDINARY_HAN)) and not value[0].endswith(("的", "了", "吗"))
    )
    return value.span() if value and is_value else None


def _nearby(text: str, label: re.Match[str], sentences: int) -> Iterator[Span]:
    """Whatever looks like a password in the label's sentence, or also in the next."""
    first = max(label.start() - _REACH // 2, 0)
    starts = [end.end() for end in re.compile(_SENTENCE_END).finditer(text, first, label.start())]
    for start, end in _runs(text, starts[-1] if starts else first, _end_of(text, label.end(), sentences)):
        if is_like_password(text[start:end]) and not (start < label.end() <= end or _is_commit(text, start)):
            yield start, end


def _referred_to(text: str, label: re.Match[str]) -> Iterator[Span]:
    """As in "I changed my password. It is now tulip."."""
    said = re.compile(_IT_IS).search(text, label.end(), _end_of(text, label.end(), 2))
    if said and label.lastgroup == "api":
        runs = _runs(text, said.end(), _end_of(text, said.end(), 1))
        yield from [(start, end) for start, end in runs if is_like_password(text[start:end])][:1]
    elif said and (value := _plain_words(text, said.end(), label.lastgroup == "phrase", ends_clause=True)):
        yield value


def _sign_in(text: str, label: re.Match[str]) -> Iterator[Span]:
    """As in "log in as ann with Tulip42", or "ann / Tulip42"."""
    first = max(label.start() - 60, text.rfind("\n", 0, label.start()), 0)
    if not any(sign in text[first : label.end() + _REACH] for sign in "0123456789!@#$%^&*"):
        return
    for found in re.compile(rf"(?: with| / | using| mit| с) ?({_RUN})").finditer(
        text, first, _end_of(text, label.end(), 1)
    ):
        start, end = _trimmed(text, *found.span(1))
        if is_like_password(text[start:end]):
            yield start, end


def _following(text: str, label: re.Match[str]) -> Iterator[Span]:
    """Keys and codes have everyday senses, so a value must stand right after one, or be long."""
    end = _end_of(text, label.end(), 1)
    if label.lastgroup == "number":
        number = re.compile(r"(?<![\w.#-])\d{3,}(?:[ -]\d{2,})*(?![\w-]|\.\d)").search(text, label.end(), end)
        is_verb = label[0] == "pin" and not re.search(
            r"(?i)\b(?:my|the|his|her|card)\b", text[: label.start()][-30:]
        )
        if number and number.start() - label.end() <= 50 and not is_verb:
            yield number.span()
        return
    for at, (start, stop) in enumerate(_runs(text, label.end(), end)):
        is_next = not at and start > label.end() and stop - start >= 8
        if is_like_password(text[start:stop]) and (
            is_next or (at < 6 and re.fullmatch(r"[\w-]{24,}", text[start:stop]))
        ):
            yield from () if _is_commit(text, start) else [(start, stop)]


def _is_commit(text: str, start: int) -> bool:
    return bool(
        re.search(
            r"(?i)(?:commit|提交|коммит|fingerprint|sha)\S{0,4}(?: is| in)?\W{0,3}$",
            text[max(start - 24, 0) : start],
        )
    )


def _column(text: str, label: re.Match[str]) -> Iterator[Span]:
    """The cells under a label in the header of a Markdown table."""
    before = text[max(label.start() - _REACH, 0) : label.start()].rpartition("\n")[2]
    table = re.compile(r"[^\n]{0,200}\n[ :|-]{3,400}\n((?:(?![ :|-]*\n)[^|\n]*\|.*\n?)+)").match(
        text, label.end()
    )
    if table and "|" in before:
        cells = re.compile(rf"(?m)^(?:[^|\n]*\|){{{before.count('|')}}} *([^|\s]+) *(?:\||$)")
        for cell in cells.finditer(text, *table.span(1)):
            start, end = _trimmed(text, *cell.span(1))
            if (
                end - start >= 4
                and not is_stand_in(text[start:end])
                and text[start:end].lower() not in _ORDINARY
            ):
                yield start, end


def _end_of(text: str, start: int, sentences: int) -> int:
    ends = [end.end() for end in re.compile(_SENTENCE_END).finditer(text, start, start + _REACH)]
    if len(ends) >= sentences:
        return ends[sentences - 1]
    rest = re.compile(_RUN).match(text, start + _REACH)
    return rest.end() if rest else start + _REACH


def _runs(text: str, start: int, end: int) -> Iterator[Span]:
    return (_trimmed(text, *run.span()) for run in re.compile(_RUN).finditer(text, start, end))


def _trimmed(text: str, start: int, end: int) -> Span:
    run = text[start:end]
    first = end - len(run.lstrip("\"'`(*“«"))
    return first, max(start + len(run.rstrip(".,;:\"'`)*”»")), first)
