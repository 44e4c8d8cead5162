"""The sentences of a message that become memories, and when two of them say the same."""

from __future__ import annotations

from . import sentences, triggers
from .credentials import safe_sentences
from .keywords import words
from .qualifiers import is_afterthought, is_hypothetical

MAX_LENGTH = 1000  # A longer sentence is left out, since a cut could change what it means.
MAX_MENTIONS = 10  # A pasted changelog must not push every real memory over the cap.
RECALL_PREFIX = "[context-decay] Recalled"

_CONTRACTIONS = {
    **{"can't": "can not", "cannot": "can not", "won't": "will not", "dont": "do not", "im": "i am"},
    **{"let's": "let us", "lets": "let us", "that's": "that is", "thats": "that is", "it's": "it is"},
    "name's": "name is",
}
_ENDINGS = (("n't", "not"), ("'m", "am"), ("'re", "are"), ("'ll", "will"), ("'ve", "have"), ("'d", "would"))
_EMPHASIS = frozenset(
    "really still also just definitely honestly очень действительно по-прежнему также же".split()
)
_FILLERS = frozenset("a an the do actually please again вообще-то".split())
_OPENERS = "as i said, like i said, remember that, remember, yes, and, so, well, да".split(", ")
_HAN_EMPHASIS = ("真的", "非常", "还是", "仍然", "其实", "很")
_SIGNS = "<>=≤≥≠+−%$€£¥₽"


def extract(message: str) -> list[str]:
    """The distinct statements, in order and single-spaced, without questions, secrets, code or quotations."""
    found: list[str] = []
    mentions, kept_previous = 0, False
    for sentence, label_before in safe_sentences(_without_quotes(message)):
        if is_hypothetical(sentence):
            break
        text = " ".join(_without_question(sentence).split())
        if kept_previous and not label_before and is_afterthought(text):
            # "I use Python. But never at work." is one statement.
            found[-1] += text if found[-1] + text in message else f" {text}"
            continue
        said = _normalised_words(text[:MAX_LENGTH])
        stated = triggers.is_statement(text[:MAX_LENGTH], said)
        is_wanted = stated or (mentions < MAX_MENTIONS and triggers.has_mention(text[:MAX_LENGTH], said))
        # What follows "My password:" may be the password, whatever it looks like.
        is_secret = bool(label_before) and (not stated or label_before.endswith((":", "：")))
        if kept_previous := is_wanted and not is_secret and not sentences.is_question(text):
            found.append(text)
            mentions += not stated
    return [text for text in dict.fromkeys(found) if len(text) <= MAX_LENGTH]


def restatement_key(text: str) -> str:
    """Equal for a statement and its restatement.

    Only case, punctuation, contractions, articles and emphasis may differ. Anything looser would take "tabs
    over spaces" for "spaces over tabs", and the changed preference would never be stored.
    """
    said = _normalised_words(text)
    # "A" names something in "plan A" or "vitamin A daily".
    named = " A" in text and "A" in [piece.strip(".,!") for piece in text.split()[1:]]
    plain = " ".join(word for word in said if word not in _FILLERS or (named and word == "a"))
    for opener in _OPENERS:
        plain = plain.removeprefix(f"{opener} ")
    if not plain.isascii():
        for emphasis in _HAN_EMPHASIS:
            plain = plain.replace(emphasis, "")
    signs = (c for c in text.replace(" -", " −") if c in _SIGNS or (c >= "\u2600" and _is_emoji(c)))
    return plain + "".join(signs)


def _is_emoji(character: str) -> bool:
    return "\u2600" <= character < "\u2c00" or "\U0001f000" <= character < "\U0001fb00"


def _without_question(sentence: str) -> str:
    """Keeps the first half of "I am allergic to nuts, what can I cook?"."""
    comma = max(map(sentence.rfind, (", ", "; ", "，")))
    asks = sentence.endswith(("?", "？")) and sentences.is_question(sentence[comma + 1 :].rstrip("?？"))
    return sentence[:comma] if comma > 0 and asks else sentence


def _normalised_words(text: str) -> list[str]:
    said: list[str] = []
    for word in words(text):
        if word in _CONTRACTIONS:
            said += _CONTRACTIONS[word].split()
        elif "'" in word:
            said += next(([word[: -len(end)], full] for end, full in _ENDINGS if word.endswith(end)), [word])
        elif word not in _EMPHASIS or said[-1:] in (["not"], ["не"]):  # "Not just tea" is not "not tea".
            said.append(word)
    return said


def _without_quotes(message: str) -> str:
    kept, fenced = [], False
    for line in message.splitlines():
        start = line.lstrip()
        is_fence = start.startswith(("```", "~~~"))
        if is_fence and start.count(start[:3]) == 1:
            fenced = not fenced
        kept.append("" if fenced or is_fence or start.startswith(">") or RECALL_PREFIX in line else line)
    return "\n".join(kept)
