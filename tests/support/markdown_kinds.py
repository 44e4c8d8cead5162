"""The Markdown stores, as an agent edits them."""

from datetime import timedelta

from tests.support.kinds import Added
from tests.support.markdown import topic
from tests.support.stores import START
from webapp.stores.entry_ids import id_of, ids_of
from webapp.stores.markdown.document import place_of


class MarkdownFile(Added):
    key, heading, name = "markdown:shop", "Billing", "AGENTS.md"
    ids_come_from_text = True

    def create(self, home):
        self.folder = home / "shop"
        self.folder.mkdir()
        self.path = self.folder / self.name
        self.save([])

    def save(self, texts):
        self.path.write_bytes("".join([f"## {self.heading}\n", *(f"- {text}\n" for text in texts)]).encode())

    def add(self, text):
        self.save([*self.texts.values(), text])
        return list(self.texts)[-1]

    def edit(self, memory_id, text):
        self.save([text if other == memory_id else entry for other, entry in self.texts.items()])

    def delete(self, memory_id):
        self.save([entry for other, entry in self.texts.items() if other != memory_id])

    @property
    def whole(self):
        return self.path.read_bytes()

    @property
    def texts(self):
        bullets = self.whole.decode().removesuffix("\n").split("\n- ")[1:]
        return dict(
            zip(ids_of([(place_of(self.name, self.heading), b) for b in bullets]), bullets, strict=True)
        )


class OpenClaw(MarkdownFile):
    key, name = "openclaw:shop", "MEMORY.md"

    @property
    def added_path(self):
        return self.folder


class ClaudeCode(Added):
    key = "claude-code:shop"
    ids_come_from_text = True

    def create(self, home):
        self.folder, self.written = home / "shop", 0
        self.folder.mkdir()
        self.path = self.folder / "MEMORY.md"
        self.path.write_bytes(b"# Index\n")

    @property
    def added_path(self):
        return self.folder

    def write(self, name, text):
        self.written += 1
        modified = f"modified: {START + timedelta(days=self.written):%FT%TZ}\n"
        (self.folder / name).write_bytes(topic("note", "A note", text, modified).encode())

    def add(self, text):
        self.write(name := f"{self.written:04}.md", text)
        self.path.write_bytes(self.path.read_bytes() + self.index_line(name))
        return id_of(place_of(name, ""), text)

    def edit(self, memory_id, text):
        if name := self.files.get(memory_id):
            self.write(name, text)

    def delete(self, memory_id):
        if name := self.files.get(memory_id):
            self.path.write_bytes(self.path.read_bytes().replace(self.index_line(name), b""))
            (self.folder / name).unlink()

    def index_line(self, name):
        return f"- [Note]({name}) — a note\n".encode()

    def text_in(self, name):
        return (self.folder / name).read_bytes().decode().partition("---\n\n")[2].strip()

    @property
    def files(self):
        return {
            id_of(place_of(name, ""), self.text_in(name)): name
            for name in self.whole
            if name != self.path.name
        }

    @property
    def whole(self):
        return {path.name: path.read_bytes() for path in sorted(self.folder.glob("*.md"))}

    @property
    def texts(self):
        return {memory_id: self.text_in(name) for memory_id, name in self.files.items()}
