"""Recognises a template that nobody has filled in."""

import re

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_ASKS_TO_BE_FILLED = re.compile(
    r"\b(?:add|fill|example|format|here|update|append|заполн|добав|пример)|填写|添加|示例"
)
_PLACEHOLDER = re.compile(
    r"""(?<![\w\[\]`/]) \[ (?: yyyy-mm-dd | (?:your|insert|add|describe|введите|укажите)[ ][^\[\]\n]{1,50}
    | [a-zа-я ]{0,20}(?:name|title|description|placeholder|название|имя|описание) | (?:请?填写|请输入)\w{0,10}
    | \w{0,4}(?:名称|标题) ) \] (?![(\[\]`])
    | :\**[ ](?:tbd|_{3,40}|待填写?)[ ]*$ | \((?:none[ ]yet|empty|to[ ]be[ ]filled(?:[ ]in)?|пока[ ]пусто|暂无)\)""",
    re.VERBOSE | re.MULTILINE,
)
_EMPTY_FIELD = re.compile(
    r"(?:[-*] )?\**[^:*]{1,30}:\**(?: [*_]?\([^()]{1,60}\)[*_]?(?<=[*_]))?|[-*](?: \[ \])?"
)
_TABLE_HEADER = re.compile(r"^[^\n]{0,400}\|[ \r]{0,4}\n\|[ :|-]{3,400}\r?$", re.MULTILINE)
_GUIDANCE = re.compile(r"(?:[^:*_]{1,60}: )?([*_])[^*_].*\1")
_HEADING = re.compile(r"(#{1,6}) |[^:]{1,60}:$")
_MAY_HAVE_BLANKS = re.compile(r"[\[(|]|<!--|:\**\s*?$|tbd|___|待填", re.MULTILINE)
_MOST_WORDS_BESIDE_A_PLACEHOLDER = 4


def is_unfilled(folded: str) -> bool:
    """It has blanks, and apart from them only headings and guidance. One filled field is worth keeping."""
    if not _MAY_HAVE_BLANKS.search(folded):
        return False
    has_blanks = any(map(_ASKS_TO_BE_FILLED.search, _COMMENT.findall(folded)))
    text, tables = _TABLE_HEADER.subn("", _COMMENT.sub("", folded) if has_blanks else folded)
    fields, example_level = 0, 0
    for line in map(str.strip, text.splitlines()):
        heading, (rest, placeholders) = _HEADING.match(line), _PLACEHOLDER.subn("", line)
        if heading and heading[1]:
            # All that stands under a heading such as "[Feature name]" is an example.
            if not example_level or len(heading[1]) <= example_level:
                example_level = len(heading[1]) if placeholders else 0
        elif _EMPTY_FIELD.fullmatch(line):
            fields += 1
        elif not (example_level or _says_nothing(rest, placeholders)):
            return False
        has_blanks |= placeholders > 0
    return has_blanks or tables > 0 or fields > 1


def _says_nothing(line: str, placeholders: int) -> bool:
    words = re.findall(r"[\u3400-\u9fff]{1,2}|[^\W_][\w']*", line)
    if placeholders and not any(map(str.isdigit, line)):
        return len(words) <= _MOST_WORDS_BESIDE_A_PLACEHOLDER
    return not words or bool(_GUIDANCE.fullmatch(line))
