"""LibreFang's context-decay stores: a JSON file for each agent."""

import math
import os
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from webapp import files
from webapp.decay import archive, decisions, formula, keywords, peers, recall, records, storefile, times
from webapp.decay.credentials import mask
from webapp.decay.errors import StoreFileError
from webapp.display import clip, count, one_line
from webapp.domain import Certainty, Decay, Flag, Forgotten, Memory, Store, digest, storable
from webapp.errors import Refused, StoreError
from webapp.settings import Settings
from webapp.stores.base import Discovery, Kind, Snapshot
from webapp.stores.capacity import Capacity, length_limit
from webapp.stores.json_records import Record, RecordFormat, Records, RecordWriter
from webapp.stores.naming import short_uuid

_PART = "memories"
_LONGEST_QUOTE = 60
_WHY = {
    archive.PRUNED: f"faded below {formula.PRUNE_BELOW}",
    archive.CAP: f"over the cap of {formula.MAX_MEMORIES}",
}
_UNREAD = "Trash leaves out {} of {}: damaged, or written by a newer Mnemon GC. The file keeps them."
_FADED_BEFORE = (
    f"It is back as it was. It had faded below {formula.PRUNE_BELOW} before the purge, so the agent's "
    "next turn will drop it unless you protect it."
)
_REVIVED = (
    "It faded so far in Trash that the agent would have dropped it at once, so it is back at {:.2f}, the "
    "strength that it had when it was purged."
)
_MARK_CAVEAT = (
    "The original context-decay plugin ignores marks, and recalls a memory until it is purged. "
    "Ours obeys them: mnemon-gc install librefang"
)


def _discover(settings: Settings) -> Discovery:
    folder = Path(os.path.realpath(storefile.data_folder(settings.librefang_home)))
    try:
        paths = {storefile.agent_id_of(path): Path(path) for path in storefile.store_paths(folder)}
    except StoreFileError as error:
        return Discovery((), [str(error)], [str(folder)])
    short_names, owners = [agent[:8] for agent in paths], settings.owners
    stores = [
        Store(KIND.name, agent, f"LibreFang {_short(agent, short_names)}", path, folder, agent, owners)
        for agent, path in paths.items()
    ]
    return Discovery(stores, (), [str(folder)])


def _short(agent: str, short_names: Sequence[str]) -> str:
    return agent[:8] if len(agent) > 20 and short_names.count(agent[:8]) == 1 else agent


@contextmanager
def _naming_errors(store: Store) -> Iterator[None]:
    try:
        # `storefile` would treat a missing store as empty, and create it on the next write.
        if not os.path.lexists(store.path):
            raise StoreFileError(f"{store.path} is gone.")
        yield
    except StoreFileError as error:
        raise StoreError(f"{store.key}: {error}") from error


class _Format(RecordFormat):
    text_key = "content"

    def fingerprint(self) -> Hashable | None:
        return files.fingerprint(self.store.path, Path(archive.path_of(self.store.path)))

    def records(self) -> Records:
        with _naming_errors(self.store):
            return self.of(storefile.read(self.store.path))

    def of(self, document: storefile.Document) -> Records:
        return Records(self, {_PART: list(document.memories)})

    def to_memory(self, part: str, record: Record, text: str) -> Memory:
        peer = storable(peers.person_of(record, self.store.owner_ids))
        return Memory(
            id=record["id"],
            text=text,
            created_at=records.last_stated(record),
            last_used_at=records.last_use(record),
            is_unused=record["access_count"] == 0,
            use_certainty=_use_certainty(record),
            decay=_decay(record),
            details=(("Uses", record["access_count"]),),
            peer=peer,
            is_protected=decisions.is_protected(record, text),
        )

    def read(self) -> Snapshot:
        with _naming_errors(self.store):
            document = storefile.read(self.store.path)
            dropped = archive.dropped(document)
            unread = archive.unreadable_lines(self.store.path)
        found = self.of(document)
        is_ours = (self.store.data_dir.with_name("mnemon-gc") / "plugin.toml").is_file()
        memories = found.memories()
        # The original plugin has one cap for the store, and ours has one for each person.
        sizes = Counter(memory.peer if is_ours else "" for memory in memories.values())
        return Snapshot(
            memories=memories,
            capacity=Capacity(max(sizes.values(), default=0), formula.MAX_MEMORIES),
            flags=[flag for memory in memories.values() for flag in _unloaded(memory, is_ours)],
            marks=found.marks(),
            mark_caveat="" if is_ours else _MARK_CAVEAT,
            warning=_UNREAD.format(count(unread, "line"), archive.path_of(self.store.path)) if unread else "",
            forgotten=[
                Forgotten(d.key, d.record["id"], storable(d.record["content"]), d.at, _WHY.get(d.why, d.why))
                for d in dropped
            ],
        )


def _use_certainty(record: Record) -> Certainty | None:
    if records.is_use_recorded(record):
        return Certainty.EXACT
    return Certainty.AT_LATEST if records.decay_start(record) else None


def _decay(record: Record) -> Decay | None:
    """The original plugin restates `confidence` as of every turn, which hides the past.

    Only a use raises it, though. So if it is just what time has left of a new memory's, the past is known.
    """
    anchor, created = records.decay_start(record), records.created(record)
    if anchor is None:
        return None
    hours = (anchor - created).total_seconds() / 3600 if created else 0
    untouched = formula.decayed(formula.INITIAL_CONFIDENCE, hours)
    is_untouched = hours > 0 and math.isclose(record["confidence"], untouched, rel_tol=1e-3)
    since = created if is_untouched else None
    return Decay(record["confidence"], anchor, formula.HALF_LIFE_DAYS, is_capped=True, unchanged_since=since)


def _unloaded(memory: Memory, is_ours: bool) -> Iterator[Flag]:
    """An unprotected memory that is too weak to be recalled is merely faded, and will be dropped."""
    if is_ours and len(memory.text) > recall.MAX_RECALLED_LENGTH:
        cut = recall.MAX_RECALLED_LENGTH
        words = clip(one_line(mask(memory.text[cut:], memory.text)), _LONGEST_QUOTE)
        reason = f"The agent gets only its first {cut:,} characters, and nothing from “{words}” on."
        yield Flag(memory, "unloaded", reason, spans=((cut, len(memory.text)),))
    if memory.is_protected and (decay := memory.decay):
        days = math.log2(max(decay.peak / formula.RECALL_ABOVE, 1)) * decay.half_life_days
        words = clip(one_line(mask(memory.text)), _LONGEST_QUOTE)
        reason = f"It is protected, but too faded to be recalled until you say it again: “{words}”"
        with suppress(OverflowError):
            yield Flag(memory, "unloaded", reason, since=decay.anchor + timedelta(days=days))


class _Writer(RecordWriter):
    def __init__(self, store: Store) -> None:
        self._store, self._decay = store, _Format(store)
        super().__init__(self._decay)

    def protect(self, memory: Memory, protected: bool) -> None:
        with self._changing() as found:
            now = found.memory(memory.id)
            if now is None or now.text != memory.text:
                raise Refused("It has changed or is gone.")
            found.decide(memory.id, "protected", protected and digest(memory.text))

    def bring_back(self, key: str, now: datetime) -> tuple[str, str]:
        with _naming_errors(self._store), storefile.edit(self._store.path) as document:
            as_id = archive.bring_back(document, key, now)
        return as_id, f"The agent had dropped it, so it starts again at {formula.INITIAL_CONFIDENCE}."

    def erase_forgotten(self, texts: Collection[str]) -> None:
        with _naming_errors(self._store):
            archive.erase(self._store.path, texts)

    def _unused_id(self) -> str:
        with _naming_errors(self._store):
            return storefile.read(self._store.path).next_id()

    def _derived_from(self, text: str) -> Record:
        return {"keywords": keywords.keywords(text)}

    def _revive(self, record: Record, purged_at: datetime) -> str:
        now = datetime.now(UTC)
        if records.strength(record, now) >= formula.PRUNE_BELOW:
            return ""
        then = records.strength(record, purged_at)
        if then < formula.PRUNE_BELOW:
            return _FADED_BEFORE
        record.update(confidence=then, last_accessed=times.to_iso(now))
        return _REVIVED.format(then)

    @contextmanager
    def _editing(self) -> Iterator[Records]:
        with _naming_errors(self._store), storefile.edit(self._store.path) as document:
            found = self._decay.of(document)
            before = set(found.by_id)
            yield found
            for memory_id in before - set(found.by_id):
                document.remove(memory_id)
            for memory_id in set(found.by_id) - before:
                document.add(found.by_id[memory_id][1])
            document.memories[:] = found.parts[_PART]
            if found.changed:
                document.save()


def _starts_agent_id(typed: str, store: Store) -> bool:
    start = typed.removeprefix(f"{KIND.name}:")
    return len(start) >= 8 and store.name.startswith(start)


KIND: Kind = Kind(
    name="context-decay",
    program="LibreFang",
    discover=_discover,
    reader=_Format,
    writer=lambda store, settings: nullcontext(_Writer(store)),
    paths=lambda folder, agent: [Path(storefile.store_path(folder, agent))],
    short_name=short_uuid,
    is_alias=_starts_agent_id,
    check_text=length_limit(recall.MAX_RECALLED_LENGTH, "characters", len),
    keeps_retirements=True,
    keeps_protection=True,
    has_archive=True,
    has_decay=True,
    decay_levels=(("recall", formula.RECALL_ABOVE), ("prune", formula.PRUNE_BELOW)),
    decay_note=f"LibreFang takes {1 - formula.DAILY_FACTOR:.0%} off a memory's strength each day. It stops "
    f"recalling it below {formula.RECALL_ABOVE}, and prunes it below {formula.PRUNE_BELOW}. Its original "
    "plugin does not record when a memory was used, so some dates are “on or before”.",
    reuses_ids=True,
    mark_effect="Our plugin no longer recalls a marked memory.",
    when_full="At the cap, the plugin drops the weakest memories.",
    erase_caveat="LibreFang keeps the conversation that the text came from.",
)
