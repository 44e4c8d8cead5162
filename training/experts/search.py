"""Trains the adapters with which expert search finds answers: `python -m training.experts.search`.

The loss is contrastive: a question must pick its fact from the batch, and small talk and nonsense must pick
"no answer". That choice has a fixed cosine, so one minimum score works for every store.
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
from training.config import MODEL_FOLDER, SEED
from training.experts import FOLDER, read
from training.network import optimiser, untrained
from training.train_encoder import embed
from webapp.experts.encoder import Encoder, adapter_path, nonsense_path
from webapp.models.catalog import ENGLISH, MULTILINGUAL, BaseModel

LANGUAGES = ("en", "ru", "zh")
PASSES, RATE = 3, 1e-3
_PAIRS, _NOTES, _UNANSWERABLE = 48, 8, 16
_LOGIT_SCALE, _NO_ANSWER_COSINE = 20.0, 0.35
_ACROSS_LANGUAGES = 0.15
_SAME_QUESTION = 0.7
_KEYBOARD = string.punctuation + string.digits + string.ascii_lowercase + "，。！？…（）￥、"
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


def _notes(language: str, rng: random.Random) -> Iterator[Pair]:
    """Notes paired with a few of their own words or their next version, so that such queries keep working."""
    stores = [store for store in corpus.load("training") if store.language == language and store.labels]
    while True:
        store = rng.choice(stores)
        old, new = (store.texts[place][:160] for place in rng.choice(sorted(store.labels)))
        pieces = list(old) if language == "zh" else old.split()
        size = rng.randint(2, 5) * (2 if language == "zh" else 1)
        start = rng.randint(0, max(len(pieces) - size, 0))
        span = ("" if language == "zh" else " ").join(pieces[start : start + size])
        yield Pair(rng.choice([span, new]), old)


def _unanswerable(language: str, rng: random.Random) -> Iterator[str]:
    written = "".join(read(FOLDER / "unanswerable.toml")[language].values()).splitlines()
    prose = "".join(row[language].fact for row in answers())
    real = re.findall(r"\w{1,2}" if language == "zh" else r"\w{3,}", prose.lower())
    while True:
        yield from rng.sample(written, 2)
        # Letters drawn from real text make likelier junk than those of the alphabet.
        letters = rng.choice(
            [_ALPHABETS[language], prose, prose, _KEYBOARD, _ALPHABETS[language][:30] + _KEYBOARD]
        )
        letters = "".join(rng.choices(letters, k=rng.choice([1, 2, 3, 30, 30])))
        words = ("".join(rng.choices(letters, k=rng.randint(2, 8))) for _ in range(4))
        yield " ".join(list(words)[: rng.randint(1, 4)])
        # Invented words that can be pronounced, from the halves of real ones.
        halves = (rng.choice(real)[:3] + rng.choice(real)[-3:][::-1] for _ in range(rng.randint(1, 5)))
        yield " ".join(halves)


def _same_questions(rows: Sequence[dict[str, Pair]]) -> torch.Tensor:
    """Marks the rows that ask the same question. Their facts must not count as negatives for each other."""
    with torch.no_grad():
        questions = embed(*untrained(ENGLISH.encoder), [row["en"].question for row in rows])
    return (questions @ questions.T > _SAME_QUESTION).fill_diagonal_(False)


def _loss(cosines: torch.Tensor) -> torch.Tensor:
    """Row n's answer is column n. The rows past the last column must pick "no answer"."""
    choices = _LOGIT_SCALE * functional.pad(cosines, (0, 1), value=_NO_ANSWER_COSINE)
    return functional.cross_entropy(choices, torch.arange(len(cosines)).clamp(max=cosines.shape[1]))


def train(model: BaseModel, languages: Sequence[str]) -> None:
    rng, rows = random.Random(SEED), answers()
    same_questions, (encoder, tokenizer) = _same_questions(rows), untrained(model)
    notes = {language: _notes(language, rng) for language in languages}
    unanswerable = {language: _unanswerable(language, rng) for language in languages}
    plan = []
    for language in languages * PASSES:
        order = rng.sample(range(len(rows)), len(rows))
        plan += [(language, order[start : start + _PAIRS]) for start in range(0, len(order), _PAIRS)]
    step = optimiser(encoder.own, RATE, len(plan))
    for language, members in rng.sample(plan, len(plan)):
        asked_in = [rng.choice(languages) if rng.random() < _ACROSS_LANGUAGES else language for _ in members]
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
        cosines[: len(members), : len(members)] -= 9 * same_questions[members][:, members]
        step(_loss(cosines))
    encoder.save(adapter_path(model))


def save_nonsense_direction(model: BaseModel, languages: Sequence[str]) -> None:
    rng = random.Random(SEED)
    texts = [text for language in languages for text in islice(_unanswerable(language, rng), 600)]
    total = Encoder(model, MODEL_FOLDER).encode_for_search(texts).sum(axis=0)
    np.save(nonsense_path(model), total / np.linalg.norm(total))


if __name__ == "__main__":
    for base, languages in ((ENGLISH.encoder, ("en",)), (MULTILINGUAL.encoder, LANGUAGES)):
        train(base, languages)
        save_nonsense_direction(base, languages)
