"""Recognises a template that nobody has filled in."""

import re

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_ASKS_TO_BE_FILLED = re.compile(
    r"\b(?:add|fill|example|format|here|update|append|заполн|добав|пример)|填写|添加|示例"
)
_PLACEHOLDER = re.compile(
    r"""(?<![\w\[\]`/]) \[ (?: yyyy-mm-dd | (?:your|insert|add|describe|введите|укажите)[ ][^\[\]\n]{1,50}
    | [a-zа-я ]{0,20}(?:name|title|description|placeholder|название|имя|описание)
    | (?:请?填写|请输入)\w{0,10} | \w{0,4}(?:名称|标题) ) \] (?![(\[\]`])
    | \((?:none[ ]yet|to[ ]be[ ]filled(?:[ ]in)?|пока[ ]пусто|待填写)\)""",
    re.VERBOSE,
)
# What is left of "Owner: [name]" without its placeholder. "Format: [name]" states a convention.
_BEFORE_PLACEHOLDER = re.compile(r"(?!.*(?:format|pattern|naming|формат|格式))[^:]{1,30}(?::| is)\W*")
_EMPTY_FIELD = re.compile(
    r"[^:]{1,36}:\*{0,2}(?: ?(?:[*_]\([^()]{1,60}\)[*_]|tbd|todo|_{3,40}))?|[-*](?: \[ \])?"
)
_TABLE_HEADER = re.compile(r"^[^\n]{0,400}\|[ \r]{0,4}\n\|[ :|-]{3,400}\r?$", re.MULTILINE)
_GUIDANCE = re.compile(r"(?:[^:*_]{1,60}: )?([*_])[^*_].*\1")
_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|[^\W_]+")
_MOST_WORDS_IN_TITLE, _MOST_WORDS_IN_EXAMPLE = 2, 8


def is_unfilled(folded: str) -> bool:
    """It has blanks, and apart from them only headings and guidance. One filled field is worth keeping."""
    has_blanks = any(map(_ASKS_TO_BE_FILLED.search, _COMMENT.findall(folded)))
    text, tables = _TABLE_HEADER.subn("", _COMMENT.sub("", folded) if has_blanks else folded)
    fields, example_level = 0, 0
    for line in map(str.strip, text.splitlines()):
        rest, placeholders = _PLACEHOLDER.subn("", line)
        words = len(_WORD.findall(rest))
        if heading := re.match(r"(#{1,6}) ", line):
            # What stands under a heading such as "[Feature name]" is an example.
            placeholders *= words <= _MOST_WORDS_IN_TITLE
            if not example_level or len(heading[1]) <= example_level:
                example_level = len(heading[1]) if placeholders else 0
        elif _EMPTY_FIELD.fullmatch(line):
            fields += 1
        elif words and not _is_part_of_form(rest, placeholders, bool(example_level)):
            return False
        has_blanks |= placeholders > 0
    return has_blanks or tables > 0 or fields > 1


def _is_part_of_form(rest: str, placeholders: int, is_in_example: bool) -> bool:
    if is_in_example:
        return len(_WORD.findall(rest)) <= _MOST_WORDS_IN_EXAMPLE and not any(map(str.isdigit, rest))
    return bool((_BEFORE_PLACEHOLDER if placeholders else _GUIDANCE).fullmatch(rest))
