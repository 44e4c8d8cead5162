"""Which kinds of evidence are looked for between a statement and each of its neighbours."""

from collections.abc import Iterator

from webapp.detect import evidence
from webapp.detect.evidence import Evidence
from webapp.detect.language import tasks
from webapp.detect.language.alignment import Alignment
from webapp.detect.language.renames import renames
from webapp.detect.shortlist import Neighbours, Shortlist
from webapp.detect.timeline import Timeline

_TOP_BY_WORDING, _TOP_BY_MEANING = 4, 5
_MIN_SWAP_COSINE, _MIN_REWORDING_COSINE = 0.5, 0.35
_MOST_USES_OF_A_NAME = 150


def strongest_evidence(shortlist: Shortlist, old: int, new: int, near: Neighbours) -> Evidence | None:
    """Between two rows. The further down the shortlist a pair is, the fewer kinds are tried."""
    other, cosine = min(old, new), shortlist.cosine(old, new)
    is_top_by_meaning = other in near.by_meaning[:_TOP_BY_MEANING] and cosine >= _MIN_REWORDING_COSINE
    is_top = is_top_by_meaning or other in near.by_wording[:_TOP_BY_WORDING]
    # Leave before asking for the old statement, which in a large store may have to be parsed again.
    if not (is_top or tasks.is_done(shortlist.parsed(new))):
        return None
    pair = Alignment(shortlist.parsed(old), shortlist.parsed(new))
    if pair.old.statement.is_lead_in:
        return None
    if not is_top:
        return evidence.closing(pair, shortlist.index.rarity)
    return (
        evidence.pattern(pair)
        or evidence.closing(pair, shortlist.index.rarity)
        or evidence.denial(pair, shortlist.index.rarity)
        or (evidence.swap(pair) if cosine >= _MIN_SWAP_COSINE else None)
        or (evidence.rewording(pair) if is_top_by_meaning else None)
    )


def renamed_by(shortlist: Shortlist, timeline: Timeline, row: int) -> Iterator[tuple[int, Evidence]]:
    """The older rows that use an identifier which this row renames."""
    new = shortlist.parsed(row)
    for was, now in renames(new):
        uses = shortlist.index.rows_with(now.stem)
        # "A → B" can also be an example or a mapping. A real new name is used elsewhere in the store too.
        if len(uses) < 2 and not new.announces_change:
            continue
        # A memory that has the old name although the new one was already in use has it on purpose.
        introduced = shortlist.memory_of(int(uses.min(initial=row)))
        for old in shortlist.index.rows_with(was.stem)[:_MOST_USES_OF_A_NAME].tolist():
            position = shortlist.memory_of(old)
            is_earlier = position < introduced and not timeline.written_together(position, introduced)
            if is_earlier and (found := evidence.rename(Alignment(shortlist.parsed(old), new), was, now)):
                yield old, found
