"""Whether the place in which two statements differ holds a value, and not a subject or one case of many."""

from collections.abc import Sequence

from webapp.detect.language import lexicon, tasks
from webapp.detect.language.alignment import Alignment
from webapp.detect.language.reading import Reading
from webapp.detect.language.terms import Kind, Term

_COPULAS = lexicon.words("is are was were has have 是")


def value_slot(pair: Alignment) -> tuple[list[Term], list[Term]] | None:
    """The one place in which two statements with the same frame differ, if it holds an attribute's value.

    With no word of change, a difference anywhere else makes them two members of a list.
    """
    old, new = pair.old, pair.new
    if not pair.slot or old.is_negated or new.is_negated or tasks.is_open(old):
        return None
    was, now = pair.slot
    gone, came = old.terms_in(was), new.terms_in(now)
    if (
        not (gone and came and pair.differences)
        or _names_the_subject(old, was)
        or _names_a_case(old, gone[0])
    ):
        return None
    # Two changed values are one measure under two conditions, and two prepositions are two attributes.
    links = {old.word_at(was.start), new.word_at(now.start)}
    is_twofold = gone[0].kind.is_value and any(term.index in was for term in pair.shared)
    if is_twofold or links <= lexicon.PREPOSITIONS:
        return None
    kinds = {term.kind for term in gone}
    if (Kind.ADDRESS in kinds and len(kinds) > 1) or (gone[0].kind.is_value and old.tells_of_the_past):
        return None
    is_one_number = len(gone) == len(came) == 1 and gone[0].kind is came[0].kind is Kind.NUMBER
    return None if is_one_number and not same_measure(pair, gone[0], came[0]) else (gone, came)


def _names_the_subject(reading: Reading, slot: range) -> bool:
    """As in "Sensor 10 is in the kitchen"."""
    words = [token.word for token in reading.tokens]
    before_the_verb = _COPULAS.isdisjoint(words[: slot.start]) and not _COPULAS.isdisjoint(words[slot.stop :])
    return slot.start == 0 or before_the_verb or ":" in words[slot.start : slot.stop]


def _names_a_case(reading: Reading, value: Term) -> bool:
    """One of many: a condition, a ticket, what something includes, or the case of "Retry on HTTP 429"."""
    before = reading.tokens[reading.body : value.index]
    is_order_for = len(before) > 1 and before[1].word in ("on", "for") and not before[0].word.endswith("s")
    if is_order_for or reading.is_one_of_many or value.stem in reading.condition or value.is_identifier:
        return True
    verbs = [token for token in before if token.stem in lexicon.MANY_VALUED or token.word in _COPULAS]
    is_amount = value.kind is Kind.NUMBER and any(term.index == value.index + 1 for term in reading.terms)
    is_member = bool(verbs) and verbs[-1].stem in lexicon.MANY_VALUED and value.kind is not Kind.WORD
    return is_member and not is_amount and reading.stems.isdisjoint(lexicon.ONE_VALUED)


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


def is_narrower(pair: Alignment, gone: Sequence[Term], came: Sequence[Term]) -> bool:
    """Besides what takes the place of `gone`, the new statement names a case or a time of its own."""
    new, kinds = pair.new, {term.kind if term.kind.is_value else None for term in gone}
    values = [term for term in came if (term.kind if term.kind.is_value else None) in kinds]
    opens_with_a_case = new.word_at(0) in ("in", "on", "for") and "," in map(new.word_at, range(8))
    if opens_with_a_case and new.terms[0] in pair.came:
        return True
    if any(token.word in lexicon.FOR_A_WHILE for token in new.tokens):
        return True
    start = values[0].index if values else 0
    own = [t for t in pair.came if t.index > start and t not in values and t.stem not in pair.old.subject]
    return any(_is_qualifier(new, term) for term in own)


def _is_qualifier(reading: Reading, term: Term) -> bool:
    link = reading.word_before(term)
    link = reading.word_at(term.index - 2) if link in ("the", "a") else link
    return link in lexicon.QUALIFIERS or (link == "this" and term.kind is Kind.DAY)
