"""The judgements of earlier inspections, so that only pairs with a new memory in them are judged."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import astuple
from typing import Any

from webapp.detect.job import DETECTOR_VERSION, Cache, Judgement
from webapp.detect.timeline import Judgements, Position
from webapp.domain import Memory, Verdict, digest

_KEY_LENGTH = len(digest())


class EarlierJudgements:
    """A round is an inspection that met new memories. The cache holds two kinds of entry:

    - Under a round's id, the keys of all the memories that the round compared.
    - Under a memory's key, the id of the round in which it was new, a space, and as JSON the judgements
      in which it is the old memory.
    """

    def __init__(self, memories: Mapping[Position, Memory], cache: Cache, models_version: str) -> None:
        self._cache = cache
        version = digest(str(DETECTOR_VERSION), models_version)
        self._keys = {at: digest(version, each.id, each.text, _order(each)) for at, each in memories.items()}
        entries = {at: entry.partition(b" ") for at, key in self._keys.items() if (entry := cache.get(key))}
        self._rounds = {at: round_id.decode() for at, (round_id, _, _) in entries.items()}
        self._latest_round = max(self._rounds.values(), default="")
        # A memory that was absent in the latest round, such as one restored since, counts as new again.
        # Otherwise it would never be compared with the memories that were new in that round.
        if keys := (cache.get(self._latest_round) or b"").decode():
            compared_keys = {keys[at : at + _KEY_LENGTH] for at in range(0, len(keys), _KEY_LENGTH)}
            entries = {at: entry for at, entry in entries.items() if self._keys[at] in compared_keys}
        self._new = self._keys.keys() - entries.keys()
        self._lost_successor: set[Position] = set()
        self._to_rewrite = set(self._new)
        self.judged: Judgements = {}
        position_of = {self._keys[position]: position for position in entries}
        for old, (_, _, links) in entries.items():
            if links:
                self._load(old, json.loads(links), position_of)
        self.pending = self._new | self._lost_successor

    def _load(self, old: Position, links: dict[str, list[Any]], position_of: dict[str, Position]) -> None:
        found = {(old, position_of[key]): _judgement(*links[key]) for key in links if key in position_of}
        self.judged |= found
        if len(found) < len(links):
            self._to_rewrite.add(old)  # Its entry quotes a memory that has left the store.
            if all(judgement.verdict is Verdict.CONFLICT for judgement in found.values()):
                self._lost_successor.add(old)

    def needs_judging(self, old: Position, new: Position) -> bool:
        return old in self.pending or new in self._new

    def save(self, found: Judgements) -> None:
        """`found` must be complete: a pair that needed judging and is not in it counts as compatible."""
        self.judged |= found
        values = {}
        if self._new:
            compared_keys = "".join(self._keys.values())
            this_round = f"{int(self._latest_round[:8] or 0) + 1:08}{digest(compared_keys)[:16]}"
            values[this_round] = compared_keys.encode()
            self._rounds |= dict.fromkeys(self._new, this_round)
        changed = self._to_rewrite | {old for old, _ in found}
        links: dict[Position, dict[str, object]] = defaultdict(dict)
        for (old, new), judgement in self.judged.items():
            if old in changed:
                links[old][self._keys[new]] = astuple(judgement)
        for position in changed:
            listed = json.dumps(links[position]) if position in links else ""
            values[self._keys[position]] = f"{self._rounds[position]} {listed}".encode()
        self._cache.put(values)


def _order(memory: Memory) -> str:
    """All that says which of a pair is the old one, since a pair is judged in that direction only."""
    return f"{memory.created_at or memory.first_seen} {memory.begun_at} {memory.position}"


def _judgement(verdict: str, score: float, reason: str, old: Any, new: Any, *rest: Any) -> Judgement:
    return Judgement(Verdict(verdict), score, reason, tuple(map(tuple, old)), tuple(map(tuple, new)), *rest)
