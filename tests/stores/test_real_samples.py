"""Memory files that people published, read in their own form. They are kept outside the project."""

import json
import re
import shutil
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support.actions import plan, restore_batch, run_inspection
from tests.support.stores import contents
from webapp.governance.actions import purge, retire
from webapp.governance.all_stores import read_stores
from webapp.governance.store_state import StoredMemory
from webapp.stores import stores_at

SHARED = Path(__file__).parents[3] / "shared"
SAMPLES = SHARED / "samples" / "real"
# Its labels take some plain lists of rules whole and split others. We split them all.
LEAST_WITHIN = defaultdict(lambda: 0.9, {"codex-weline": 0.87})


def rows(sample, file):
    lines = (line for path in SHARED.glob(f"eval/real-*/{file}") for line in path.read_bytes().splitlines())
    return [row for row in map(json.loads, lines) if row["store"] == sample]


def letters(text):
    return re.sub(r"[\W_]+", "", re.sub(r"(?s)<!--.*?-->", "", text))


def own_letters(row):
    """A labelled text opens with its headings or its name, which are not part of the entry."""
    source = (SAMPLES / row["store"] / row["file"]).read_text("utf-8")
    headings, whole = set(map(letters, re.findall(r"(?m)^#+ (.*)", source))), letters(source)
    cuts = [
        (letters(row["text"][:at]), letters(row["text"][at:]))
        for at in (0, *(m.end() for m in re.finditer(": ", row["text"])))
    ]
    found = [(label not in headings, rest) for label, rest in cuts if rest in whole]
    return min(found, key=lambda each: each[0])[1] if found else letters(row["text"])


@pytest.fixture(params=sorted(path.name for path in SAMPLES.glob("*/")) or [None])
def sample(request, workspace, tmp_path, monkeypatch):
    if request.param is None:
        pytest.skip(f"The real samples are not in {SAMPLES}.")
    folder = shutil.copytree(SAMPLES / request.param, tmp_path / request.param, copy_function=shutil.copyfile)
    for path in (folder, *folder.rglob("*/")):
        path.chmod(0o700)
    for path in sorted(folder.rglob("dot-*"), reverse=True):
        path.rename(path.with_name(path.name.replace("dot-", ".")))
    if (folder / "memories").is_dir():
        monkeypatch.setenv("HERMES_HOME", str(folder))
    else:
        for place in [*folder.glob("*.jsonl")] or [*folder.rglob(".claude")] or [folder]:
            workspace.settings_file.add_stores(
                [replace(s, name=s.name + place.parent.name) for s in stores_at(place)]
            )
    return folder


def test_a_real_store_is_split_as_labelled_inspected_safely_and_restored_exactly(workspace, sample):
    before = contents(sample)
    run_inspection(workspace, detector="basic")
    found = read_stores(workspace)
    stored = [
        StoredMemory(state, memory) for state in found.states for memory in state.snapshot.memories.values()
    ]
    assert found.problems == []

    ours = [letters(each.memory.text) for each in stored]
    labelled = {row["id"]: own_letters(row) for row in rows(sample.name, "memories.jsonl")}
    within = [any(text in unit for unit in ours) for text in labelled.values()]
    assert sum(within) / len(within) >= LEAST_WITHIN[sample.name]

    safe = [
        (labelled[row["old"]], labelled[row["new"]])
        for row in rows(sample.name, "gold.jsonl")
        if not row.get("partial")
    ]
    for finding in (f for state in found.states for f in state.findings.values() if f.verdict.suggested):
        old, new = letters(finding.old.text), letters(finding.new.text)
        assert any((one in old and other in new) or (one in new and other in old) for one, other in safe), (
            finding
        )

    assert retire.retire(workspace, stored[::3]).refused == []
    outcome = purge.purge(workspace, plan(workspace).confirmed)
    if found.states[0].kind.why_never_written:
        assert outcome.done == []
    else:
        assert (len(outcome.done), contents(sample) == before) == (len(stored[::3]), False)
        assert restore_batch(workspace, outcome.batch).refused == []
    assert {path: data for path, data in contents(sample).items() if path in before} == before
