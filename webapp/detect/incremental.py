"""What earlier inspections settled, so that only pairs with a new memory in them are looked at."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

from webapp.detect.job import DETECTOR_VERSION, Cache, Judgement
from webapp.detect.timeline import Judged, Place, Timeline
from webapp.domain import Verdict, digest

_KEY = len(digest())


class EarlierJudgements:
    """Each memory's entry holds the round in which it was new, and the judgements in which it is the old one.

    A round is an inspection that met new memories. Its roll names all the memories that it compared.
    """

    def __init__(self, timeline: Timeline, places: Sequence[Place], cache: Cache, judge: str) -> None:
        self._cache = cache
        version = digest(str(DETECTOR_VERSION), judge)
        self._keys = {
            place: digest(version, memory.id, memory.text, str(memory.created_at or memory.first_seen))
            for place in places
            for memory in [timeline.memories[place]]
        }
        entries = {place: entry for place, key in self._keys.items() if (entry := cache.get(key))}
        self._rounds = {place: entry.partition(b" ")[0].decode() for place, entry in entries.items()}
        self._latest = max(self._rounds.values(), default="")
        # A memory that was away for the latest round has not met that round's new ones.
        if roll := (cache.get(self._latest) or b"").decode():
            present = {roll[at : at + _KEY] for at in range(0, len(roll), _KEY)}
            entries = {place: entry for place, entry in entries.items() if self._keys[place] in present}
        self.fresh = self._keys.keys() - entries.keys()
        self._lost_successor: set[Place] = set()
        self._stale: set[Place] = set()
        self.judged: Judged = {}
        place_of = {self._keys[place]: place for place in entries}
        for old, entry in entries.items():
            if links := entry.partition(b" ")[2]:
                self._recall(old, json.loads(links), place_of)

    def _recall(self, old: Place, links: dict[str, list[Any]], place_of: dict[str, Place]) -> None:
        found = {(old, place_of[key]): _judgement(*link) for key, link in links.items() if key in place_of}
        self.judged |= found
        if len(found) < len(links):
            self._stale.add(old)
            if all(judgement.verdict is Verdict.CONFLICT for judgement in found.values()):
                self._lost_successor.add(old)

    @property
    def unsettled(self) -> set[Place]:
        """The new memories, and those whose successor has gone."""
        return self.fresh | self._lost_successor

    def is_open(self, old: Place, new: Place) -> bool:
        return old in self.fresh or new in self.fresh or old in self._lost_successor

    def settle(self, found: Judged) -> None:
        """Takes all that was found among the open pairs."""
        self.judged |= found
        values = {}
        if self.fresh:
            roll = "".join(self._keys.values())
            this_round = f"{int(self._latest[:8] or 0) + 1:08}{digest(roll)[:16]}"
            values[this_round] = roll.encode()
            self._rounds |= dict.fromkeys(self.fresh, this_round)
        changed = self.fresh | self._stale | {old for old, _ in found}
        links: dict[Place, dict[str, object]] = defaultdict(dict)
        for (old, new), judgement in self.judged.items():
            if old in changed:
                links[old][self._keys[new]] = astuple(judgement)
        for place in changed:
            listed = json.dumps(links[place]) if place in links else ""
            values[self._keys[place]] = f"{self._rounds[place]} {listed}".encode()
        self._cache.put(values)


def _judgement(verdict: str, score: float, reason: str, old: Any, new: Any, *rest: Any) -> Judgement:
    return Judgement(Verdict(verdict), score, reason, tuple(map(tuple, old)), tuple(map(tuple, new)), *rest)
