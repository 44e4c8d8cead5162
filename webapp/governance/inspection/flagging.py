"""Runs the flag rules on a store."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from webapp import files
from webapp.decay.digests import short_digest
from webapp.detect import flags
from webapp.domain import Flag, Memory, Store, words_of
from webapp.governance.store_state import StoreState
from webapp.governance.workspace import Workspace
from webapp.state.cache import StoreCache


def find_in_store(state: StoreState, cache: StoreCache) -> flags.Flagging:
    """Skips what the last inspection cleared. Else flags would double the time after a small change."""
    name = f"cleared of flags by {short_digest(repr(files.own_code_fingerprint()))}"
    known = set((cache.get(name) or b"").decode().split())
    keys = {
        m.id: short_digest(m.text, str(m.created_at or m.first_seen))
        for m in state.snapshot.memories.values()
    }
    unknown = [m for m in state.snapshot.memories.values() if keys[m.id] not in known or m.corrected_at]
    found = _find(unknown, state.snapshot.project_dir)
    cleared = known.intersection(keys.values()).union(keys[m.id] for m in found.cleared if not m.corrected_at)
    cache.put({name: " ".join(cleared).encode()} if cleared != known else {})
    return found


def _find(memories: Sequence[Memory], project_dir: Path | None) -> flags.Flagging:
    """In a corrected memory, the words that were there before keep their first date."""
    found = flags.find([memory.as_last_written() for memory in memories], project_dir)
    earlier = flags.find([memory for memory in memories if memory.corrected_at], project_dir).flags
    by_key = {
        (flag.memory.id, flag.kind): flag for flag in (*found.flags, *filter(_is_on_old_words, earlier))
    }
    return replace(found, flags=list(by_key.values()))


def _is_on_old_words(flag: Flag) -> bool:
    return all(words_of(flag.memory.text[start:end]) <= flag.memory.older_words for start, end in flag.spans)


def renew(workspace: Workspace, store: Store, memory_id: str) -> None:
    """After a change of text, so that correcting one flag does not hide another until the next inspection."""
    snapshot = workspace.read(store)
    if memory := snapshot.memory(memory_id):
        workspace.flags.add(store.uid, _find([memory], snapshot.project_dir).flags)
