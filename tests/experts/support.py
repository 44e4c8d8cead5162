from webapp.decay import decisions
from webapp.domain import EXPERTS
from webapp.experts.tools import call


def found(engine, query, **more):
    return [result["memory"] for result in call(engine, "mome_search", {"query": query, **more})["results"]]


def contents(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}


def mark(folder, old, new):
    """By their texts, and as the dashboard records it."""
    ids = {record["text"]: record["id"] for expert in EXPERTS for record in folder.read(expert)}
    for expert in EXPERTS:
        records = folder.read(expert)
        for record in (record for record in records if record["text"] == old):
            decisions.set_field(record, "marks", [{"new": ids[new], "texts": decisions.digest(old, new)}])
            folder.write(expert, records)


def remove(folder, expert, text):
    folder.write(expert, [record for record in folder.read(expert) if record["text"] != text])
