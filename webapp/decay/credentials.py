"""Whether a sentence gives away a password, token or key. In doubt it does: a lost memory costs less."""

from __future__ import annotations

import re

from .keywords import STOP_WORDS, fold, has_han, words

_PREFIXES = (
    *"sk- sk_live_ sk_test_ rk_live_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- hf_ npm_".split(),
    *"pypi- xoxb- xoxp- xoxa- xoxs- xapp- gsk_ dop_v1_ shpat_ AKIA ASIA AIza LTAI ya29 eyJ".split(),
)
_MARKERS = ("PRIVATE KEY", "hooks.slack.com/services/", "/api/webhooks/")
_CREDENTIALS_IN_URL = (
    r"://[^\s/:@]*:[^\s/]+@|[?&#][\w-]*(?:token|key|secret|sig|signature|pass|pwd|auth)=[^\s&]"
)
_CARD_NUMBER = r"(?<![\d.])[2-6]\d{3}(?:[ -]?\d){11,12}(?!\d)"

# Any word may be a password, so naming one is enough, unless the talk is plainly about passwords in general.
_PASSWORDS = frozenset(
    """password passwd passphrase passcode pwd pw cvv cvc ssn пароль пароля паролем пароле паролю пин пин-код
    пинкод пин-кодом""".split()
)
_PASSWORD_PHRASES = (
    "seed phrase,recovery phrase,recovery code,backup code,access code,door code,security code,pin code,"
    "wifi code,wi-fi code,my pin ,кодовое слово,код доступа,секретная фраза,сид-фраза"
).split(",")
_TOPICS = frozenset(
    """manager managers policy policies reset resets rotation hashing field generator authentication auth
    strength length rules bucket limit limits budget count usage refresh expiry pair store storage""".split()
)
_HAN_PASSWORDS = ("密码", "密碼", "口令", "助记词", "验证码", "pin码")
_HAN_PASSWORD_TOPICS = ("密码管理", "密码学", "密码策略", "密码重置", "重置密码")

# These have everyday senses, so it takes a value beside them.
_KEYS = frozenset(
    """key keys apikey token tokens secret secrets credential credentials creds bearer login pass passwords
    pin otp ключ ключа ключом ключи токен токена токеном токены секрет пароли логин""".split()
)
_HAN_KEYS = ("密钥", "秘钥", "私钥", "令牌", "凭证", "密鑰")
_KEY_KINDS = frozenset(
    "api access secret private ssh license licence encryption signing wifi wi-fi master".split()
)
_EVERYDAY_KEYS = frozenset("key keys ключ ключи login логин pass".split())
_SINGLE_KEYS = frozenset("key apikey token secret bearer ключ токен".split())
_SIGNING_IN = (" log in ", " sign in ", " log on ")
_WHEREABOUTS = frozenset("in on kept held valid".split())
_ASSIGNMENTS = frozenset("is are was это равен".split())


def holds_secret(sentence: str) -> bool:
    if _has_secret_shape(sentence):
        return True
    folded = fold(sentence)
    said = [part for word in words(sentence) for part in _label_parts(word)]
    return _names_password(folded, said) or _gives_key(folded, said)


def _label_parts(word: str) -> list[str]:
    """DB_PASSWORD and api-key hold labels too."""
    if word.isalpha() or word in _PASSWORDS or word in _KEY_KINDS:
        return [word]
    return word.removesuffix("'s").replace("_", " ").replace("-", " ").replace(".", " ").split()


def _has_secret_shape(sentence: str) -> bool:
    if any(marker in sentence for marker in _MARKERS):
        return True
    has_url = "://" in sentence
    if has_url and ("@" in sentence or "=" in sentence) and re.search(_CREDENTIALS_IN_URL, sentence, re.I):
        return True
    if sum(map(str.isdigit, sentence)) >= 15 and any(map(_passes_luhn, re.findall(_CARD_NUMBER, sentence))):
        return True
    if "mysql" in sentence and re.search(r" -p\S", sentence):
        return True
    for run in re.findall(r"[A-Za-z0-9_+/-]{8,}", sentence):
        if any(map(_is_generated, run.split("/"))) or (not has_url and _is_base64(run)):
            return True
    return False


def _is_generated(run: str) -> bool:
    if run.startswith(_PREFIXES) and len(run) >= 8 and (len(run) >= 20 or not _is_plain_name(run)):
        return True
    for piece in run.replace("_", "-").split("-"):
        if len(piece) >= 20:
            kinds = [(c.isdigit(), c.isupper()) for c in piece]
            changes = sum(one != other for one, other in zip(kinds, kinds[1:]))
            # Random text changes between digits, capitals and small letters more often than a camelCase name.
            if changes >= len(piece) * (0.55 if piece.isalpha() else 0.3):
                return True
    return False


def _is_plain_name(run: str) -> bool:
    """Such as sk-learn or hf_hub."""
    return run.islower() and not any(map(str.isdigit, run))


def _is_base64(run: str) -> bool:
    """Its slashes make it look like a path, but a path has fewer capitals."""
    is_mixed = len(run) >= 32 and len(run) / 4 < sum(map(str.isupper, run)) < len(run) * 0.8
    return is_mixed and "_" not in run and "-" not in run and not run.isupper()


def _passes_luhn(number: str) -> bool:
    digits = [int(c) for c in reversed(number) if c.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _names_password(folded: str, said: list[str]) -> bool:
    if any(phrase in folded for phrase in _PASSWORD_PHRASES):
        return True
    for word, following in zip(said, [*said[1:], ""]):
        is_label = word in _PASSWORDS or (word.endswith("password") and word != "1password")
        if is_label and (following not in _TOPICS or _has_value(folded)):
            return True
    if not has_han(folded):
        return False
    for topic in () if _has_value(folded) else _HAN_PASSWORD_TOPICS:
        folded = folded.replace(topic, " ")
    return any(label in folded for label in _HAN_PASSWORDS)


def _gives_key(folded: str, said: list[str]) -> bool:
    for label in _HAN_KEYS:
        if label in folded:
            return _has_value(folded) or folded.partition(label)[2].lstrip().startswith(
                ("是", "为", ":", "=")
            )
    if any(phrase in folded for phrase in _SIGNING_IN) and _has_value(folded):
        return True
    for at, word in enumerate(said):
        if word not in _KEYS:
            continue
        assigned = any(f"{word}{sign}" in folded for sign in (":", "=", " =", '":', " —", " - ", "是"))
        has_pin = word in ("pin", "otp") and any(other.isdigit() and len(other) >= 4 for other in said)
        if assigned or has_pin or _has_value(folded) or _is_followed_by_value(said, at):
            return True
    return False


def _is_followed_by_value(said: list[str], at: int) -> bool:
    """As in "my API key is tulip" or "the token tulip", where the value looks like any other word."""
    word, before = said[at], said[at - 1] if at else ""
    following, then, *_ = (*said[at + 1 : at + 3], "", "")
    if word in _EVERYDAY_KEYS and _KEY_KINDS.isdisjoint((before, following)):
        return False
    if following in _ASSIGNMENTS:
        return then not in _WHEREABOUTS and not then.endswith("ed")
    value = then if following in _KEY_KINDS else following
    return word in _SINGLE_KEYS and bool(value) and value not in STOP_WORDS and value not in _TOPICS


def _has_value(folded: str) -> bool:
    """Something that is neither a word, a version, a date nor the name of a well-known tool."""
    for run in re.findall(r"[!-~]{6,}", folded):
        value = run.strip(".,;:!?\"'()`")
        if value.startswith(
            ("http", "1password", "ed25519", "sha", "argon2", "oauth2", "aes", "rsa", "base64")
        ):
            continue
        digits, letters = sum(map(str.isdigit, value)), sum(map(str.isalpha, value))
        if len(value) >= 6 and digits and (letters > 1 or value.isdigit()):
            return True
    return False
