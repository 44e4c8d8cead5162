"""What a purge would lose with the index line and the description that go with a memory."""

from dataclasses import replace

from webapp.detect.language import lexicon
from webapp.detect.language.terms import is_content
from webapp.domain import Finding, Memory, Verdict
from webapp.text.statements import statements
from webapp.text.tokens import tokens

_FEWEST_NEW_WORDS = 3
_NAMES_A_VERSION = lexicon.stems("old older new newer first second earlier later current latest")


def lost(old: Memory, new: Memory) -> str:
    """Summaries are paraphrases, so one counts only if it says something else, or names another subject."""
    ours, theirs = ([text for _, text in each] for each in (old.purged_summaries, new.summaries))
    said = _stems(old.text, new.text)
    has_own_subject = bool(_stems(*theirs) - said - _stems(*ours))
    found = []
    for statement in (each.text for text in ours for each in statements(text)):
        words = _stems(statement)
        own = words - said - _stems(*theirs)
        if (own and has_own_subject) or len(own) >= max(_FEWEST_NEW_WORDS, len(words) / 2):
            found.append(statement)
    return " ".join(dict.fromkeys(found))


def counted_in(finding: Finding) -> Finding:
    loses = lost(finding.old, finding.new) if finding.verdict.suggested and finding.old.summaries else ""
    return replace(finding, verdict=Verdict.PARTIAL, loses=loses) if loses else finding


def _stems(*texts: str) -> set[str]:
    words = (token for text in texts for token in tokens(text) if is_content(token))
    return {token.stem for token in words if not token.word.isdigit()} - _NAMES_A_VERSION
