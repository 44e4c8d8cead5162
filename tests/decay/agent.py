"""An agent as the daemon drives it: requests go through the hook protocol, on a clock that the test sets."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

from webapp.decay import archive, decisions, hooks, records, storefile

SAMPLES = Path(__file__).parents[1] / "samples" / "context-decay"


def ingest_request(message, peer=None, agent="bot"):
    return {"type": "ingest", "agent_id": agent, "message": message, "peer_id": peer}


def after_turn_request(*said, agent="bot"):
    """Each of `said` is a user's content, or a whole message."""
    messages = []
    for content in said:
        messages.append(content if isinstance(content, dict) else {"role": "user", "content": content})
        messages.append({"role": "assistant", "content": "I prefer to agree.", "pinned": False})
    return {"type": "after_turn", "agent_id": agent, "messages": messages}


class Agent:
    def __init__(self, folder, name="bot"):
        self.folder, self.name = folder, name
        self.path = Path(storefile.store_path(folder, name))
        self.now = datetime(2026, 3, 2, 9, tzinfo=UTC)
        self.histories, self.owner_ids = {}, []

    def wait(self, **time):
        self.now += timedelta(**time)

    def call(self, request):
        raw = json.dumps(request).encode()
        return hooks.answer(request["type"], raw, str(self.folder), self.now, self.owner_ids)

    def ask(self, message, peer=None):
        reply = self.call(ingest_request(message, peer, self.name))
        return [memory["content"].partition("): ")[2] for memory in reply["memories"]]

    def send(self, *said):
        return self.call(after_turn_request(*said, agent=self.name))

    def turn(self, message, peer=None):
        """Both hooks, the second with all that this peer has said."""
        recalled = self.ask(message, peer)
        self.histories.setdefault(peer, []).append(message)
        assert self.send(*self.histories[peer]) == {"type": "ok"}
        return recalled

    def memories(self):
        return storefile.read(self.path).memories

    def texts(self):
        return [record["content"] for record in self.memories()]

    def strengths(self):
        return [round(records.strength(record, self.now), 3) for record in self.memories()]

    def archived(self):
        return [(entry.record["content"], entry.why) for entry in archive.dropped(storefile.read(self.path))]

    def mark(self, old, new):
        texts = storefile.read(self.path).texts()
        self._decide(old, "marks", [{"new": new, "texts": decisions.digest(texts[old], texts[new])}])

    def protect(self, memory_id):
        self._decide(memory_id, "protected", decisions.digest(storefile.read(self.path).texts()[memory_id]))

    def purge(self, memory_id):
        with storefile.edit(self.path) as store:
            store.remove(memory_id)
            store.save()

    def _decide(self, memory_id, name, value):
        with storefile.edit(self.path) as store:
            decisions.set_field(store.find(memory_id), name, value)
            store.save()
