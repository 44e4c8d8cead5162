"""Rebuilds every file in webapp/text/trained from training/ alone: python -m training [STEP...]"""

import json
import random
import shutil
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
from tokenizers import CompiledTokenizer, Tokenizer, Truncation

from training import corpus, export, train_encoder, train_judge, tune, variants
from training.network import Encoder, Judge, Network
from training.train_judge import Example
from webapp.detect.learned.models import Models
from webapp.detect.learned.verdict import outdated_logit
from webapp.state import schemas
from webapp.state.cache import StoreCache
from webapp.text.catalog import ENGLISH, FAMILIES, TRAINED, BaseModel, Family
from webapp.text.network import MAX_TOKENS
from webapp.text.shelf import Shelf

SEED = 7
WORK = Path("build/training")
SHELF = Shelf.at("")
CACHE = StoreCache(schemas.cache_file(WORK), "training")


def stores(split: str, family: Family) -> list[corpus.LabelledStore]:
    return [store for store in corpus.load(split) if (store.language == "en") == (family is ENGLISH)]


def untrained(model: BaseModel) -> tuple[Network, CompiledTokenizer]:
    torch.manual_seed(SEED)
    tokenizer = Tokenizer.from_file(str(SHELF.verified(model, model.tokenizer)))
    tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
    kind = Encoder if model.role.startswith("encoder") else Judge
    return kind(SHELF.verified(model, model.weights)).eval(), tokenizer.compile()


@cache
@torch.no_grad()
def look_alikes(family: Family) -> list[Example]:
    encoder, tokenizer = untrained(family.encoder)
    return [
        example
        for store in stores("training", family)
        for example in train_judge.look_alikes(store, train_encoder.embed(encoder, tokenizer, store.texts))
    ]


def graphs(family: Family) -> None:
    export.export_encoder(untrained(family.encoder)[0], WORK / f"{family.encoder.role}.onnx")
    export.export_judge(untrained(family.judge)[0], WORK)


def encoder(family: Family) -> None:
    network, tokenizer = untrained(family.encoder)
    train_encoder.train(network, tokenizer, stores("training", family), 4, SEED)
    network.save(WORK / f"{family.encoder.role}.npz")
    network.save(WORK / f"{family.encoder.role}.first.npz")


def refresh(family: Family) -> None:
    """Takes the encoder on over the drills, with a few stores so that it does not forget them."""
    network, tokenizer = untrained(family.encoder)
    network.resume(WORK / f"{family.encoder.role}.first.npz")
    chance = random.Random(SEED)
    languages = ("en", "en") if family is ENGLISH else ("zh", "ru", "zh", "ru", "en")
    drills = [store for language in languages for store in corpus.drills_as_stores(language, chance)]
    train_encoder.train(network, tokenizer, drills + chance.sample(stores("training", family), 8), 1, SEED)
    network.save(WORK / f"{family.encoder.role}.npz")


def near_misses(family: Family, number: int, chance: random.Random) -> list[Example]:
    """Every labelled pair, among twice as many look-alikes."""
    labelled = train_judge.labelled(stores("training", family))
    examples = labelled + train_judge.draw(look_alikes(family), 2 * len(labelled), chance)
    if family is not ENGLISH and number == 1:
        examples += chance.sample(train_judge.labelled(stores("training", ENGLISH)), 500)
        examples += train_judge.draw(look_alikes(ENGLISH), 700, chance)
    return examples


def mistakes(family: Family, _number: int, chance: random.Random) -> list[Example]:
    """The drills and every labelled pair, among the pairs that the judge as it stands gets most wrong."""
    models, trained_on = Models(family, SHELF, WORK), stores("training", family)
    # The encoder knows these stores by heart, so the usual floor would hide far-fetched pairs.
    models.tuning = replace(tune.fit_screen(models, stores("tuning", family), CACHE), screen_floor=-7.5)
    successors = {(store.name, new) for store in trained_on for _, new in store.labels}
    rows = [row for row in tune.screened(models, trained_on, CACHE) if row.label == "compatible"]
    # Mostly real successors beside the wrong old memory, or news of a change would give the label away.
    rows = sorted(rows, key=lambda row: chance.random() - 0.3 * (row.pair[::2] in successors))[:4500]
    order = np.argsort([-outdated_logit(output[1:]) for output in tune.judged(models, rows, CACHE)])
    ranked = [Example(rows[at].candidate.old.text, rows[at].candidate.new.text, "compatible") for at in order]
    examples = variants.with_words_of_change(train_judge.labelled(trained_on), chance)
    examples += ranked[:800] + chance.sample(ranked[800:], 700)
    if family is ENGLISH:
        return examples + train_judge.drills("en")
    english = chance.sample(train_judge.drills("en"), 900)
    return examples + train_judge.drills("zh") + train_judge.drills("ru") + english


def later_drills(family: Family, _number: int, chance: random.Random) -> list[Example]:
    """The newest drills, among enough of the earlier data to keep it in mind."""
    earlier = train_judge.drills("en")
    later = train_judge.drills("en", with_later=True)
    labelled = variants.with_words_of_change(train_judge.labelled(stores("training", family)), chance)
    return [
        *sorted(set(later) - set(earlier), key=later.index),
        *chance.sample(earlier, 450),
        *chance.sample(labelled, 300),
        *train_judge.draw(look_alikes(family), 750, chance),
    ]


def round4(family: Family) -> None:
    if family is ENGLISH:
        judge(4, later_drills, replace(_LATER, rate=5e-4), family)


def judge(
    number: int, choose: Callable[..., list[Example]], recipe: train_judge.Recipe, family: Family
) -> None:
    role, chance = family.judge.role, random.Random(SEED + number)
    if number > 1:
        shutil.copyfile(WORK / f"{role}.round{number - 1}.npz", WORK / f"{role}.npz")
    examples = choose(family, number, chance)
    network, tokenizer = untrained(family.judge)
    if number > 1:
        network.resume(WORK / f"{role}.npz")
    torch.manual_seed(SEED + number)
    train_judge.train(network, tokenizer, examples, recipe, chance)
    network.save(WORK / f"{role}.round{number}.npz")
    network.save(WORK / f"{role}.npz")


def tuning(family: Family) -> None:
    models, held_out, path = Models(family, SHELF, WORK), stores("tuning", family), WORK / "tuning.json"
    fitted = tune.fit_judge(models, tune.fit_screen(models, held_out, CACHE), held_out, CACHE)
    others = json.loads(path.read_text()) if path.exists() else {}
    path.write_text(json.dumps(others | {family.name: asdict(fitted)}, indent=1) + "\n")


def install(family: Family) -> None:
    parts = [WORK / f"{model.role}.npz" for model in family.models]
    for path in (*parts, *WORK.glob("*.onnx"), *WORK.glob("*.json")):
        shutil.copy(path, TRAINED)


_FIRST = train_judge.Recipe(rate=1e-3, early_weight=0.3, conflict=0.4)
_LATER = train_judge.Recipe(rate=7e-4, early_weight=0.7, conflict=0.2)
STEPS = {
    "graphs": graphs,
    "encoder": encoder,
    "round1": partial(judge, 1, near_misses, _FIRST),
    "round2": partial(judge, 2, near_misses, replace(_FIRST, rate=7e-4)),
    "refresh": refresh,
    "round3": partial(judge, 3, mistakes, _LATER),
    "round4": round4,
    "tuning": tuning,
    "install": install,
}


def main(arguments: list[str]) -> None:
    """Arguments name steps and families. None means all."""
    families = {family.name.lower(): family for family in FAMILIES}
    if unknown := set(arguments) - {*STEPS, *families}:
        sys.exit(f"Unknown: {', '.join(unknown)}. Choose from {', '.join([*STEPS, *families])}.")
    WORK.mkdir(parents=True, exist_ok=True)
    for family in FAMILIES:
        SHELF.fetch(family, lambda *_: None)
    for family in [families[name] for name in arguments if name in families] or FAMILIES:
        for name in [name for name in STEPS if name in arguments] or STEPS:
            started = time.monotonic()
            STEPS[name](family)
            print(f"{family.name} {name}: {time.monotonic() - started:.0f} s", flush=True)


main(sys.argv[1:])
