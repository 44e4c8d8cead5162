"""Which memories a reader gets, on which page, and in what form."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from webapp.detect import topics
from webapp.display import clip, to_json
from webapp.domain import Memory, Verdict, digest
from webapp.governance.inspection.masking import MaskedStore
from webapp.governance.workspace import Workspace
from webapp.models.folder import ModelFolder
from webapp.state.cache import Section, StoreCache
from webapp.state.readings import Passage, ReadingPlan

_MOST_UNREAD = 2_500
"""Planning takes time in the square of this. The rest of a larger store is left for the next reading."""
_OVERLAP = 3
"""Pages by topic hold each memory this many times at most, on average."""
_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 4, 20
_WEAKEST_LINK = 0.01
_INDENTATION = 32  # What `mnemon-gc tool` adds to each memory.
_SHARE_FOR_FINDINGS = 0.06
_LONGEST_STALE = 80


@dataclass(frozen=True)
class Limits:
    """What a reader can take. Sizes are in bytes of UTF-8, which follow tokens in any script."""

    page_size: int
    pages_at_once: int = 1
    """How many pages it still has in view when it reads the last of them."""
    memories_at_once: int = 500
    seconds_to_embed: float = 12
    """How long the encoder may take. Clients give up on a call after 30 or 60 seconds."""


def size_of(value: object) -> int:
    return len(to_json(value).encode()) + _INDENTATION


def plan(workspace: Workspace, store: MaskedStore, unread: Sequence[Memory], limits: Limits) -> ReadingPlan:
    """Pages with the unread memories and their neighbours. No page has memories of two audiences."""
    unread = sorted(unread, key=lambda memory: memory.age)
    now, later = ({memory.id for memory in each} for each in (unread[:_MOST_UNREAD], unread[_MOST_UNREAD:]))
    by_audience: dict[tuple[str, str], list[Memory]] = defaultdict(list)
    for memory in sorted(store.state.snapshot.memories.values(), key=lambda memory: memory.age):
        if memory.text.strip() and memory.id not in later:
            by_audience[memory.audience].append(memory)
    pages, by_topic = [], False
    for memories in by_audience.values():
        if not now.isdisjoint(memory.id for memory in memories):
            layout = _Layout(workspace, store, memories, now, limits)
            pages += layout.pages()
            by_topic |= not layout.fits_at_once
    texts = {
        memory_id: store.state.snapshot.memories[memory_id].text for page in pages for memory_id, _ in page
    }
    digests = {memory_id: digest(text) for memory_id, text in texts.items()}
    return ReadingPlan(pages, limits.page_size, by_topic, digests, sorted(now))


class _Layout:
    """The pages for one person's memories, which come oldest first."""

    def __init__(
        self,
        workspace: Workspace,
        store: MaskedStore,
        memories: Sequence[Memory],
        unread: Collection[str],
        limits: Limits,
    ) -> None:
        self._workspace, self._store, self._limits = workspace, store, limits
        self._room = round(limits.page_size * (1 - _SHARE_FOR_FINDINGS))
        self._passages: list[Passage] = []
        self._entries: list[dict[str, Any]] = []
        for memory in memories:
            entries = _entries(store, memory, memory.id in unread, limits.page_size)
            self._passages += [(memory.id, part) for part in range(len(entries))]
            self._entries += entries
        self._unread = {at for at, (memory_id, _) in enumerate(self._passages) if memory_id in unread}
        self._sizes = {at: size_of(self._entries[at]) for at in self._unread}
        self._links: topics.Links = defaultdict(lambda: defaultdict(float))
        if len(self._unread) < len(self._passages) or not self.fits_at_once:
            self._link()

    @property
    def fits_at_once(self) -> bool:
        limits = self._limits
        return len(self._sizes) <= limits.memories_at_once and len(self._in_order()) <= limits.pages_at_once

    def pages(self) -> list[list[Passage]]:
        if self.fits_at_once:
            pages = self._in_order()
        else:
            budget = sum(size * (_OVERLAP if at in self._unread else 1) for at, size in self._sizes.items())
            pages = sorted(topics.pages(self._links, self._sizes, self._room, budget))
        return [
            [self._passages[at] for at in page]
            for page in pages
            if not self._unread.isdisjoint(page) or self.fits_at_once
        ]

    def _in_order(self) -> list[list[int]]:
        return topics.in_order(dict(sorted(self._sizes.items())), self._room)

    def _link(self) -> None:
        """Links each unread memory with its neighbours, and adds those that were read before."""
        state = self._store.state
        cache = StoreCache(self._workspace.cache_file, state.store.uid, Section.NUMBERS)
        similar = topics.Topics([entry["text"] for entry in self._entries], cache)
        if state.settings.detector != "basic":
            similar.add_meaning(ModelFolder.at(state.settings.model_dir), self._limits.seconds_to_embed)
        count = min(max(len(self._entries) // 5, _FEWEST_NEIGHBOURS), _MOST_NEIGHBOURS)
        for at in sorted(self._unread):
            neighbours = similar.neighbours(at)
            if len(neighbours) < count:  # A change can be told in other words, so add what came just before.
                before = range(at - 1, max(at - 1 - count, -1), -1)
                neighbours |= {other: _WEAKEST_LINK for other in before if other not in neighbours}
            nearest = set(islice(neighbours, count))
            for other, weight in neighbours.items():
                is_another = self._passages[other][0] != self._passages[at][0]
                if is_another and (other in self._unread or other in nearest):
                    self._links[at][other] += weight
                    self._links[other][at] += weight
        self._sizes |= {at: size_of(self._entries[at]) for at in self._links.keys() - self._unread}


def _entries(store: MaskedStore, memory: Memory, is_unread: bool, page_size: int) -> list[dict[str, Any]]:
    """A memory as the reader gets it: whole, or in parts if it would fill most of a page."""
    entry: dict[str, Any] = {"id": memory.id, "date": date_of(memory)}
    if mark := store.state.marks.get(memory.id):
        entry["supersededBy"] = mark.new
    if not is_unread:
        entry["readBefore"] = True
    text = store.mask(memory.text)
    if size_of(text) <= page_size * 0.75:
        return [entry | {"text": text}]
    parts = list(_split(text, page_size // 3))
    return [entry | {"part": f"{at} of {len(parts)}", "text": part} for at, part in enumerate(parts, 1)]


def _split(text: str, size: int) -> Iterator[str]:
    """Halves the text until the pieces fit, at a line end or a space if one is near the middle."""
    if size_of(text) <= size:
        yield text
        return
    middle = len(text) // 2
    ends = (text.rfind(end, middle * 3 // 4, middle) + 1 for end in ("\n", "。", " "))
    cut = next(filter(None, ends), middle)
    yield from _split(text[:cut], size)
    yield from _split(text[cut:], size)


def date_of(memory: Memory) -> str:
    if memory.first_seen:
        return f"first seen {memory.first_seen:%F}"
    return f"{memory.created_at:%F}" if memory.created_at else "unknown"


def contents(store: MaskedStore, plan: ReadingPlan, index: int) -> dict[str, Any]:
    """A page as the store is now. A memory that has changed since the plan waits for the next reading."""
    state, unread, memories = store.state, set(plan.unread), []
    for memory_id, part in plan.pages[index]:
        memory = state.snapshot.memory(memory_id)
        if memory and digest(memory.text) == plan.text_digests[memory_id]:
            memories += _entries(store, memory, memory_id in unread, plan.page_size)[part : part + 1]
    here = {entry["id"] for entry in memories}
    in_view = here.union(
        memory_id for page in plan.pages[: 0 if plan.by_topic else index] for memory_id, _ in page
    )
    suspected, room = [], plan.page_size * _SHARE_FOR_FINDINGS
    for f in state.open_findings.values():
        ids = {f.old.id, f.new.id}
        if (
            ids <= in_view
            and ids & here
            and not (f.reader or f.is_disputed or f.verdict is Verdict.DUPLICATE)
        ):
            entry = {
                "oldId": f.old.id,
                "newId": f.new.id,
                "stale": clip(store.mask_quote(f.stale, f.old), _LONGEST_STALE),
            }
            if (room := room - size_of(entry)) < 0:
                break
            suspected.append(entry)
    return {
        "today": f"{state.now:%F}",
        "memories": memories,
        **({"suspected": suspected} if suspected else {}),
    }
