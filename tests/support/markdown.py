"""Markdown stores in the few words that a test needs."""

from tests.support.actions import purge_now, retire, store_state
from webapp.stores import stores_at


def write(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def add(workspace, path):
    workspace.settings_file.add_stores(stores_at(path))


def memories(workspace):
    return list(store_state(workspace).snapshot.memories.values())


def texts(workspace):
    return [memory.text for memory in memories(workspace)]


def holding(workspace, words):
    return next(memory for memory in memories(workspace) if words in memory.text)


def purge_holding(workspace, *words):
    ids = [holding(workspace, each).id for each in words]
    retire(workspace, *ids)
    outcome = purge_now(workspace, *ids)
    assert outcome.refused == []
    return outcome.batch


def topic(name, description, body, more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n\n{body}\n"
