"""Trains the adapters in webapp/models/trained from the data in training/."""

import argparse
import random
import shutil
import time

import torch

from training import datasets, export, train_encoder, train_judge
from training.config import MODEL_FOLDER, SEED, WORK
from training.network import untrained
from webapp.detect.models import JUDGE_GRAPH
from webapp.models.catalog import FAMILIES, TRAINED, Family


def graphs(family: Family, share: float) -> None:
    for model, name in ((family.encoder, family.encoder.role), (family.judge, JUDGE_GRAPH)):
        export.export(untrained(model, torch.float32)[0], WORK / f"{name}.onnx")


def encoder(family: Family, share: float) -> None:
    rng = random.Random(SEED)
    network, tokenizer = untrained(family.encoder)
    train_encoder.train(network, tokenizer, datasets.for_the_encoder(family, share, rng), 1e-3, rng)
    network.save(WORK / f"{family.encoder.role}.npz")


def judge(family: Family, share: float) -> None:
    rng = random.Random(SEED)
    epochs = datasets.for_the_judge(family, share, rng)
    network, tokenizer = untrained(family.judge)
    train_judge.train(network, tokenizer, epochs, 8e-4, rng)
    network.save(WORK / f"{family.judge.role}.npz")


def mistakes(family: Family, share: float) -> None:
    rng, adapter = random.Random(SEED), WORK / f"{family.judge.role}.npz"
    epochs = datasets.from_mistakes(family, share, rng)
    network, tokenizer = untrained(family.judge)
    network.resume(adapter)
    train_judge.train(network, tokenizer, epochs, 4e-4, rng)
    network.save(adapter)


def install(family: Family, share: float) -> None:
    shutil.copytree(WORK, TRAINED, dirs_exist_ok=True)


STAGES = {stage.__name__: stage for stage in (graphs, encoder, judge, mistakes, install)}


def main() -> None:
    families = {family.name.lower(): family for family in FAMILIES}
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("stages", nargs="*", help=f"of {', '.join(STAGES)}; by default all but install")
    parser.add_argument("--family", choices=families, help="by default both")
    parser.add_argument("--share", type=float, default=1, help="of the data, from 0 to 1, for a trial run")
    options = parser.parse_args()
    if unknown := set(options.stages) - set(STAGES):
        parser.error(f"no such stage: {', '.join(sorted(unknown))}")
    if not WORK.exists():
        shutil.copytree(TRAINED, WORK)  # Any stage can then run alone, on the shipped results of the others.
    for family in [families[options.family]] if options.family else FAMILIES:
        MODEL_FOLDER.fetch(family, lambda *_: None)
        for name in [name for name in STAGES if name in options.stages] or list(STAGES)[:-1]:
            started = time.monotonic()
            STAGES[name](family, options.share)
            print(f"{family.name} {name}: {time.monotonic() - started:.0f} s", flush=True)


if __name__ == "__main__":
    main()
