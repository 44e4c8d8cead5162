"""Flags a file that the memory says exists, and that is not on this machine."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from webapp.detect.flags.entry import Entry
from webapp.detect.flags.local_files import UNTRACKED, LocalFiles, Unknown
from webapp.domain import Flag, Span
from webapp.text.statements import Statement, with_markup
from webapp.text.tokens import fold

# A word with its neighbouring signs, so that a part of a URL, glob or host:path is never taken for a path.
_WORD = re.compile(r"""`([^`\n]{1,300})`|"([^"\n]{1,300})"|([^\s`"'“”«»()|,;、，。；：（）]{3,})""")
_PATH = re.compile(r"(?:~|[A-Za-z]:)?[\w.+ /\\-]{2,300}")
_POSITION = re.compile(r"(?::\d[\d:-]{0,12}|#[\w-]{1,80}|::\w{1,80})?[.:!?*]{0,4}$")
_HAN_BEFORE = re.compile(r"[\u3400-\u9fff]+(?=~?/|[a-zA-Z.])")
_HAN_AFTER = re.compile(r"(\.[a-z]{1,5})[\u3400-\u9fff].*")
_PLACEHOLDER = re.compile(
    r"\.\.|yyyy|xxx|path[/\\]to|(?<![a-z])(?:foo|bar|baz|your|my[_-]?(?:app|file|project)|example|name|nnn+|[nx])(?![a-z])"
    r"|\.(?:log|lock|pid|sock|tmp|bak|local)\b|[_-](?:/|$)",
    re.IGNORECASE,
)
_NOT_SAID_TO_EXIST = re.compile(
    r"""\b(?: delet\w+ | remov\w+ | moved? | renam\w+ | replac\w+ | archived | gone | missing | absent | former\w* | old | was
    | were | previous\w* | used[ ]to | no | not | never | \w{2,6}n't | creat(?:es?|ing) | add | new | will | would | should
    | plan\w* | propos\w+ | todo | generat\w+ | writ(?:es?|ten|ing) | outputs? | saves? | temp\w* | scratch | \w{0,3}ignored
    | if | optional\w* | e\.g | example | such[ ]as | like | instead | branch | upstream | imports?
    | удал\w+ | перен[ео]с\w+ | перемещ\w+ | переимен\w+ | созда(?:ть|й|ет|ется)\w* | генерир\w+ | временн\w+ | будет | был\w?
    | раньше | не | нет | если | например )\b
    | \[[ ]\] | -> | → | 删 | 移[到至动除] | 迁移 | 改名 | 重命名 | 创建 | 新建 | 生成 | 输出 | 写入 | 临时 | 不存在 | 没有 | 如果 | 例如 | 原来""",
    re.VERBOSE,
)
_ANOTHER_MACHINE = re.compile(
    r"""\b(?: servers? | hosts? | remote | ssh | scp | vps | vm | nas | containers? | docker | pods? | prod(?:uction)? | staging
    | ci | runners? | wsl | laptop | machine | box | pi | сервер\w* | контейнер\w* | хост\w* | ноутбук\w* | машин\w+ )\b
    | \d\.\d{1,3}\.\d{1,3}\.\d | 服务器 | 容器 | 远程 | 主机 | 线上 | 电脑""",
    re.VERBOSE,
)
# Every machine has these, so a path in one may be any machine's, or another user's.
_SHARED = frozenset(
    "etc var usr opt srv run dev proc sys mnt media net home users root volumes library windows".split()
)


def flag(entry: Entry, files: LocalFiles) -> Flag | None:
    if not _may_name_a_path(entry.text, files):
        return None
    is_elsewhere = bool(_ANOTHER_MACHINE.search(entry.folded))
    dead = []
    for statement in entry.prose:
        paths = list(_paths(statement))
        if paths and _says_they_exist(statement):
            dead += [span for span, path in paths if _is_dead(path, files, is_elsewhere)]
    if not dead:
        return None
    name = entry.text[slice(*dead[0])]
    place = "on this machine" if _is_absolute(name.removeprefix("file://")) else "in this project"
    quote = entry.quote(name if len(name) <= 80 else f"…{name[-79:]}")
    return Flag(entry.memory, "dead-path", f"There is no {quote} {place}.", spans=tuple(dead))


def _may_name_a_path(text: str, files: LocalFiles) -> bool:
    has_separator = "/" in text or os.sep in text
    return has_separator and bool(files.project_dir or re.search(r"(?<![a-z\d])/\w|~/|:\\", text))


def _says_they_exist(statement: Statement) -> bool:
    """The paths are left out, since a folder may well be called "new" or "templates"."""
    words = " ".join((*statement.subject[-1:], statement.text)).split()
    kept = (re.sub(r"[!-~]+", " ", word) if "/" in word else word for word in words)
    return not _NOT_SAID_TO_EXIST.search(fold(" ".join(kept)))


def _paths(statement: Statement) -> Iterator[tuple[Span, str]]:
    for word in _WORD.finditer(statement.source, *with_markup(statement.plain, statement.span)):
        start, end = word.span(word.lastindex or 0)
        if not statement.plain[start:end].strip():  # Struck out.
            continue
        name = statement.source[start:end].removeprefix("**")
        name = name[han.end() :] if (han := _HAN_BEFORE.match(name)) else name
        start, name = end - len(name), _POSITION.sub("", _HAN_AFTER.sub(r"\1", name), count=1)
        path = unquote(name.removeprefix("file://")) if name.startswith("file:///") else name
        # Without quotation marks, "~/Application Support/x" would be read only as far as its space.
        is_cut = word[3] and re.match(r" [A-Z]|[(,]\S| \S{1,40}/", statement.source[end : end + 42])
        if _is_path(path) and not (is_cut and not Path(path).suffix and not path.endswith("/")):
            yield (start, start + len(name)), path


def _is_absolute(path: str) -> bool:
    return path.startswith(("~/", f"~{os.sep}")) or Path(path).is_absolute()


def _is_path(path: str) -> bool:
    if not _PATH.fullmatch(path) or _PLACEHOLDER.search(path) or re.search(r" [-/.~]|\.\w+ |^[/\\]{2}", path):
        return False
    if os.sep == "/" and ("\\" in path or ":" in path):
        return False
    if _is_absolute(path):
        return " " not in Path(path).name or bool(Path(path).suffix)
    # Without an extension or a closing slash it may be a branch, a package, or just "and/or".
    is_named_like_a_file = re.search(r"\w\.[a-z]{1,5}$|/$", path)
    return (
        bool(is_named_like_a_file) and len(Path(path).parts) > 1 and " " not in path and path[0] not in "~/"
    )


def _is_dead(path: str, files: LocalFiles, is_elsewhere: bool) -> bool:
    try:
        if _is_absolute(path):
            return not is_elsewhere and _is_gone(Path(path).expanduser(), files)
        return _is_gone_from_project(Path(path), files)
    except (Unknown, RuntimeError):  # RuntimeError: there is no home folder.
        return False


def _is_gone(path: Path, files: LocalFiles) -> bool:
    """Its own folder, or one on the way that not every machine has, must be here."""
    base = next((each for each in (files.project_dir, Path.home()) if each and each in path.parents), None)
    if base is None and (len(path.parts) < 4 or path.parts[1].lower() in _SHARED):
        return False
    names = path.relative_to(base).parts if base else path.parts[2:]
    if UNTRACKED.intersection(names) - {"bin"}:
        return False
    missing = files.missing_parts(path)
    return missing == 1 or 0 < missing < len(names)


def _is_gone_from_project(path: Path, files: LocalFiles) -> bool:
    """A path whose first folder is not in the project is another project's, or relative to a package."""
    if not files.project_dir or UNTRACKED.intersection(path.parts):
        return False
    if not 0 < files.missing_parts(files.project_dir / path) < len(path.parts):
        return False
    return all(files.missing_parts(folder / path) for folder in files.folders_with(path.parts[0]))
