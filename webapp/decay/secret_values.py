"""Whether a run of characters looks like a placeholder, a password or a generated key."""

from __future__ import annotations

import re

_PLACEHOLDER = (
    r"(?i)\$[({a-z_][\w(){}:-]*$|\$[({]|[<{\[%~/]|\.\.?/|\.\w+$|\W+$|x{3}|your|example$|redacted|todo$|tbd$|n/a$"
    r"|(?:none|null|nil|true|false|str|string|password|pass|secret|token|key|pwd|empty|optional|required)$"
    r"|(?:os|process|env|settings|config|secrets|self|import|vars?)\.|[\w.]+[(\[]|\w+://|.*(?:\*\*\*|•••|xxxx)"
    r"|.*(?:\.\.\.|…)$|.*[_-]here$|[\w./\\-]+\.(?:env|json|ya?ml|toml|txt|md|py|[jt]sx?|pem|pub|sh|cs|go|rs)$"
)
_VARIABLE = r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+"
_WORDS_AND_NUMBER = (
    r"[A-Z][a-z]{4,}[-_.]\d{2,}(?:[-_.][A-Za-z]{3,})?\W?|(?:[A-Za-z][a-z]{2,}[-_.]){2,}\d{2,}\W?"
)
_TECHNICAL_TERM = (
    r"(?i)(?:1password|[ae]d25519|sha|md5|argon2|pbkdf2|oauth2|aes|rsa|base\d\d|[hre]s\d{3}|utf|wpa|tls|ipv"
    r"|python|ubuntu|win(?:dows)?\d|fido2|x509|auth0|log4j|i18n|rfc|iso|cve|gpt|ec2|k8s|socks|sqlite|http)"
    r"|v?\d+(?:\.\d+)+|\d+[a-z]{1,8}$|\d{4}-\d\d|[a-z]{0,4}[#-]\d+$|[\w.+-]+@[\w-]+\.[a-z.]+$|[\w.@-]+:\d+$"
)
_KEY_PREFIXES = (
    *"sk- sk_live_ sk_test_ rk_live_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- hf_ npm_".split(),
    *"pypi- xoxb- xoxp- xoxa- xoxs- xapp- gsk_ dop_v1_ shpat_ AKIA ASIA AIza LTAI ya29 tvly- pplx-".split(),
)


def is_placeholder(value: str) -> bool:
    """Also true of a variable or a file name, which says where the secret is and not what it is."""
    return bool(re.match(_PLACEHOLDER, value) or re.fullmatch(_VARIABLE, value))


def looks_like_password(value: str) -> bool:
    """Letters with digits or signs, which is neither a version, a date, a name in code nor a known tool."""
    has_letters = any(map(str.isalpha, value))
    if len(value) < 6 or not has_letters or is_placeholder(value) or re.match(_TECHNICAL_TERM, value):
        return False
    if re.search(r"\w[!@#$%^&*]+\w", value):
        return True
    if re.fullmatch(_WORDS_AND_NUMBER, value):
        return True
    parts = re.split(r"[-_./:=]", value)
    # In us-east-1 or user_v2, the digits stand apart from the words.
    mixed = (part for part in parts if len(part) >= 5 and _has_digit(part) and not part.isdigit())
    return any(not re.fullmatch(r"(?i)oauth\d+|sha\d+|base\d\d", part) for part in mixed)


def looks_generated(run: str) -> bool:
    """Whether it has a key's prefix or looks random. A hash or a UUID is a secret only with a label."""
    if run.startswith(_KEY_PREFIXES) and len(run) >= 8 and _has_digit(run[2:]) and not is_placeholder(run):
        return True
    if run.startswith(_KEY_PREFIXES) and len(run) >= 24 and len(re.split("[-_]", run)) <= 3:
        return not is_placeholder(run)
    return any(_is_random(piece) for piece in re.split("[-_]", run) if len(piece) >= 20)


def is_base64(run: str) -> bool:
    """Tells Base64 from a path, which also has slashes, by its share of capital letters."""
    is_mixed = len(run) >= 32 and len(run) / 4 < sum(map(str.isupper, run)) < len(run) * 0.8
    return is_mixed and "_" not in run and "-" not in run and not run.isupper()


def _is_random(piece: str) -> bool:
    """Random text changes between digits, capitals and small letters more often than a camelCase name."""
    if re.fullmatch("(?:0x)?[0-9a-fA-F]+", piece):
        return False
    kinds = [(c.isdigit(), c.isupper()) for c in piece]
    changes = sum(one != other for one, other in zip(kinds, kinds[1:]))
    return changes >= len(piece) * (0.55 if piece.isalpha() else 0.4)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
