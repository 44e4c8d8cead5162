"""Open items, such as a to-do or a bug, and the statements that close them."""

import re
from functools import lru_cache

from webapp.detect.language import lexicon
from webapp.detect.language.lexicon import Role
from webapp.detect.language.parsed import ParsedStatement
from webapp.detect.language.terms import Term
from webapp.text.tokens import fold

_TO_DO = re.compile(
    r"""\[[ ]\] | \bopen[ ]: | \b(?: to[- ]?do | backlog | blockers?
    | next[ ](?:\w+[ ])?(?:steps?|actions?|targets?|order)
    | open[ ](?:bug|work|issue|item|task|question)s? | known[ ](?:bug|issue)s? | planned
    | нерешенн\w+ | план\w* ) \b | 待办|待做|待修|待处理|待解决|待完成|下一步|后续|计划""",
    re.VERBOSE,
)
_UNFINISHED = re.compile(
    r"""\b(?: yet | pending | awaiting | waiting[ ](?:for|on) | blocked[ ](?:on|by) | in[ ]progress
    | incomplete | unfinished | unresolved | not[ ](?:begun|started|implemented|done|fixed)
    | needs?[ ](?:to|improvements?) | still[ ](?:needs?|missing|open|fails|unknown)
    | (?:is|are)[ ]broken | missing | bug[ ]in
    | should[ ](?:move|be[ ](?:moved|removed|renamed|replaced|added|fixed))
    | нужно | надо | пока[ ]не | еще[ ]не | не[ ]работает ) \b
    | 尚未|仍未|仍待|还没|还欠|未完成(?!的)|未实现|未修复|不可用|明天要""",
    re.VERBOSE,
)
_DONE = re.compile(
    r"""^\[x\] | ✅ | \b(?: done | implemented | completed? | finished | fixed | resolved | merged | shipped
    | landed | closed | closes | released | published | (?:is|are|been)[ ]written
    | готов\w? | сделан\w? | исправ(?:лен\w?|или?) | устранен\w? )\b
    | 完成|修复|解决|完了|上线|恢复|可用""",
    re.VERBOSE,
)
_NOW = re.compile(r"\bnow\b|\bтеперь\b|现在|已")
_DEMAND = re.compile(r"\b(?:needs?|should|must|will|requires?|started|began|until|once)\b|需要|将")
_STATUS_WORDS = lexicon.LABELS | lexicon.stems("""
    yet pending awaiting waiting blocked progress incomplete unfinished unresolved begun started need
    improvement missing broken planned define add implement create write fix""")


@lru_cache(maxsize=4096)
def is_open(parsed: ParsedStatement) -> bool:
    """Whether the statement, or its heading, says that the work is unfinished."""
    words = fold(parsed.statement.text)
    heading = fold(" ".join(parsed.statement.subject[-1:]))
    # "Finished the pending work" and "It now reports: missing files" are not open items.
    if _unfinished_clauses(parsed) - ({0} if parsed.opens_in_the_past else set()):
        return not _NOW.search(heading)
    label = " ".join(parsed.words[: max(parsed.body, 4)])
    is_listed = words.startswith("[ ]") or _TO_DO.search(f"{label} {heading}".replace("_", " "))
    return bool(is_listed) and not (_DONE.search(words) or _NOW.search(words))


@lru_cache(maxsize=4096)
def is_done(parsed: ParsedStatement) -> bool:
    """Whether the statement reports work as carried out."""
    if parsed.has(Role.MAYBE) or is_open(parsed):
        return False
    clauses = parsed.clause_texts.items()
    plain = {at: text for at, text in clauses if not (parsed.is_negated_in(at) or _DEMAND.search(text))}
    if any(_DONE.search(text) or _NOW.search(text) for text in plain.values()):
        return True
    return parsed.opens_in_the_past and bool(parsed.terms) and parsed.terms[0].clause in plain


def is_ticked(parsed: ParsedStatement) -> bool:
    return parsed.statement.text[:3].lower() == "[x]"


def is_status_word(term: Term) -> bool:
    return term.stem in _STATUS_WORDS


def item_terms(item: ParsedStatement) -> list[Term]:
    """What is to be done: the clause that says so, if there is one, without the words that say it."""
    terms = [term for term in item.terms if not is_status_word(term)]
    clauses = _unfinished_clauses(item)
    narrowed = [term for term in terms if term.clause in clauses]
    return narrowed if len(narrowed) > 2 else terms


def open_terms(item: ParsedStatement) -> list[Term]:
    """The terms up to the end of the clause that calls the item unfinished, or all if no clause does."""
    last = min(_unfinished_clauses(item), default=len(item.tokens))
    return [term for term in item.terms if term.clause <= last]


def _unfinished_clauses(item: ParsedStatement) -> set[int]:
    return {at for at, text in item.clause_texts.items() if _UNFINISHED.search(text)}
