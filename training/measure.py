"""Measures a detector on the validation stores, which nothing is trained or tuned on.

python -m training.measure [model|basic] [--errors]
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

from training import corpus, tune
from webapp.detect import Detector, Job
from webapp.detect.learned.models import Models
from webapp.state import schemas
from webapp.state.cache import StoreCache
from webapp.text.catalog import ENGLISH, MULTILINGUAL
from webapp.text.shelf import Shelf


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.2f} ({part}/{whole})" if whole else "-"


def _group(name: str) -> str:
    language, kind = name.split("-")[:2]
    return f"{language} {kind if kind in ('dense', 'diary', 'hard') else 'plain'}"


def _count(store: corpus.LabelledStore, findings: list, show_errors: bool) -> Counter:
    """A later version from the same chain is neither right nor wrong, and excuses the miss."""
    outdated = {old for (old, _), label in store.labels.items() if label in tune.OUTDATED}
    counts = Counter(memories=len(store.texts), outdated=len(outdated))
    for finding in findings:
        old, new = int(finding.old.id), int(finding.new.id)
        label = store.labels.get((old, new), "chain" if store.related(old, new) else "compatible")
        counts[label, finding.verdict.value] += 1
        if finding.verdict == "duplicate":
            counts["duplicates"] += 1
        elif label == "chain":
            counts["outdated"] -= finding.verdict in tune.OUTDATED and old in outdated
        else:
            band = min(int(finding.score * 5), 4)
            counts["scored", band] += 1
            counts["scored right", band] += label in tune.OUTDATED
            if finding.verdict in tune.OUTDATED:
                counts["right" if label in tune.OUTDATED else "false"] += 1
                if show_errors and label not in tune.OUTDATED:
                    print(f"  {finding.score:.2f} {label}: {finding.old.text} -> {finding.new.text}")
    return counts


def main(arguments: list[str]) -> None:
    choice, shelf = "basic" if "basic" in arguments else "model", Shelf.at("")
    detector, cache = (
        Detector(choice, shelf),
        StoreCache(schemas.cache_file(Path("build/training")), "training"),
    )
    groups: dict[str, Counter] = defaultdict(Counter)
    for store in corpus.load("validation"):
        counts = _count(store, detector.find(Job(store.memories, cache=cache)), "--errors" in arguments)
        if choice == "model":
            rows = tune.screened(
                Models(ENGLISH if store.language == "en" else MULTILINGUAL, shelf), [store], cache
            )
            counts["kept"] = len({row.pair for row in rows if row.label in tune.OUTDATED})
        counts["pairs"] = sum(label in tune.OUTDATED for label in store.labels.values())
        for group in (_group(store.name), "all"):
            groups[group].update(counts)
    for name, c in sorted(groups.items()):
        print(
            f"{name:9} precision {_share(c['right'], c['right'] + c['false'])}"
            f"  recall {_share(c['right'], c['outdated'])}  screened in {_share(c['kept'], c['pairs'])}"
            f"  false per 100 memories {100 * c['false'] / c['memories']:.2f}"
        )
    c = groups["all"]
    partials = sum(
        label == "partial" for store in corpus.load("validation") for label in store.labels.values()
    )
    print("duplicate precision", _share(c["duplicate", "duplicate"], c["duplicates"]))
    print(
        "partial called superseded or duplicate",
        _share(c["partial", "superseded"] + c["partial", "duplicate"], partials),
    )
    print(
        "superseded called partial",
        _share(c["superseded", "partial"], c["superseded", "partial"] + c["superseded", "superseded"]),
    )
    for band in range(1, 5):
        print(f"scores from {band / 5:.1f} are right", _share(c["scored right", band], c["scored", band]))


if __name__ == "__main__":
    main(sys.argv[1:])
