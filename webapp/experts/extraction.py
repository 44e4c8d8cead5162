"""Facts from a user's turn. When in doubt it takes nothing: the agent can still call `mome_store`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from webapp.decay import sentences
from webapp.decay.credentials import safe_sentences
from webapp.decay.keywords import STOP_WORDS, has_han, is_han, words
from webapp.experts.triggers import CHINESE, ENGLISH, RUSSIAN, Language, Rule

MAX_FACTS = 12
_LONGEST_TURN = 20_000
_LONGEST_SENTENCE = 600
_LONGEST_VALUE = 160

_NOT_THEIR_WORDS = re.compile(r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*", re.DOTALL | re.MULTILINE)
_QUOTATION = re.compile(r'"[^"\n]{1,600}"|“[^”\n]{1,600}”|«[^»\n]{1,600}»|「[^」\n]{1,600}」')
_FIRST_PERSON = re.compile(r"\b(?:i|my|we|я|меня|мне|мой|люблю)\b|我|[.!?。] ", re.IGNORECASE)
_UNREAL = re.compile(
    r"\b(?:if|unless|suppose|imagine|pretend|assume|say|says|said|wrote|translate|example|maybe"
    r"|если|допустим|представь|предположим|сказала?|говорит|пишет|переведи|например|будто)\b"
    r"|如果|假如|假设|要是|[他她]说|翻译|比如",
    re.IGNORECASE,
)
_JOKE = re.compile(r"\b(?:just kidding|jk|шучу)\b|开玩笑", re.IGNORECASE)
_SMILEY = re.compile(r" [:;]-?[()DP]+(?!\w)|[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]")
_BREAK = re.compile(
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
_SHORT_FORMS = {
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


@dataclass(frozen=True)
class _Trigger:
    language: Language
    rule: Rule
    match: re.Match[str]


def extract(turn: str) -> list[Fact]:
    own_words = _NOT_THEIR_WORDS.sub("\n", turn[:_LONGEST_TURN].replace("’", "'"))
    own_words = _QUOTATION.sub(lambda said: "“”" if _FIRST_PERSON.search(said[0]) else said[0], own_words)
    facts: dict[str, Fact] = {}
    for sentence, label_before in safe_sentences(own_words):
        if sentence.endswith((":", "：")) and _UNREAL.search(sentence):
            break  # "Translate this:" makes what follows somebody else's words.
        if (
            len(sentence) <= _LONGEST_SENTENCE
            and not label_before.endswith((":", "："))
            and not _JOKE.search(sentence)
        ):
            facts |= {fact.text: fact for fact in _facts(sentence)}
    return list(facts.values())[:MAX_FACTS]


def _facts(sentence: str) -> Iterator[Fact]:
    sentence = " ".join(_SMILEY.sub(" ", sentence).split())
    for short, full in _SHORT_FORMS.items():
        sentence = re.sub(short, full, sentence, flags=re.IGNORECASE)
    clauses = _clauses(sentence.rstrip(".!。！…"))
    is_question = sentences.is_question(sentence)
    spoke_of_self = False
    for place, clause in enumerate(clauses):
        # "I live in Leeds, what should I see?" states something before it asks.
        asks = is_question and (place == len(clauses) - 1 or sentences.is_question(clause))
        trigger = _trigger(clause, spoke_of_self)
        if asks or _UNREAL.search(clause[: trigger.match.start("value")] if trigger else clause):
            return
        spoke_of_self = bool(trigger)
        if trigger and (text := _worded(trigger)):
            yield Fact(trigger.rule.expert, text, clause)


def _clauses(sentence: str) -> list[str]:
    """Split at commas and conjunctions, except between the items of a list."""
    first, *rest = _BREAK.split(sentence)
    clauses = [first]
    for joint, piece in zip(rest[::2], rest[1::2], strict=True):
        if _continues(clauses[-1], joint.strip().lower(), piece):
            clauses[-1] += joint + piece
        else:
            clauses.append(piece)
    return [clause.strip() for clause in clauses]


def _continues(clause: str, joint: str, piece: str) -> bool:
    trigger, said = _trigger(clause, True), words(piece)
    if not trigger or not said or piece.endswith(("?", "？")) or _NEW_SUBJECT.match(piece):
        return False
    if _trigger(piece, True) or not _trigger(f"{clause} {piece}", True) or not trigger.rule.takes_lists:
        return False
    if joint in _JOINS_VALUES:
        return True
    if joint.lstrip(",， ") not in ("", *_JOINS_VALUES) or said[0] in STOP_WORDS or has_han(piece):
        return False
    is_name = piece[0].isupper() or (piece.isascii() and trigger.language is not ENGLISH)
    ends_list = joint.endswith(_JOINS_VALUES) or not {"or", "или"}.isdisjoint(said)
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


def _worded(trigger: _Trigger) -> str:
    language, parts = trigger.language, trigger.match.groupdict()
    wording = trigger.rule.denies if parts.get("denied") else trigger.rule.says
    value = re.sub(language.trailing, "", parts["value"].strip(), flags=re.IGNORECASE).rstrip(" ,:;—–-")
    is_vague = re.match(language.not_a_value, value, re.IGNORECASE)
    if not wording or is_vague or not words(value) or len(value) > _LONGEST_VALUE or "“”" in value:
        return ""
    if language is CHINESE:  # Latin words are set off by spaces.
        value = " " * (not is_han(value[0]) and "：" not in wording) + value + " " * (not is_han(value[-1]))
    scope = f" ({parts['scope'][0].lower()}{parts['scope'][1:]})" if parts["scope"] else ""
    return wording.format(value).rstrip() + scope + language.full_stop
