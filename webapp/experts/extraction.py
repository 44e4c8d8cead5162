"""Facts from a user's turn. When in doubt it takes nothing: the agent can still call `mome_store`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from webapp.decay import sentences
from webapp.decay.credentials import safe_sentences
from webapp.decay.keywords import STOP_WORDS, has_han, is_han, words
from webapp.decay.qualifiers import has_limiter, is_afterthought, is_hypothetical
from webapp.display import one_line
from webapp.experts import qualifications
from webapp.experts.triggers import CHINESE, ENGLISH, RUSSIAN, Language, Rule

MAX_FACTS = 12
_MAX_TURN = 20_000
_MAX_SENTENCE = 600
_MAX_VALUE = 160
_MAX_FACT_LENGTH = 400

_CODE_OR_BLOCKQUOTE = re.compile(r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*", re.DOTALL | re.MULTILINE)
_QUOTATION = re.compile(r'"[^"\n]{1,600}"|“[^”\n]{1,600}”|«[^»\n]{1,600}»|「[^」\n]{1,600}」')
_REMOVED_QUOTE = "“”"
_FIRST_PERSON = re.compile(r"\b(?:i|my|we|я|меня|мне|мой|люблю)\b|我|[.!?。] ", re.IGNORECASE)
_HYPOTHETICAL = re.compile(
    r"\b(?:if|unless|suppose|imagine|pretend|assume|assuming|say|says|said|wrote|translate|example|maybe"
    r"|если|допустим|представь|предположим|сказала?|говорит|пишет|переведи|например|будто)\b"
    r"|如果|假如|假设|要是|[他她]说|翻译|比如",
    re.IGNORECASE,
)
_JOKE = re.compile(r"\b(?:just kidding|jk|joking|шучу|шутка)\b|开玩笑", re.IGNORECASE)
_SMILEY = re.compile(r" [:;]-?[()DP]+(?!\w)|[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]")
_CLAUSE_BREAK = re.compile(
    r"((?:[,;](?!\d)|[，；]) *(?:(?:and|but|и|а|но) )?| (?:and|but|и|а|но) |(?<!\w)[—–-] (?=I |я )"
    r"|但是|而且)",
    re.IGNORECASE,
)
_JOINS_VALUES = ("and", "и")
_NEW_SUBJECT = re.compile(
    r"(?:i|we|you|he|she|it|they|my|his|her|can|could|please|want|need|would|have|am|do|love it|what|how"
    r"|я|мы|ты|она?|они|мне|мо[йяеи]|у|это|хочу|не|как|что)\b",
    re.IGNORECASE,
)
_CONTRACTIONS = {
    r"\bi'?m\b": "I am",
    r"\b(I|we)'ve\b": r"\1 have",
    r"\bwe're\b": "we are",
    r"\bdon'?t\b": "do not",
    r"\bmy name's\b": "my name is",
    r"\b(запомни|учти|имей в виду),? что\b": r"\1",
}


@dataclass(frozen=True)
class Fact:
    expert: str
    text: str
    clause: str
    """The user's own words."""


class _Clause(NamedTuple):
    separator: str
    """The comma or conjunction before it, with its spaces."""
    text: str


@dataclass(frozen=True)
class _Trigger:
    language: Language
    rule: Rule
    match: re.Match[str]


def extract(turn: str) -> list[Fact]:
    own_words = _CODE_OR_BLOCKQUOTE.sub("\n", turn[:_MAX_TURN].replace("’", "'"))
    own_words = _QUOTATION.sub(lambda q: _REMOVED_QUOTE if _FIRST_PERSON.search(q[0]) else q[0], own_words)
    facts: dict[str, Fact] = {}
    said = list(safe_sentences(own_words))
    for position, (sentence, label_before) in enumerate(said):
        if is_hypothetical(sentence) or (sentence.endswith((":", "：")) and _HYPOTHETICAL.search(sentence)):
            break  # "Translate this:" makes what follows somebody else's words.
        following = (text for text, _ in said[position + 1 : position + 4])
        afterthoughts = list(takewhile(is_afterthought, following))
        if (
            len(sentence) <= _MAX_SENTENCE
            and not label_before.endswith((":", "："))
            and not any(map(_JOKE.search, [sentence, *afterthoughts]))
        ):
            facts |= {fact.text: fact for fact in _facts(sentence, afterthoughts)}
    return list(facts.values())[:MAX_FACTS]


def _facts(sentence: str, afterthoughts: Sequence[str]) -> Iterator[Fact]:
    clauses = _statements(sentence)
    triggers = _triggers(clauses)
    # "But I know Go." is a fact of its own.
    afterthought = " ".join(text for text in afterthoughts if not any(_triggers(_statements(text))))
    scope, taken = "", 0
    for position, (clause, trigger) in enumerate(zip(clauses, triggers, strict=True)):
        if _HYPOTHETICAL.search(clause.text[: trigger.match.start("value")] if trigger else clause.text):
            return
        if qualifications.is_contrast(clause.separator):
            scope = ""
        if not trigger:
            scope = clause.text if position >= taken and qualifications.is_scope(clause.text) else scope
            continue
        scope = trigger.match["scope"] or scope
        end = next((at for at in range(position + 1, len(clauses)) if triggers[at]), len(clauses))
        rest = clauses[position + 1 : end]
        if end < len(clauses) and rest and _is_scope_of(rest[-1], clauses[end]):
            rest.pop()
        while rest and not qualifications.qualifies(*rest[-1]):
            rest.pop()
        taken = position + 1 + len(rest)
        following = "".join(separator + words for separator, words in rest)
        if text := _fact_text(trigger, scope, following, afterthought):
            yield Fact(trigger.rule.expert, text, clause.text)


def _is_scope_of(clause: _Clause, following: _Clause) -> bool:
    """Whether it is the scope of the following clause, like "at home" in "..., but at home, I use Emacs"."""
    is_joined = bool(words(clause.separator)) and not words(following.separator)
    return is_joined and qualifications.is_scope(clause.text) and not has_limiter(clause.text)


def _statements(sentence: str) -> list[_Clause]:
    """Its clauses, up to any question: "I live in Leeds, what should I see?" states something first."""
    sentence = one_line(_SMILEY.sub(" ", sentence))
    for short, full in _CONTRACTIONS.items():
        sentence = re.sub(short, full, sentence, flags=re.IGNORECASE)
    clauses = _clauses(sentence.rstrip(".!。！…"))
    if not sentences.is_question(sentence):
        return clauses
    if qualifications.is_doubt(clauses[-1].text):
        return []
    return list(takewhile(lambda clause: not sentences.is_question(clause.text), clauses[:-1]))


def _triggers(clauses: Sequence[_Clause]) -> list[_Trigger | None]:
    """None for a clause that states no fact, such as "I never use it at work"."""
    found: list[_Trigger | None] = []
    trigger = None
    for clause in clauses:
        trigger = _trigger(clause.text, may_lack_subject=bool(trigger))
        found.append(trigger if trigger and _value(trigger) else None)
    return found


def _clauses(sentence: str) -> list[_Clause]:
    """Split at commas and conjunctions, except between the items of a list."""
    first, *rest = _CLAUSE_BREAK.split(sentence)
    clauses = [_Clause("", first)]
    for separator, piece in zip(rest[::2], rest[1::2], strict=True):
        if _continues_list(clauses[-1].text, separator.strip().lower(), piece):
            clauses[-1] = _Clause(clauses[-1].separator, clauses[-1].text + separator + piece)
        else:
            clauses.append(_Clause(separator, piece))
    return [_Clause(separator, text.strip()) for separator, text in clauses]


def _continues_list(clause: str, separator: str, piece: str) -> bool:
    trigger, said = _trigger(clause, True), words(piece)
    if not trigger or not said or piece.endswith(("?", "？")) or _NEW_SUBJECT.match(piece):
        return False
    if _trigger(piece, True) or not _trigger(f"{clause} {piece}", True) or not trigger.rule.takes_lists:
        return False
    if separator in _JOINS_VALUES:
        return True
    if separator.lstrip(",， ") not in ("", *_JOINS_VALUES) or said[0] in STOP_WORDS or has_han(piece):
        return False
    is_name = piece[0].isupper() or (piece.isascii() and trigger.language is not ENGLISH)
    ends_list = separator.endswith(_JOINS_VALUES) or not {"or", "или"}.isdisjoint(said)
    return len(said) <= (3 if is_name or ends_list else 1)


def _trigger(clause: str, may_lack_subject: bool) -> _Trigger | None:
    for language in (ENGLISH, RUSSIAN, CHINESE):
        readings = [clause]
        if may_lack_subject and language.subject:
            readings += [language.subject + clause, *([f"I am {clause}"] if language is ENGLISH else [])]
        for reading in readings:
            for rule, pattern in language.patterns:
                if match := pattern.fullmatch(reading):
                    return _Trigger(language, rule, match)
    return None


def _value(trigger: _Trigger) -> str:
    """What follows the trigger. Empty if it needs the conversation to be understood, as "it" does."""
    language = trigger.language
    value = re.sub(
        language.trailing,
        lambda cut: cut[0] if has_limiter(cut[0]) else "",
        trigger.match["value"].strip(),
        flags=re.IGNORECASE,
    ).rstrip(" ,:;—–-")
    is_vague = re.match(language.not_a_value, value, re.IGNORECASE)
    return "" if is_vague or not words(value) or len(value) > _MAX_VALUE else value


def _fact_text(trigger: _Trigger, scope: str, rest: str, afterthought: str) -> str:
    """The sentence to store. Empty if it would be too long, or if a quotation was cut out of it."""
    language, match, value = trigger.language, trigger.match, _value(trigger)
    template = trigger.rule.negative_template if match.groupdict().get("denied") else trigger.rule.template
    opening = match.string[max(match.end("scope"), 0) : match.start("value")]
    degree = qualifications.degree(opening)
    if qualifications.is_partly_denied(opening):  # No template fits, so keep the user's own words.
        template, value, scope = "{}", match.string, "" if match["scope"] else scope
        degree = ""
    elif language is CHINESE:  # Latin words are set off by spaces.
        value = " " * (not is_han(value[0]) and "：" not in template) + value + " " * (not is_han(value[-1]))
    limits = [scope[:1].lower() + scope[1:], degree]
    bracketed = f" ({', '.join(filter(None, limits))})" if any(limits) else ""
    text = template.format(value).strip() + bracketed + rest + language.full_stop
    text += " " * (language is not CHINESE) + afterthought if afterthought else ""
    return text if template and len(text) <= _MAX_FACT_LENGTH and _REMOVED_QUOTE not in text else ""
