"""Measures a detector on the invented validation stores: python -m training.measure [basic]

This shows whether retraining broke something. It says little about real memory.
"""

import sys
from collections import Counter, defaultdict

from training import corpus
from webapp.detect import Detector, Job
from webapp.domain import Finding
from webapp.models.folder import ModelFolder

_OUTDATED = ("superseded", "partial")


def _count(store: corpus.LabelledStore, findings: list[Finding]) -> Counter:
    """A finding that skips a version of a chain counts as neither right, wrong nor missed."""
    outdated = {old for (old, _), label in store.labels.items() if label in _OUTDATED}
    counts = Counter(outdated=len(outdated))
    for finding in findings:
        old, new = int(finding.old.id), int(finding.new.id)
        label = store.labels.get((old, new), "chain" if store.related(old, new) else "compatible")
        counts["unsafe"] += finding.verdict.suggested and label not in ("superseded", "duplicate", "chain")
        if finding.verdict in _OUTDATED and label == "chain":
            counts["outdated"] -= old in outdated
        elif finding.verdict in _OUTDATED:
            counts["right" if label in _OUTDATED else "false"] += 1
    return counts


def main(arguments: list[str]) -> None:
    detector = Detector("basic" if "basic" in arguments else "model", ModelFolder.at(""))
    totals: dict[str, Counter] = defaultdict(Counter)
    for store in corpus.load("validation"):
        counts = _count(store, detector.find(Job(store.memories)))
        for group in (store.language, "all"):
            totals[group].update(counts)
    for group, counts in sorted(totals.items()):
        print(
            f"{group:4}{counts['right']} of {counts['outdated']} found, {counts['false']} false claims,",
            end=" ",
        )
        print(f"{counts['unsafe']} unsafe suggestions")


if __name__ == "__main__":
    main(sys.argv[1:])
