"""Rebuilds every file in webapp/text/trained from training/ alone: python -m training [STEP...]"""

import json
import random
import shutil
import sys
import time
from collections.abc import Callable
from dataclasses import asdict
from functools import partial

import numpy as np
import torch

from training import export, people, rounds, swaps, train_encoder, train_judge, tune
from training.examples import Example
from training.workshop import CACHE, SEED, SHELF, WORK, stores, untrained
from webapp.detect.learned.models import Models
from webapp.text.catalog import ENGLISH, FAMILIES, MULTILINGUAL, TRAINED, Family


def graphs(family: Family) -> None:
    export.export_encoder(untrained(family.encoder, torch.float32)[0], WORK / f"{family.encoder.role}.onnx")
    export.export_judge(untrained(family.judge, torch.float32)[0], WORK)


def encoder(family: Family) -> None:
    chance = random.Random(SEED)
    passes = rounds.for_the_encoder(family, chance)
    network, tokenizer = untrained(family.encoder)
    train_encoder.train(network, tokenizer, passes, 1e-3, chance)
    network.save(WORK / f"{family.encoder.role}.round1.npz")
    network.save(WORK / f"{family.encoder.role}.npz")


def encoder2(family: Family) -> None:
    chance = random.Random(SEED + 2)
    network, tokenizer = untrained(family.encoder)
    network.resume(WORK / f"{family.encoder.role}.round1.npz")
    train_encoder.train(network, tokenizer, people.for_the_encoder(family, chance), 6e-4, chance)
    network.save(WORK / f"{family.encoder.role}.npz")


def judge(
    number: int, choose: Callable[[Family, random.Random], list[list[Example]]], rate: float, family: Family
) -> None:
    role, chance = family.judge.role, random.Random(SEED + number)
    if number > 1:
        shutil.copyfile(WORK / f"{role}.round{number - 1}.npz", WORK / f"{role}.npz")
    passes = choose(family, chance)
    network, tokenizer = untrained(family.judge)
    if number > 1:
        network.resume(WORK / f"{role}.npz")
    train_judge.train(network, tokenizer, passes, rate, chance)
    network.save(WORK / f"{role}.round{number}.npz")
    network.save(WORK / f"{role}.npz")


def round4(family: Family) -> None:
    if family is MULTILINGUAL:
        judge(4, rounds.everything, 7e-4, family)
    else:
        shutil.copyfile(*(WORK / f"{family.judge.role}.round{number}.npz" for number in (3, 4)))


def round5(family: Family) -> None:
    """Keeps half of the way that training went, which makes fewer false claims than all of it."""
    judge(5, people.for_the_judge, 5e-4, family)
    before, after = (WORK / f"{family.judge.role}.round{number}.npz" for number in (4, 5))
    with np.load(before) as was, np.load(after) as now:
        halfway = {name: ((was[name].astype("f4") + now[name]) / 2).astype("f2") for name in was}
    for path in (after, WORK / f"{family.judge.role}.npz"):
        np.savez(path, **halfway)


def tuning(family: Family) -> None:
    models, held_out, path = Models(family, SHELF, WORK), stores("tuning", family), WORK / "tuning.json"
    screen = tune.fit_screen(models, held_out, CACHE, tune.MISLEADING if family is ENGLISH else ())
    fitted = tune.fit_judge(models, screen, held_out, CACHE)
    others = json.loads(path.read_text()) if path.exists() else {}
    path.write_text(json.dumps(others | {family.name: asdict(fitted)}, indent=1, sort_keys=True) + "\n")


def install(family: Family) -> None:
    parts = [WORK / f"{model.role}.npz" for model in family.models]
    for path in (*parts, *WORK.glob("*.onnx"), *WORK.glob("*.json")):
        shutil.copy(path, TRAINED)


STEPS = {
    "graphs": graphs,
    "encoder": encoder,
    "round1": partial(judge, 1, rounds.plain, 8e-4),
    "round2": partial(judge, 2, rounds.hard, 6e-4),
    "round3": partial(judge, 3, rounds.last, 4e-4),
    "round4": round4,
    "round5": round5,
    "encoder2": encoder2,
    "round6": partial(judge, 6, swaps.for_the_judge, 3e-4),
    "tuning": tuning,
    "install": install,
}


def main(arguments: list[str]) -> None:
    """Arguments name steps and families. None means all."""
    families = {family.name.lower(): family for family in FAMILIES}
    if unknown := set(arguments) - {*STEPS, *families}:
        sys.exit(f"Unknown: {', '.join(unknown)}. Choose from {', '.join([*STEPS, *families])}.")
    WORK.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)  # Sums then come in one order, and the two families can train side by side.
    for family in [families[name] for name in arguments if name in families] or FAMILIES:
        SHELF.fetch(family, lambda *_: None)
        for name in [name for name in STEPS if name in arguments] or STEPS:
            started = time.monotonic()
            STEPS[name](family)
            print(f"{family.name} {name}: {time.monotonic() - started:.0f} s", flush=True)


main(sys.argv[1:])
