"""Which kinds of evidence are looked for between a statement and each of its neighbours."""

from collections.abc import Iterator

from webapp.detect import evidence
from webapp.detect.evidence import Evidence
from webapp.detect.language import tasks
from webapp.detect.language.alignment import Alignment
from webapp.detect.language.renames import renames
from webapp.detect.shortlist import Neighbours, Shortlist
from webapp.detect.timeline import Timeline

_PATTERNS_TRIED, _REWORDINGS_TRIED = 4, 5
_COSINE_OF_A_SWAP, _COSINE_OF_A_REWORDING = 0.5, 0.35
_MOST_USES = 150


class Candidates:
    def __init__(self, shortlist: Shortlist, timeline: Timeline) -> None:
        self._shortlist, self._timeline = shortlist, timeline

    def between(self, old: int, new: int, near: Neighbours) -> Evidence | None:
        """The strongest kind. The further down the shortlist a pair is, the fewer kinds are tried."""
        shortlist, other = self._shortlist, min(old, new)
        cosine = shortlist.cosine(old, new)
        is_close = other in near.by_meaning[:_REWORDINGS_TRIED] and cosine >= _COSINE_OF_A_REWORDING
        is_near = is_close or other in near.by_wording[:_PATTERNS_TRIED]
        # Checked before the old statement is read, which in a large store means parsing it again.
        if not (is_near or tasks.is_done(shortlist.reading(new))):
            return None
        pair = Alignment(shortlist.reading(old), shortlist.reading(new))
        if pair.old.statement.is_lead_in:
            return None
        return (
            (evidence.pattern(pair) if is_near else None)
            or evidence.closing(pair, shortlist.index.rarity)
            or (evidence.denial(pair, shortlist.index.rarity) if is_near else None)
            or (evidence.swap(pair) if is_near and cosine >= _COSINE_OF_A_SWAP else None)
            or (evidence.rewording(pair) if is_close else None)
        )

    def renamed_by(self, row: int) -> Iterator[tuple[int, Evidence]]:
        """The older statements that use an identifier which this one renames."""
        shortlist, new = self._shortlist, self._shortlist.reading(row)
        for was, now in renames(new):
            uses = shortlist.index.rows_with(now.stem)
            # An arrow can also be an example or a mapping, but a real new name comes up again.
            if len(uses) < 2 and not new.announces_change:
                continue
            # Whoever wrote the old name once the new one was known, meant it.
            introduced = shortlist.place(int(uses.min(initial=row)))
            for old in shortlist.index.rows_with(was.stem)[:_MOST_USES].tolist():
                place = shortlist.place(old)
                if place < introduced and not self._timeline.in_one_sitting(place, introduced):
                    found = evidence.rename(Alignment(shortlist.reading(old), new), was, now)
                    yield from [(old, found)] if found else []
