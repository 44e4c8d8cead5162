"""Every kind of store as its own tool treats it: read and changed without the product."""

import json
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.support.stores import START, Db, empty_store
from webapp import files
from webapp.domain import digest, without_heading
from webapp.settings import AddedStore, SettingsFile

CHAIN = {
    "a": "The billing API listens on port 8080.",
    "b": "The billing API listens on port 9443.",
    "c": "The billing API listens on port 7000.",
    "x": "Invoices are numbered by year.",
}


class Outside:
    """Memories go by short names here, since each kind makes its own ids.

    A kind has a `key`, a `folder`, the `path` of a file in it, and `create`, `add`, `edit` and `delete`.
    Its `texts` are by id, and have no heading. Its `whole` is equal only if the store is unchanged.
    """

    heading = ""
    """What the product puts in front of each text."""
    ids_come_from_text = False
    is_text = True
    """Its files are UTF-8."""
    is_added = False
    empty_siblings = ()
    """The keys of other stores that come with it."""

    def __init__(self, home):
        self.ids = {}
        self.create(home)

    def __getitem__(self, name):
        return self.ids[name]

    def fill(self, texts):
        for name, text in texts.items():
            self.ids[name] = self.add(text)
        return self

    @property
    def live(self):
        return {name for name, memory_id in self.ids.items() if memory_id in self.texts}

    def move(self, folder, environment, how=Path.rename):
        """Moves or copies the whole folder, and points the product at the new place."""
        old, self.folder = self.folder, folder
        how(old, folder)
        self.path = folder / self.path.relative_to(old)
        self.paths = [folder / path.relative_to(old) for path in getattr(self, "paths", [])] or [self.path]
        self.point_at(environment)
        return old

    def point_at(self, environment):
        environment.setenv(self.variable, str(self.folder))

    def as_stored(self, typed):
        return typed

    def with_heading(self, body):
        return f"{self.heading}: {body}" if self.heading else body

    def body(self, text):
        return without_heading(self.heading, text)

    def recall(self, memory_id):
        """Most kinds keep no count that we look at."""


class Added(Outside):
    """A kind that is read only once it is in the settings."""

    is_added = True

    def __init__(self, home):
        super().__init__(home)
        self.point_at(None)

    @property
    def added_path(self):
        return self.path

    def point_at(self, environment):
        added = AddedStore(*self.key.split(":"), self.added_path)
        SettingsFile(files.settings_path()).add_stores([added])


class Mnemon(Outside):
    key, variable = "mnemon:default", "MNEMON_DATA_DIR"
    is_text = False

    def create(self, home):
        self.folder = home / ".mnemon"
        self.path = empty_store(self.folder).path

    @property
    def db(self):
        return Db(self.path)

    def add(self, text):
        memory_id = str(uuid.uuid4())
        self.db.add(memory_id, text)
        for other in list(self.texts)[-3:-1]:
            self.db.link(memory_id, other)
        return memory_id

    def edit(self, memory_id, text):
        self.db.edit(memory_id, text)

    def delete(self, memory_id):
        self.db.forget(memory_id)

    def recall(self, memory_id):
        self.db.sql("UPDATE insights SET access_count = access_count + 1 WHERE id = ?", memory_id)

    @property
    def texts(self):
        assert self.db.sql("PRAGMA quick_check") == [("ok",)]
        return dict(self.db.sql("SELECT id, content FROM insights WHERE deleted_at IS NULL ORDER BY rowid"))

    @property
    def whole(self):
        return self.db.rows, self.db.edges


class JsonRecords(Outside):
    def change(self, memory_id, change):
        for path in self.paths:
            records = self.load(path)
            self.save(path, [kept for r in records if (kept := change(r) if r["id"] == memory_id else r)])

    def edit(self, memory_id, text):
        self.change(memory_id, lambda record: record | {self.text_key: text})

    def delete(self, memory_id):
        self.change(memory_id, lambda record: None)

    def recall(self, memory_id):
        self.change(memory_id, lambda record: record | {"access_count": record["access_count"] + 1})

    @property
    def whole(self):
        return [record for path in self.paths for record in self.load(path)]

    @property
    def texts(self):
        return {record["id"]: record[self.text_key] for record in self.whole}


class ContextDecay(JsonRecords):
    key, text_key, variable = "context-decay:agent", "content", "LIBREFANG_HOME"

    def create(self, home):
        self.folder = home / ".librefang"
        self.path = self.folder / "plugins" / "context-decay" / "agent.json"
        self.path.parent.mkdir(parents=True)
        self.path.write_text('{"memories": [], "owner": "someone"}')
        self.paths, self.added = [self.path], 0

    def load(self, path):
        return json.loads(path.read_bytes())["memories"]

    def save(self, path, records):
        document = json.loads(path.read_bytes()) | {"memories": records}
        path.write_text(json.dumps(document, indent=2, ensure_ascii=False), "utf-8")

    def add(self, text):
        """Like the original, it takes the number after the highest that is present."""
        records = self.load(self.path)
        self.added += 1
        record = {
            "id": f"m_{max((int(r['id'][2:]) for r in records), default=0) + 1:03d}",
            "content": text,
            "keywords": text.lower().split(),
            "confidence": 0.8,
            "created": (START + timedelta(days=self.added)).isoformat(),
            "last_accessed": datetime.now(UTC).isoformat(),
            "access_count": 1,
            "mood": "calm",
        }
        self.save(self.path, [*records, record])
        return record["id"]


class Mome(JsonRecords):
    key, text_key, variable = "mome:default", "text", "HERMES_HOME"

    def create(self, home):
        self.folder = home / ".hermes"
        self.paths = [self.folder / "mome_store" / f"{expert}.json" for expert in ("knowledge", "projects")]
        self.path, self.added = self.paths[0], 0
        self.path.parent.mkdir(parents=True)
        for path in self.paths:
            self.save(path, [])

    def load(self, path):
        records = json.loads(path.read_bytes())
        assert all(len(record["embedding"]) == 384 and "access_count" in record for record in records)
        return records

    def save(self, path, records):
        path.write_text(json.dumps(records, ensure_ascii=False), "utf-8")

    def add(self, text):
        """Into each file in turn, so that marks cross between them."""
        path, self.added = self.paths[self.added % 2], self.added + 1
        record = {
            "id": str(uuid.uuid4()),
            "text": text,
            "embedding": [self.added / 7] * 384,
            "timestamp": (START + timedelta(days=self.added)).timestamp(),
            "access_count": 0,
            "mood": "calm",
        }
        self.save(path, [*self.load(path), record])
        return record["id"]


class Hermes(Outside):
    key, variable = "hermes:memory", "HERMES_HOME"
    ids_come_from_text = True

    def create(self, home):
        self.folder = home / ".hermes"
        self.path = self.folder / "memories" / "MEMORY.md"
        self.path.parent.mkdir(parents=True)
        self.path.touch(0o600)

    def save(self, entries):
        self.path.write_text("\n§\n".join(entries), "utf-8")

    def add(self, text):
        self.save([*self.whole, text])
        return digest(text)[:12]

    def edit(self, memory_id, text):
        self.save([text if other == memory_id else entry for other, entry in self.texts.items()])

    def delete(self, memory_id):
        self.save([entry for other, entry in self.texts.items() if other != memory_id])

    @property
    def whole(self):
        written = self.path.read_text("utf-8")
        return written.split("\n§\n") if written else []

    @property
    def texts(self):
        return {digest(entry)[:12]: entry for entry in self.whole}


KINDS = {"mnemon": Mnemon, "context-decay": ContextDecay, "mome": Mome, "hermes": Hermes}
