"""Finds secrets by their own format, or by their position in a URL or a command."""

from __future__ import annotations

import re

from .scanner_rules import rules
from .secret_values import is_base64, is_placeholder, looks_generated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .credentials import Span

_ARGUMENT = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|([^\s'"`-][^\s'"`]{0,200}))"""
_SAME_COMMAND = r"\b(?:[^\n|;]|\\\n){0,200}?\s"
# (keywords, pattern). The pattern is tried only if the text has a keyword. Its last group is the secret.
_CONTEXTS = (
    (("private key",), r"BEGIN [A-Z ]{0,30}PRIVATE KEY[ A-Z]*-*\s*((?:[\w+/=:,\\\s]|-(?!---)){16,})"),
    (("://",), r"://[^\s/:@]{0,100}:([^\s/]{1,200})@"),
    (
        ("@",),
        r"(?<![\w/:.-])(?!mailto:|npm:|sips?:)[\w.-]{1,60}:([^\s/:@]{3,100})@(?!sha\d|v?\d+\.\d+\b(?!\.\d+\.))\w",
    ),
    (("=",), r"(?i)[?&#][\w-]{0,30}(?:token|key|secret|sig|signature|pass|pwd|auth)=([^\s&#'\"`)]+)"),
    (("hooks.slack.com",), r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]+)"),
    (("/webhooks/",), r"/api/webhooks/(\d+/[\w-]+)"),
    (
        ("curl", "wget"),
        rf"""(?:curl|wget){_SAME_COMMAND}(?:-u|--user|--proxy-user)[ =]?['"]?[^\s:]*:([^\s'"`]+)""",
    ),
    (
        ("sshpass", " login", "mongo"),
        rf"(?:sshpass|(?:docker|podman|az|oc) login|mongo\w*){_SAME_COMMAND}-p ?{_ARGUMENT}",
    ),
    (("-cli",), rf"(?:redis|valkey)-cli{_SAME_COMMAND}-a {_ARGUMENT}"),
    (("mysql", "maria", "7z"), rf"(?:mysql\w*|mariadb|7z){_SAME_COMMAND}-p{_ARGUMENT}"),
    (("sqlcmd", "zip", "mosquitto"), rf"(?:sqlcmd|zip|mosquitto_\w+){_SAME_COMMAND}-P ?{_ARGUMENT}"),
    (("ldap",), rf"ldap\w+{_SAME_COMMAND}-w {_ARGUMENT}"),
    (("smbclient",), rf"""smbclient{_SAME_COMMAND}-U ?['"]?[^\s%]+%([^\s'"`]+)"""),
    (("/user:",), rf"/user:\S+ {_ARGUMENT}"),
    (("htpasswd",), rf"htpasswd -\w*b\w* \S+ \S+ {_ARGUMENT}"),
    (
        ("--",),
        rf"--(?:[a-z]+-){{0,2}}(?:password|passwd|pass|requirepass|token|secret|api-key)[ =]{_ARGUMENT}",
    ),
    (("identified by", "password '"), r"(?i)(?:identified by|password) '([^'\n]{1,200})'"),
    (
        ("bearer ", "basic "),
        r"(?:(?i:authorization)\W{1,4}Basic|Bearer) ((?=[\w.~+/-]*[\dA-Z])[\w.~+/-]{12,}=*)",
    ),
)
_SOCIAL_SECURITY_NUMBER = r"(?<![\w-])(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![\w-])"
_CARD_NUMBER = r"(?<![\w.-])[2-6]\d{3}(?:[ -]?\d){11,12}(?![\w-])"
_HASH_PREFIXES = ("sha256:", "sha256-", "sha384-", "sha512-", "md5:")


def find_by_pattern(text: str) -> Iterator[Span]:
    lowered, digits = text.lower(), sum(map(str.isdigit, text))
    for needed, pattern in _CONTEXTS:
        if any(map(lowered.__contains__, needed)):
            for found in re.finditer(pattern, text):
                value = found[found.lastindex or 0].rstrip().rstrip(".,;)")
                start = found.start(found.lastindex or 0)
                if value and not is_placeholder(value):
                    yield start, start + len(value)
    if digits >= 9 and "-" in text:
        yield from (found.span() for found in re.finditer(_SOCIAL_SECURITY_NUMBER, text))
    if digits >= 15:
        yield from (found.span() for found in re.finditer(_CARD_NUMBER, text) if _passes_luhn(found[0]))
    yield from _keys(text)


def _keys(text: str) -> Iterator[Span]:
    for run in re.finditer(r"[A-Za-z0-9_+/-]{8,}=*", text):
        if run[0].isalpha() and len(run[0]) < 20:
            continue
        before = text[max(run.start() - 200, 0) : run.start() + 2].rpartition(" ")[2]
        if before.lower().startswith(_HASH_PREFIXES) or run[0].startswith(_HASH_PREFIXES):
            continue
        if any(map(_has_long_piece, run[0].split("/"))):
            yield from _vendor_keys(text, run.start())
        if "://" in before:  # URLs often hold random ids that are not secrets.
            continue
        if is_base64(run[0]):
            yield run.span()
        start = run.start()
        for part in run[0].split("/"):
            if looks_generated(part.rstrip("=")):
                yield start, start + len(part)
            start += len(part) + 1


def _has_long_piece(part: str) -> bool:
    """Keeps ordinary identifiers from the vendors' rules, which take longer to compile than a hook runs."""
    pieces = part.replace("_", "-").split("-")
    return len(part) >= 20 and any(len(piece) >= 10 and not piece.isalpha() for piece in pieces)


def _vendor_keys(text: str, near: int) -> Iterator[Span]:
    """Searches only around `near`, since some of the rules take quadratic time on a long text."""
    for pattern, flags in rules():
        for found in re.compile(pattern, flags).finditer(text, max(near - 80, 0), near + 300):
            # A rule may match only the start of a key, or a label before it too.
            start, end = found.span(1) if found.lastindex and len(found[1] or "") >= 20 else found.span()
            start += len(text[start:end]) - len(text[start:end].lstrip(' \n=:"'))
            end = start + len(text[start:end].rstrip(' \n"'))
            rest = re.compile(r"(?:\.?[A-Za-z0-9_+/=-]){0,4000}").match(text, end)
            is_mid_word = text[start - 1 : start].isalnum()
            if rest and not is_mid_word and not is_placeholder(text[start : rest.end()]):
                yield start, rest.end()


def _passes_luhn(number: str) -> bool:
    digits = [int(c) for c in reversed(number) if c.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
