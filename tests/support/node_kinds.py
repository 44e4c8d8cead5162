"""DSH's runtime memory and the MCP memory server's graph, as those programs treat them."""

import json
from datetime import timedelta

from tests.support.kinds import Added, Outside
from tests.support.stores import START
from webapp.stores.entry_ids import ids_of


def entry(content, day=0, **more):
    at = f"{START + timedelta(days=day):%Y-%m-%dT%H:%M:%S}.000Z"
    fields = {"content": content, "created_at": at, "updated_at": at, "target": "memory"}
    return fields | {"importance": "normal"} | more


def write_runtime(data_dir, entries):
    folder = data_dir / "runtime"
    folder.mkdir(parents=True, exist_ok=True)
    for target in ("user", "memory"):
        joined = "\n§\n".join(each["content"] for each in entries if each["target"] == target)
        (folder / f"{target.upper()}.md").write_bytes((joined and f"{joined}\n").encode())
    document = json.dumps({"version": 1, "entries": entries}, indent=2, ensure_ascii=False)
    (folder / "memories.json").write_bytes(f"{document}\n".encode())
    return folder / "memories.json"


class Dsh(Outside):
    key, variable = "dsh:memory", "MNEMON_DATA_DIR"
    empty_siblings = ("dsh:user",)
    ids_come_from_text = True

    def create(self, home):
        self.folder, self.day = home / ".mnemon", 0
        self.path = write_runtime(self.folder, [])

    def as_stored(self, typed):
        return " ".join(typed.split())

    @property
    def entries(self):
        entries = json.loads(self.whole)["entries"]
        return dict(zip(ids_of([("", each["content"]) for each in entries]), entries, strict=True))

    def save(self, entries):
        self.day += 1
        write_runtime(self.folder, list(entries))

    def add(self, text):
        self.save([*self.entries.values(), entry(self.as_stored(text), self.day)])
        return list(self.entries)[-1]

    def edit(self, memory_id, text):
        change = {"content": self.as_stored(text), "updated_at": entry(text, self.day)["updated_at"]}
        self.save(each | change if other == memory_id else each for other, each in self.entries.items())

    def delete(self, memory_id):
        self.save(each for other, each in self.entries.items() if other != memory_id)

    @property
    def whole(self):
        return self.path.read_bytes()

    @property
    def texts(self):
        return {memory_id: each["content"] for memory_id, each in self.entries.items()}


def entity(name, *observations):
    return {"type": "entity", "name": name, "entityType": "topic", "observations": list(observations)}


RELATION = {"type": "relation", "from": "Billing", "to": "Brightwell", "relationType": "belongs_to"}


def write_graph(path, items):
    lines = (json.dumps(item, ensure_ascii=False, separators=(",", ":")) for item in items)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("\n".join(lines).encode())
    return path


class McpMemory(Added):
    key, heading = "mcp-memory:shop", "Billing"
    ids_come_from_text = True

    def create(self, home):
        self.folder = home / "shop"
        self.path = self.folder / "memory.jsonl"
        self.save([])

    def save(self, observations):
        write_graph(self.path, [entity("Brightwell"), entity(self.heading, *observations), RELATION])

    def add(self, text):
        self.save([*self.texts.values(), text])
        return list(self.texts)[-1]

    def edit(self, memory_id, text):
        """The server has no edit, so an agent deletes and adds."""
        if memory_id in self.texts:
            self.delete(memory_id)
            self.add(text)

    def delete(self, memory_id):
        self.save([text for other, text in self.texts.items() if other != memory_id])

    @property
    def whole(self):
        return self.path.read_bytes()

    @property
    def texts(self):
        observations = json.loads(self.whole.split(b"\n")[1])["observations"]
        ids = ids_of([(self.heading, self.with_heading(text)) for text in observations])
        return dict(zip(ids, observations, strict=True))
