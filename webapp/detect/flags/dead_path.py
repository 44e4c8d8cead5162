"""Flags a file that the memory says exists, and that is not on this machine."""

import re
from pathlib import Path

from webapp.detect.flags import paths
from webapp.detect.flags.entry import Entry
from webapp.detect.flags.local_files import UNTRACKED, LocalFiles, Unknown
from webapp.domain import Flag, Span
from webapp.text.statements import Statement, with_markup
from webapp.text.tokens import fold

_NOT_SAID_TO_EXIST = re.compile(
    r"""\b(?: delet\w+ | remov\w+ | moved? | renam\w+ | replac\w+ | archived | gone | missing | absent | old
    | former\w* | was | were | previous\w* | used[ ]to | no | not | never | \w{2,6}n't | creat(?:es?|ing)
    | add | new | will | would | should | plan(?:ned|s[ ]to) | propos\w+ | todo | generat\w+
    | writ(?:es?|ten|ing) | outputs? | saves? | temp(?:orar\w+)? | scratch | \w{0,3}ignored | if | optional\w*
    | e\.g | example | such[ ]as | like | instead | branch | upstream | imports?
    | удал\w+ | перен[ео]с\w+ | перемещ\w+ | переимен\w+ | созда(?:ть|й|ет)\w* | генерир\w+ | временн\w+
    | будет | был\w? | раньше | не | нет | если | например )\b | \[[ ]\] | -> | → | 删 | 移[到至动除] | 迁移
    | 改名 | 重命名 | 创建 | 新建 | 生成 | 输出 | 写入 | 临时 | 不存在 | 没有 | 如果 | 例如 | 原来""",
    re.VERBOSE,
)
_ANOTHER_MACHINE = re.compile(
    r"""(?<!this[ ])(?<!этой[ ])\b(?: servers? | hosts? | remote | ssh | scp | vps | vm | nas | containers?
    | docker | pods? | prod(?:uction)? | staging | ci | runners? | wsl | laptop | machine | box | pi
    | сервер\w* | контейнер\w* | хост\w* | ноутбук\w* | машин\w+ )\b
    | \d\.\d{1,3}\.\d{1,3}\.\d | 服务器 | 容器 | 远程 | 主机 | 线上 | 电脑""",
    re.VERBOSE,
)
_PLACEHOLDER_OR_TRANSIENT = re.compile(
    r"""yyyy | xxx | \.(?:log|lock|pid|sock|tmp|bak|local|env)\b
    | (?<![a-z])(?:foo|bar|baz|your|my[_-]?(?:app|file|project)|example|name|nnn+|[nx])(?![a-z\d])""",
    re.VERBOSE | re.IGNORECASE,
)
# Every machine has these, so a path in one may be any machine's, or another user's.
_SHARED = frozenset("etc var usr opt srv run dev proc sys mnt media net home users root volumes".split())
_LONGEST_QUOTED = 79


def flag(entry: Entry, files: LocalFiles) -> Flag | None:
    named = entry.named_paths
    is_elsewhere = any(map(paths.is_absolute, named)) and _ANOTHER_MACHINE.search(
        paths.left_out(entry.folded)
    )
    # A look-up costs less than parsing, and most paths exist.
    missing = {path for path in named if _is_dead(path, files, bool(is_elsewhere))}
    dead = [
        (span, path)
        for each in (entry.prose if missing else ())
        for span, path in paths.named(entry.text, with_markup(each.plain, each.span))
        if path in missing and _says_that_it_exists(each, span)
    ]
    if not dead:
        return None
    name, is_absolute = entry.text[slice(*dead[0][0])], paths.is_absolute(dead[0][1])
    quote = entry.quote(name if len(name) <= _LONGEST_QUOTED else f"…{name[-_LONGEST_QUOTED:]}")
    reason = f"There is no {quote} {'on this machine' if is_absolute else 'in this project'}."
    return Flag(entry.memory, "dead-path", reason, spans=tuple(span for span, _ in dead))


def _says_that_it_exists(statement: Statement, path: Span) -> bool:
    said = " ".join((*statement.subject[-1:], statement.text))
    is_struck_out = statement.plain[slice(*path)].isspace()
    return not (is_struck_out or _NOT_SAID_TO_EXIST.search(paths.left_out(fold(said))))


def _is_dead(path: str, files: LocalFiles, is_elsewhere: bool) -> bool:
    try:
        if not paths.is_absolute(path):
            missing = _missing_in_project(Path(path), files)
        else:
            missing = 0 if is_elsewhere else _missing_on_machine(Path(path).expanduser(), files)
    except (Unknown, RuntimeError):  # RuntimeError: there is no home folder.
        return False
    return missing > 0 and not any(map(_PLACEHOLDER_OR_TRANSIENT.search, Path(path).parts[-missing:]))


def _missing_on_machine(path: Path, files: LocalFiles) -> int:
    """0 unless its own folder is here, or one on the way to it that not every machine has."""
    ours = [folder for folder in path.parents[:-1] if folder in (files.project_dir, Path.home())]
    if not ours and (len(path.parts) < 4 or path.parts[1].lower() in _SHARED):
        return 0
    names = path.relative_to(ours[0]).parts if ours else path.parts[2:]
    missing = 0 if UNTRACKED.intersection(names) else files.missing_parts(path)
    return missing if missing == 1 or missing < len(names) + (files.project_dir in ours) else 0


def _missing_in_project(path: Path, files: LocalFiles) -> int:
    """0 if its first folder is not here either, or if one of the project's packages has it."""
    if not files.project_dir or UNTRACKED.intersection(path.parts) or path.parts[0] == "bin":
        return 0
    missing = files.missing_parts(files.project_dir / path)
    if not 0 < missing < len(path.parts):
        return 0
    packages = files.folders_with(path.parts[0])
    return missing if all(files.missing_parts(folder / path) for folder in packages) else 0
