"""How often expert search returns the answer to a question: `python -m bench.search [--tuning]`.

The questions share no content word with their answers. Every second person in `experts_data/search-*.toml` is
for choosing constants, which --tuning shows. The others are only measured.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from training.experts import read
from webapp.experts.engine import Engine
from webapp.models.catalog import ENGLISH
from webapp.models.folder import ModelFolder
from webapp.stores.mome.folder import MomeFolder, new_record

LANGUAGES = ("en", "ru", "zh")
UNANSWERABLE = ("nonsense", "off_topic", "unanswered")


def people(language: str, tuning: bool) -> list[dict]:
    everyone = read(Path(__file__).with_name("experts_data") / f"search-{language}.toml")["people"]
    return everyone[0::2] if tuning else everyone[1::2]


def store_of(scratch: Path, everyone: Sequence[dict], model_folder: ModelFolder) -> Engine:
    folder = MomeFolder.of(scratch)
    for person in everyone:
        for expert, fact, _ in person["facts"]:
            folder.write(expert, [*folder.read(expert), new_record(fact, person["name"])])
    return Engine(folder.path, scratch / "state", model_folder)


def measure(engine: Engine, asking: Sequence[dict]) -> Counter:
    """With the tool's defaults, and an untrained router."""
    counts = Counter()
    for person in asking:
        for _, fact, question in person["facts"]:
            found = [hit.text for hit in engine.search(question, peer=person["name"]).hits]
            counts.update(
                asked=1, returned=int(fact in found), first=int(found[:1] == [fact]), given=len(found)
            )
        for kind in UNANSWERABLE:
            for query in person[kind]:
                counts.update(
                    {f"all {kind}": 1, kind: int(not engine.search(query, peer=person["name"]).hits)}
                )
    return counts


def english_only(scratch: Path, model_folder: ModelFolder) -> ModelFolder:
    weights = model_folder.path(ENGLISH.encoder, ENGLISH.encoder.weights)
    (scratch / "models").mkdir()
    (scratch / "models" / weights.parent.name).symlink_to(weights.parent)
    return ModelFolder(scratch / "models")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true")
    tuning, model_folder = parser.parse_args().tuning, ModelFolder.at("")
    for name, languages in (("multilingual", LANGUAGES), ("English", ("en",))):
        with tempfile.TemporaryDirectory() as folder:
            scratch, asking = Path(folder), {language: people(language, tuning) for language in languages}
            everyone = [person for listed in asking.values() for person in listed]
            engine = store_of(
                scratch, everyone, english_only(scratch, model_folder) if name == "English" else model_folder
            )
            for language in languages:
                n = measure(engine, asking[language])
                nothing = ", ".join(f"{kind} {n[kind]} of {n[f'all {kind}']}" for kind in UNANSWERABLE)
                print(
                    f"{name} encoder, {language}: returned {n['returned']} of {n['asked']}, "
                    f"first {n['first']}, {n['given'] / n['asked']:.1f} facts a question\n  "
                    f"nothing for {nothing}"
                )


if __name__ == "__main__":
    main()
