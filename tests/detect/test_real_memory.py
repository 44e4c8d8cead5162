"""The README's workflow on memory that people published, which is kept outside the project."""

import json
from pathlib import Path

import pytest

from tests.support.stores import empty_store

EVALUATION = Path(__file__).parents[3] / "shared" / "eval"


def rows(folder, name):
    return [json.loads(line) for line in (folder / name).read_bytes().splitlines()]


@pytest.mark.parametrize("detector", ["basic", "model"])
@pytest.mark.parametrize("name", ["real-code", "real-assistant"])
def test_the_bulk_workflow_loses_nothing_true_and_leaves_few_false_alarms(
    gc, workspace, data_dir, real_models, name, detector
):
    if not (EVALUATION / name).is_dir():
        pytest.skip(f"The labelled real stores are not in {EVALUATION}.")
    memories, gold = (rows(EVALUATION / name, file) for file in ("memories.jsonl", "gold.jsonl"))
    stores = {store: empty_store(data_dir, store) for store in {row["store"] for row in memories}}
    for row in memories:
        stores[row["store"]].add(f"{row['store']}/{row['id']}", row["text"], created_at=row["created_at"])
    labels = {(f"{row['store']}/{row['old']}", f"{row['store']}/{row['new']}"): row for row in gold}
    labels |= {
        pair[::-1]: row for pair, row in labels.items() if row.get("ignore") and pair[::-1] not in labels
    }
    workspace.settings_file.save({"detector": detector, "modelDir": str(real_models.root)})

    found = [(f["old"], f["new"]) for store in gc("inspect")["stores"] for f in store["findings"]]
    gc("mark", "--suggested")
    purged = gc("purge-superseded", "--yes")["purged"]

    wholly_outdated = {
        old for old, new in found if not labels.get((old, new), {"partial": True}).get("partial")
    }
    assert purged
    assert set(purged) <= wholly_outdated
    assert sum(pair not in labels for pair in found) <= len(memories) / 200
    assert sum(not labels[pair].get("ignore") for pair in found if pair in labels) >= 5
