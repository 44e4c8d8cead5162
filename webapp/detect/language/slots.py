"""Whether the words in which two statements differ are a value, and not a subject or one case of many."""

from collections.abc import Sequence

from webapp.detect.language import lexicon, tasks
from webapp.detect.language.alignment import Alignment
from webapp.detect.language.parsed import ParsedStatement
from webapp.detect.language.terms import Kind, Term

_COPULAS = lexicon.words("is are was were has have 是")


def value_slot(pair: Alignment) -> tuple[list[Term], list[Term]] | None:
    """The old and new value, if two statements are the same sentence with another value of an attribute.

    With no word of change, any other difference makes them two members of a list.
    """
    old, new = pair.old, pair.new
    if not pair.slot or old.is_negated or new.is_negated or tasks.is_open(old):
        return None
    was, now = pair.slot
    removed, added = old.terms_in(was), new.terms_in(now)
    if not (removed and added and pair.differences):
        return None
    if _names_the_subject(old, was) or _names_a_case(old, removed[0]):
        return None
    # Two changed values are one measure under two conditions. Two different prepositions, as in
    # "from 9" and "until 5", are two attributes. Neither is a change.
    links = {old.word_at(was.start), new.word_at(now.start)}
    is_twofold = removed[0].kind.is_value and any(term.index in was for term in pair.shared)
    if is_twofold or links <= lexicon.PREPOSITIONS:
        return None
    kinds = {term.kind for term in removed}
    if (Kind.ADDRESS in kinds and len(kinds) > 1) or (removed[0].kind.is_value and old.tells_of_the_past):
        return None
    is_one_number = len(removed) == len(added) == 1 and removed[0].kind is added[0].kind is Kind.NUMBER
    return None if is_one_number and not same_measure(pair, removed[0], added[0]) else (removed, added)


def _names_the_subject(parsed: ParsedStatement, slot: range) -> bool:
    """As in "Sensor 10 is in the kitchen"."""
    words = parsed.words
    before_the_verb = _COPULAS.isdisjoint(words[: slot.start]) and not _COPULAS.isdisjoint(words[slot.stop :])
    return slot.start == 0 or before_the_verb or ":" in words[slot.start : slot.stop]


def _names_a_case(parsed: ParsedStatement, value: Term) -> bool:
    """Whether the value is one of many: a condition, a ticket, a list member, or as in "Retry on 429"."""
    before = parsed.tokens[parsed.body : value.index]
    is_order_for = len(before) > 1 and before[1].word in ("on", "for") and not before[0].word.endswith("s")
    if is_order_for or parsed.is_one_of_many or value.stem in parsed.condition or value.is_identifier:
        return True
    verbs = [token for token in before if token.stem in lexicon.MANY_VALUED or token.word in _COPULAS]
    is_amount = value.kind is Kind.NUMBER and any(term.index == value.index + 1 for term in parsed.terms)
    is_member = bool(verbs) and verbs[-1].stem in lexicon.MANY_VALUED and value.kind is not Kind.WORD
    return is_member and not is_amount and parsed.stems.isdisjoint(lexicon.ONE_VALUED)


def same_measure(pair: Alignment, was: Term, now: Term) -> bool:
    """A price does not replace a share, nor a count a time of day."""
    if was.kind is not now.kind or not was.kind.is_value:
        return False
    if was.kind is not Kind.NUMBER:
        return True
    if "." in was.stem and "." in now.stem and was.stem.rstrip("0") == now.stem.rstrip("0"):
        return False
    signs = [set(term.stem) & set("$€£¥%") for term in (was, now)]
    clocks = [":" in t.stem or t.stem.endswith(("am", "pm")) for t in (was, now)]
    return signs[0] == signs[1] and (
        clocks[0] == clocks[1] or pair.old.word_before(was) == pair.new.word_before(now)
    )


def is_narrower(pair: Alignment, removed: Sequence[Term], added: Sequence[Term]) -> bool:
    """Whether the new statement holds only in some case or for some time, such as "on Fridays"."""
    new, kinds = pair.new, {term.kind if term.kind.is_value else None for term in removed}
    values = [term for term in added if (term.kind if term.kind.is_value else None) in kinds]
    opens_with_a_case = new.word_at(0) in ("in", "on", "for") and "," in new.words[:8]
    if opens_with_a_case and new.terms[0] in pair.added:
        return True
    if not lexicon.FOR_A_WHILE.isdisjoint(new.words):
        return True
    start = values[0].index if values else 0
    own = [t for t in pair.added if t.index > start and t not in values and t.stem not in pair.old.subject]
    return any(_is_qualifier(new, term) for term in own)


def _is_qualifier(parsed: ParsedStatement, term: Term) -> bool:
    link = parsed.word_before(term)
    link = parsed.word_at(term.index - 2) if link in ("the", "a") else link
    return link in lexicon.QUALIFIERS or (link == "this" and term.kind is Kind.DAY)
