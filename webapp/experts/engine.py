"""The engine behind the MoME tools. All of its state is in files, so several engines may run at once."""

import threading
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from webapp.decay import credentials, peers
from webapp.decay.peers import OWNER
from webapp.domain import EXPERTS, digest
from webapp.errors import Refused, StateError, StoreError
from webapp.experts.contents import ContentsReader
from webapp.experts.encoder import EncoderLoader
from webapp.experts.extraction import extract
from webapp.experts.indexes import Indexes
from webapp.experts.recall import Recall, fire
from webapp.experts.router import Example
from webapp.experts.router_file import RouterFile
from webapp.models.folder import ModelFolder
from webapp.state.schemas import cache_file
from webapp.stores.mome.folder import MAX_FACT, MomeFolder, Record, id_of, new_record

TOP_K = 3
MAX_TOP_K = 100
_MAX_QUERY = 10_000
_EMPTY_SEARCH_WEIGHT = 0.5


@dataclass(frozen=True)
class Stored:
    expert: str
    text: str
    id: str
    is_new: bool
    trained: bool = False
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class RouterState:
    examples: int
    """How many it has learned from."""
    encoder: str
    """The model's name, or empty when routing and search go by keywords alone."""
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Status:
    counts: dict[str, int | None]
    """Marked memories included. None for an expert that cannot be read."""
    marked: int
    router: RouterState
    warnings: tuple[str, ...]


class Engine:
    """Thread-safe. It loads an encoder from the model folder when first needed, and downloads nothing.

    A `peer` is the account of whoever is speaking. They see and change only their own memories.
    """

    def __init__(
        self,
        folder: Path,
        state_dir: Path,
        model_folder: ModelFolder | None,
        read_only: bool = False,
        owner_ids: Collection[str] = (),
    ) -> None:
        """`folder` is `mome_store`. An engine that is `read_only` stores nothing and learns nothing."""
        self._folder, self._read_only, self._owner_ids = MomeFolder(folder), read_only, owner_ids
        name = digest(str(folder.resolve()))[:16]
        self._router_file = RouterFile(state_dir / "routers" / f"{name}.npz")
        self._indexes = Indexes(cache_file(state_dir), f"experts@{name}")
        self._reader, self._encoders = ContentsReader(self._folder, owner_ids), EncoderLoader(model_folder)
        self._lock = threading.RLock()

    @staticmethod
    def folder_in(hermes_home: Path) -> Path:
        return MomeFolder.of(hermes_home).path

    def warm_up(self) -> None:
        """Loads the encoder and builds the indexes, so that the first search is fast."""
        with self._lock:
            self._indexes.of(OWNER, self._reader.current(), self._encoders.load())

    def search(self, query: str, expert: str | None = None, top_k: int = TOP_K, peer: str = OWNER) -> Recall:
        """`top_k` is per expert. Naming an expert teaches the router. The store is never written."""
        query = query.strip()[:_MAX_QUERY]
        if expert is not None:
            _require_expert(expert)
        with self._lock:
            contents, encoder = self._reader.current(), self._encoders.load()
            if expert in contents.errors:
                raise StoreError(contents.errors[expert])
            index, example = self._indexes.of(self._person(peer), contents, encoder), self._example(query)
            vector = encoder.encode_query(query) if encoder and query and encoder.can_read(query) else None
            found = index.search(query, vector, min(top_k, MAX_TOP_K))
            if expert is not None:
                hits = tuple(found.get(expert, ()))
                weight = 1 if hits else _EMPTY_SEARCH_WEIGHT
                warnings = self._train_router(example, expert, weight) if query else ()
                return Recall({}, (expert,), hits, warnings)
            probabilities = self._router_file.load()[0].probabilities(example)
        fired = tuple(fire(probabilities, found)) if query else ()
        hits = tuple(hit for name in fired for hit in found[name])
        return Recall(probabilities, fired, hits, tuple(contents.errors.values()))

    def store(self, expert: str, fact: str, query: str = "", peer: str = OWNER) -> Stored:
        """A `query` that the fact answers teaches the router."""
        _require_expert(expert)
        fact, query = fact.strip(), query.strip()
        if self._read_only:
            raise Refused("Only the primary agent may store memories.")
        if not any(character.isprintable() and not character.isspace() for character in fact):
            raise Refused("The fact is empty.")
        if len(fact) > MAX_FACT:
            raise Refused(f"A fact may have {MAX_FACT:,} characters, and this one has {len(fact):,}.")
        if credentials.find(fact):
            raise Refused(
                "The fact holds a password or key, so it was not stored. Store where that is kept instead."
            )
        with self._lock:
            memory_id, is_new = self._write_fact(expert, fact, peer)
            warnings = self._train_router(self._example(query), expert) if query else ()
        return Stored(expert, fact, memory_id, is_new, bool(query) and not warnings, warnings)

    def learn_from_turn(self, user_text: str, peer: str = OWNER) -> list[Stored]:
        """Stores what the user says of themselves. Each new fact teaches the router its own clause."""
        kept, errors = [], []
        with self._lock:
            for fact in () if self._read_only else extract(user_text):
                # If a person has moved it to another expert, saying it again must not copy it back.
                known = self._reader.current().searchable.get(self._person(peer), ())
                target = next((expert for expert, text in reversed(known) if text == fact.text), fact.expert)
                try:
                    kept.append((self.store(target, fact.text, peer=peer), fact.clause))
                except Refused:
                    continue  # Once reworded, the fact looks like a secret.
                except StoreError as error:
                    errors.append(str(error))
            # Train after all the facts are on disk. Loading the encoder is slow, and the process may end.
            for stored, clause in kept:
                if stored.is_new:
                    self._train_router(self._example(clause), stored.expert)
        if errors:
            raise StoreError(" ".join(dict.fromkeys(errors)))
        return [stored for stored, _ in kept]

    def teach(self, text: str, expert: str) -> None:
        """A person has said that this text belongs to this expert. Raises StateError if not saved."""
        _require_expert(expert)
        with self._lock:
            if text.strip() and not self._read_only:
                example = self._example(text)
                self._router_file.update(lambda router: router.trained_on(example, expert, is_undoable=True))

    def unteach(self, text: str, expert: str) -> bool:
        """Takes back a `teach`. False if the router has no record of it."""
        with self._lock:
            example = self._example(text)
            return self._router_file.update(lambda router: router.without(example, expert))

    def router_state(self) -> RouterState:
        """Loads no model."""
        router, problem = self._router_file.load()
        with self._lock:
            model, problems = self._encoders.best(), self._encoders.problems
        encoder = model.repository.partition("/")[2] if model else ""
        return RouterState(sum(router.examples), encoder, tuple(filter(None, [problem, *problems])))

    def status(self, peer: str = OWNER) -> Status:
        with self._lock:
            contents, router = self._reader.current(), self.router_state()
        theirs = {name: self._records_of(records, peer) for name, records in contents.records.items()}
        return Status(
            {name: len(theirs[name]) if name in theirs else None for name in EXPERTS},
            sum(contents.is_marked(record) for listed in theirs.values() for record in listed),
            router,
            (*contents.errors.values(), *router.warnings),
        )

    def _person(self, peer: str) -> str:
        return peers.person(peer, self._owner_ids)

    def _records_of(self, records: list[Record], peer: str) -> list[Record]:
        person = self._person(peer)
        return [record for record in records if peers.person_of(record, self._owner_ids) == person]

    def _write_fact(self, expert: str, fact: str, peer: str) -> tuple[str, bool]:
        """The memory's id, and whether it is new. A marked copy does not count: the fact is true again."""
        self._reader.current()  # Read now, so that the check for marks is quick under the lock.
        with self._folder.locked():
            records = self._folder.read(expert)
            copies = self._records_of([record for record in records if record["text"].strip() == fact], peer)
            copies = [record for record in copies if not self._reader.current().is_marked(record)]
            kept = copies[-1] if copies else new_record(fact, peer)
            if not (records and records[-1] is kept):
                # A repeat becomes the newest. After Tver, Omsk and Tver again, it is Omsk that is stale.
                others = [record for record in records if record is not kept]
                self._folder.write(expert, [*others, kept | {"timestamp": time.time()}])
        return id_of(kept), not copies

    def _example(self, text: str) -> Example:
        text, encoder = text[:_MAX_QUERY], self._encoders.load()
        if encoder and text and encoder.can_read(text):
            return Example(text, encoder.model.role, encoder.encode([text])[0])
        return Example(text)

    def _train_router(self, example: Example, expert: str, weight: float = 1) -> tuple[str, ...]:
        """Trains the router. A failure is returned as a warning, so that the search or store succeeds."""
        try:
            if not self._read_only:
                self._router_file.update(lambda router: router.trained_on(example, expert, weight))
        except StateError as error:
            return (str(error),)
        return ()


def _require_expert(expert: str) -> None:
    if expert not in EXPERTS:
        raise Refused(f"Unknown expert: {expert}")
