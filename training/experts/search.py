"""Trains the adapters with which expert search finds answers: `python -m training.experts.search`.

A question must pick its fact from a batch, and small talk and nonsense must pick nobody. "Nobody" is a fixed
cosine, which is what lets one floor serve every store.
"""

import random
import re
import string
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from training import corpus
from training.experts import FOLDER, read
from training.network import optimiser
from training.train_encoder import embed
from training.workshop import MODEL_FOLDER, SEED, untrained
from webapp.experts.encoder import Encoder, adapter_of, nonsense_of
from webapp.models.catalog import ENGLISH, MULTILINGUAL, BaseModel

LANGUAGES = ("en", "ru", "zh")
PASSES, RATE = 3, 1e-3
_PAIRS, _NOTES, _UNANSWERABLE = 48, 8, 16
_SHARPNESS, _NOBODY = 20.0, 0.35
_ACROSS_LANGUAGES = 0.15
_SAME_QUESTION = 0.7
_KEYS = string.punctuation + string.digits + string.ascii_lowercase + "，。！？…（）￥、"
_ALPHABETS = {
    "en": string.ascii_lowercase,
    "ru": "абвгдежзийклмнопрстуфхцчшщъыьэюя",
    "zh": "".join(map(chr, range(0x4E00, 0x9FA6))),
}


class Pair(NamedTuple):
    question: str
    fact: str


def answers() -> list[dict[str, Pair]]:
    """Each row says the same in every language."""
    lines = (
        line for path in sorted(FOLDER.glob("answers-*.tsv")) for line in path.read_text("utf-8").splitlines()
    )
    rows = [line.split("\t") for line in lines]
    return [{name: Pair(*row[1 + 2 * at : 3 + 2 * at]) for at, name in enumerate(LANGUAGES)} for row in rows]


def _notes(language: str, chance: random.Random) -> Iterator[Pair]:
    """A note is still to be found by a few of its words, or by its next version."""
    stores = [store for store in corpus.load("training") if store.language == language and store.labels]
    while True:
        store = chance.choice(stores)
        old, new = (store.texts[place][:160] for place in chance.choice(sorted(store.labels)))
        pieces = list(old) if language == "zh" else old.split()
        size = chance.randint(2, 5) * (2 if language == "zh" else 1)
        start = chance.randint(0, max(len(pieces) - size, 0))
        span = ("" if language == "zh" else " ").join(pieces[start : start + size])
        yield Pair(chance.choice([span, new]), old)


def _unanswerable(language: str, chance: random.Random) -> Iterator[str]:
    written = "".join(read(FOLDER / "unanswerable.toml")[language].values()).splitlines()
    prose = "".join(row[language].fact for row in answers())
    real = re.findall(r"\w{1,2}" if language == "zh" else r"\w{3,}", prose.lower())
    while True:
        yield from chance.sample(written, 2)
        # Letters drawn from real text make likelier junk than those of the alphabet.
        letters = chance.choice(
            [_ALPHABETS[language], prose, prose, _KEYS, _ALPHABETS[language][:30] + _KEYS]
        )
        letters = "".join(chance.choices(letters, k=chance.choice([1, 2, 3, 30, 30])))
        words = ("".join(chance.choices(letters, k=chance.randint(2, 8))) for _ in range(4))
        yield " ".join(list(words)[: chance.randint(1, 4)])
        # Invented words that can be pronounced, from the halves of real ones.
        halves = (
            chance.choice(real)[:3] + chance.choice(real)[-3:][::-1] for _ in range(chance.randint(1, 5))
        )
        yield " ".join(halves)


def _alike(rows: Sequence[dict[str, Pair]]) -> torch.Tensor:
    """Rows that ask the same, whose facts are therefore no wrong answers to each other."""
    with torch.no_grad():
        questions = embed(*untrained(ENGLISH.encoder), [row["en"].question for row in rows])
    return (questions @ questions.T > _SAME_QUESTION).fill_diagonal_(False)


def _loss(cosines: torch.Tensor) -> torch.Tensor:
    """Row n's answer is column n. The rows past the last column must pick nobody."""
    choices = _SHARPNESS * functional.pad(cosines, (0, 1), value=_NOBODY)
    return functional.cross_entropy(choices, torch.arange(len(cosines)).clamp(max=cosines.shape[1]))


def train(model: BaseModel, languages: Sequence[str]) -> None:
    chance, rows = random.Random(SEED), answers()
    alike, (encoder, tokenizer) = _alike(rows), untrained(model)
    notes = {language: _notes(language, chance) for language in languages}
    unanswerable = {language: _unanswerable(language, chance) for language in languages}
    plan = []
    for language in languages * PASSES:
        order = chance.sample(range(len(rows)), len(rows))
        plan += [(language, order[start : start + _PAIRS]) for start in range(0, len(order), _PAIRS)]
    step = optimiser(encoder.own, RATE, len(plan))
    for language, members in chance.sample(plan, len(plan)):
        asked_in = [
            chance.choice(languages) if chance.random() < _ACROSS_LANGUAGES else language for _ in members
        ]
        pairs = [
            Pair(rows[at][other].question, rows[at][language].fact)
            for at, other in zip(members, asked_in, strict=True)
        ]
        pairs += [next(notes[language]) for _ in range(_NOTES)]
        questions = [pair.question for pair in pairs] + [
            next(unanswerable[language]) for _ in range(_UNANSWERABLE)
        ]
        vectors = embed(encoder, tokenizer, questions + [pair.fact for pair in pairs])
        cosines = vectors[: len(questions)] @ vectors[len(questions) :].T
        cosines[: len(members), : len(members)] -= 9 * alike[members][:, members]
        step(_loss(cosines))
    encoder.save(adapter_of(model))


def locate_nonsense(model: BaseModel, languages: Sequence[str]) -> None:
    chance = random.Random(SEED)
    texts = [text for language in languages for text in islice(_unanswerable(language, chance), 600)]
    total = Encoder(model, MODEL_FOLDER).encode_for_search(texts).sum(axis=0)
    np.save(nonsense_of(model), total / np.linalg.norm(total))


if __name__ == "__main__":
    for base, spoken in ((ENGLISH.encoder, ("en",)), (MULTILINGUAL.encoder, LANGUAGES)):
        train(base, spoken)
        locate_nonsense(base, spoken)
