"""Runs the flag rules on a store."""

from collections.abc import Sequence
from pathlib import Path

from webapp.detect import flags
from webapp.domain import Flag, Memory, Store, words_of
from webapp.governance.workspace import Workspace


def find(memories: Sequence[Memory], project_dir: Path | None) -> flags.Flagging:
    """In a corrected memory, the words that were there before keep their first date."""
    found = flags.find([memory.as_last_written() for memory in memories], project_dir)
    earlier = flags.find([memory for memory in memories if memory.corrected_at], project_dir).flags
    by_key = {
        (flag.memory.id, flag.kind): flag for flag in (*found.flags, *filter(_is_on_old_words, earlier))
    }
    return flags.Flagging(list(by_key.values()), found.paths)


def _is_on_old_words(flag: Flag) -> bool:
    return all(words_of(flag.memory.text[start:end]) <= flag.memory.older_words for start, end in flag.spans)


def renew(workspace: Workspace, store: Store, memory_id: str) -> None:
    """After a change of text, so that correcting one flag does not hide another until the next inspection."""
    snapshot = workspace.read(store)
    if memory := snapshot.memory(memory_id):
        workspace.flags.add(store.uid, find([memory], snapshot.project_dir).flags)
