"""The engine behind the MoME tools. It holds nothing that the files do not, so any number may run at once."""

import threading
import time
from dataclasses import dataclass
from pathlib import Path

from webapp.decay import credentials
from webapp.errors import Refused, StateError, StoreError
from webapp.experts.encoder import Encoder, EncoderChoice
from webapp.experts.extraction import extract
from webapp.experts.index import FLOORS, Index, Space
from webapp.experts.recallable import Contents, Watcher
from webapp.experts.router import Example, prior
from webapp.experts.router_file import RouterFile
from webapp.experts.routing import Recall, fire
from webapp.experts.vectors import Vectors
from webapp.model import EXPERTS, digest
from webapp.state.schemas import cache_file
from webapp.stores.mome_folder import MomeFolder, id_of, new_record
from webapp.text.network import Floats
from webapp.text.shelf import Shelf

TOP_K = 3
MAX_TOP_K = 100
MAX_FACT = 10_000
_MAX_QUERY = 10_000
_FRUITLESS_SEARCH_WEIGHT = 0.5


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
    by_expert: dict[str, int]
    """Examples learned."""
    encoder: str
    """The model's name, or empty when routing and search go by keywords alone."""
    warnings: tuple[str, ...]

    @property
    def examples(self) -> int:
        return sum(self.by_expert.values())


@dataclass(frozen=True)
class Status:
    counts: dict[str, int | None]
    """Marked memories included. None for an expert that cannot be read."""
    marked: int
    router: RouterState
    warnings: tuple[str, ...]


class Engine:
    """Thread-safe. It loads the shelf's encoder, if any, when first needed, and fetches nothing."""

    def __init__(self, folder: Path, state_dir: Path, shelf: Shelf | None, read_only: bool = False) -> None:
        """`folder` is MoME's own. An engine that is `read_only` stores nothing and learns nothing."""
        self._folder, self._read_only = MomeFolder(folder), read_only
        name = digest(str(folder.resolve()))[:16]
        self._router_file = RouterFile(state_dir / "routers" / f"{name}.npz")
        self._vectors = Vectors(cache_file(state_dir), f"experts@{name}")
        self._watcher, self._encoders = Watcher(self._folder), EncoderChoice(shelf)
        self._indexed: tuple[Contents, Encoder | None, Index] | None = None
        self._lock = threading.RLock()

    @classmethod
    def of(cls, hermes_home: Path, state_dir: Path, shelf: Shelf | None, read_only: bool = False) -> "Engine":
        return cls(MomeFolder.of(hermes_home).path, state_dir, shelf, read_only)

    def warm_up(self) -> None:
        """Does now what would make the first search slow."""
        with self._lock:
            self._index(self._watcher.current(), self._encoders.load())

    def search(self, query: str, expert: str | None = None, top_k: int = TOP_K) -> Recall:
        """`top_k` is per expert. Naming an expert teaches the router. The store is never written."""
        query = query.strip()[:_MAX_QUERY]
        if expert is not None:
            _require_expert(expert)
        with self._lock:
            contents, encoder = self._watcher.current(), self._encoders.load()
            if expert in contents.errors:
                raise StoreError(contents.errors[expert])
            example, vector = _read(query, encoder)
            found = self._index(contents, encoder).search(query, vector, min(top_k, MAX_TOP_K))
            if expert is not None:
                hits = tuple(found.get(expert, ()))
                weight = 1 if hits else _FRUITLESS_SEARCH_WEIGHT
                # Waiting for the disk would take as long as the search.
                trouble = self._learn(example, expert, weight, durably=False) if query else ()
                return Recall({}, (expert,), hits, trouble)
            probabilities = self._router_file.load()[0].probabilities(example)
        fired = tuple(fire(probabilities, found)) if query else ()
        hits = tuple(hit for name in fired for hit in found[name])
        return Recall(probabilities, fired, hits, tuple(contents.errors.values()))

    def preview(self, query: str) -> Recall:
        """What a turn with this query would be given, and why. It changes neither store nor router."""
        return self.search(query)

    def context(self, query: str) -> str:
        return self.search(query).context

    def store(self, expert: str, fact: str, query: str = "") -> Stored:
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
            memory_id, is_new = self._keep(expert, fact)
            trouble = self._learn(self._example(query), expert) if query else ()
        return Stored(expert, fact, memory_id, is_new, bool(query) and not trouble, trouble)

    def learn_from_turn(self, user_text: str) -> list[Stored]:
        """Stores what the user says of themselves. Each new fact teaches the router its own clause."""
        kept, errors = [], []
        with self._lock:
            for fact in () if self._read_only else extract(user_text):
                # If a person has moved it to another expert, saying it again must not copy it back.
                homes = [expert for expert, text in self._watcher.current().recallable if text == fact.text]
                try:
                    kept.append((self.store(homes[-1] if homes else fact.expert, fact.text), fact.clause))
                except Refused:
                    continue  # Its rewording looks like a secret.
                except StoreError as error:
                    errors.append(str(error))
            # Only now, with the facts on disk, is it safe to wait for a model to load.
            for stored, clause in kept:
                if stored.is_new:
                    self._learn(self._example(clause), stored.expert)
        if errors:
            raise StoreError(" ".join(dict.fromkeys(errors)))
        return [stored for stored, _ in kept]

    def teach(self, text: str, expert: str) -> None:
        """A person has said that this text belongs to this expert. Raises StateError if not saved."""
        _require_expert(expert)
        with self._lock:
            if text.strip() and (trouble := self._learn(self._example(text), expert)):
                raise StateError(*trouble)

    def router_state(self) -> RouterState:
        """Loads no model."""
        router, problem = self._router_file.load()
        with self._lock:
            model, problems = self._encoders.best(), self._encoders.problems
        return RouterState(
            dict(zip(EXPERTS, router.examples, strict=True)),
            model.repository.partition("/")[2] if model else "",
            tuple(filter(None, [problem, *problems])),
        )

    def status(self) -> Status:
        with self._lock:
            contents, router = self._watcher.current(), self.router_state()
        return Status(
            {name: None if name in contents.errors else len(contents.records[name]) for name in EXPERTS},
            sum(contents.is_marked(record) for listed in contents.records.values() for record in listed),
            router,
            (*contents.errors.values(), *router.warnings),
        )

    def _keep(self, expert: str, fact: str) -> tuple[str, bool]:
        """The memory's id, and whether it is new. A marked copy does not count: the fact is true again."""
        self._watcher.current()  # So that there is little left to read under the lock.
        with self._folder.locked():
            records = self._folder.read(expert)
            copies = [record for record in records if record["text"].strip() == fact]
            copies = [record for record in copies if not self._watcher.current().is_marked(record)]
            kept = copies[-1] if copies else new_record(fact)
            if not (records and records[-1] is kept):
                # A repeat becomes the newest. After Tver, Omsk and Tver again, it is Omsk that is stale.
                others = [record for record in records if record is not kept]
                self._folder.write(expert, [*others, kept | {"timestamp": time.time()}])
        return id_of(kept), not copies

    def _example(self, text: str) -> Example:
        return _read(text[:_MAX_QUERY], self._encoders.load())[0]

    def _learn(
        self, example: Example, expert: str, weight: float = 1, durably: bool = True
    ) -> tuple[str, ...]:
        """Says why the lesson was lost, if it was. That must not fail the search or store that gave it."""
        try:
            if not self._read_only:
                self._router_file.update(lambda router: router.taught(example, expert, weight), durably)
        except StateError as error:
            return (str(error),)
        return ()

    def _index(self, contents: Contents, encoder: Encoder | None) -> Index:
        if self._indexed and self._indexed[0] is contents and self._indexed[1] is encoder:
            return self._indexed[2]
        space = None
        if encoder:
            vectors = self._vectors.of([text for _, text in contents.recallable], encoder)
            space = Space(vectors, prior(encoder.model.role).babble, FLOORS[encoder.model.role])
        index = Index(contents.recallable, space, self._indexed[2] if self._indexed else None)
        self._indexed = contents, encoder, index
        return index


def _require_expert(expert: str) -> None:
    if expert not in EXPERTS:
        raise Refused(f"Unknown expert: {expert}")


def _read(text: str, encoder: Encoder | None) -> tuple[Example, Floats | None]:
    if encoder and text and encoder.reads(text):
        (vector,) = encoder.encode([text])
        return Example(text, encoder.model.role, vector), vector
    return Example(text), None
