"""Fits the screen, the floors and the calibration, by running the cascade on the tuning stores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from training.corpus import LabelledStore
from webapp.detect import learned
from webapp.detect.job import Cache, Job
from webapp.detect.learned.models import Models, Tuning
from webapp.detect.learned.verdict import DOUBT, outdated_logit
from webapp.detect.timeline import Timeline
from webapp.model import Memory

OUTDATED = ("superseded", "partial")
_FEATURES = 20
_SCREEN_LOSS, _EARLY_LOSS = 0.025, 0.02
"""The share of true pairs that each stage may drop."""
_HIGHEST_FLOOR = -5.2
"""Two stores hold too few true pairs to place a floor by themselves."""
OPEN = Tuning([0.0] * (_FEATURES + 1), -np.inf, -np.inf, 0.0, [1.0, 0.0, 0.0, 0.0])


@dataclass(frozen=True)
class Row:
    candidate: learned.Candidate
    label: str
    pair: tuple[str, int, int]


def memories_of(store: LabelledStore) -> list[Memory]:
    start = datetime(2026, 1, 1, tzinfo=UTC)
    return [Memory(str(place), text, start + timedelta(days=place)) for place, text in enumerate(store.texts)]


def screened(models: Models, stores: Sequence[LabelledStore], cache: Cache) -> list[Row]:
    """The candidates, less those within a chain that carry no label."""
    rows = []
    for store in stores:
        job = Job(memories_of(store), cache=cache)
        timeline = Timeline(job)
        places = range(len(timeline.memories))
        for candidate in learned.candidates(timeline, models, job, places, places, lambda *_: True):
            old, new = (int(timeline.memories[place].id) for place in candidate.places)
            if (old, new) in store.labels or not store.related(old, new):
                rows.append(
                    Row(candidate, store.labels.get((old, new), "compatible"), (store.name, old, new))
                )
    return rows


def judged(models: Models, rows: Sequence[Row], cache: Cache) -> list[np.ndarray]:
    floors = [models.tuning.early_floor - models.tuning.early_trust * row.candidate.screen for row in rows]
    outputs = models.judge([(row.candidate.old.text, row.candidate.new.text) for row in rows], floors, cache)
    return [
        output if output[0] >= floor else output[:1] for output, floor in zip(outputs, floors, strict=True)
    ]


def logistic(features: Sequence[Sequence[float]], truth: Sequence[bool], penalty: float) -> list[float]:
    """Weights, then a bias."""
    x, y = np.array(features, float), np.array(truth, float)
    mean, spread = x.mean(0), x.std(0) + 1e-6
    x = np.column_stack([(x - mean) / spread, np.ones(len(x))])

    def loss(weights: np.ndarray) -> float:
        return (np.logaddexp(0, x @ weights) - y * (x @ weights)).sum() + penalty * (weights[:-1] ** 2).sum()

    fitted = minimize(loss, np.zeros(x.shape[1]), method="BFGS").x
    weights = fitted[:-1] / spread
    return [round(float(value), 4) for value in (*weights, fitted[-1] - weights @ mean)]


def _floor(rows: Sequence[Row], values: Sequence[float], loss: float) -> float:
    best: dict[object, float] = {}
    for row, value in zip(rows, values, strict=True):
        if row.label in OUTDATED:
            best[row.pair] = max(best.get(row.pair, -np.inf), value)
    return round(float(np.quantile(list(best.values()), loss)), 4)


def fit_screen(models: Models, stores: Sequence[LabelledStore], cache: Cache) -> Tuning:
    models.tuning = OPEN
    rows = screened(models, stores, cache)
    weights = logistic(
        [row.candidate.features for row in rows], [row.label != "compatible" for row in rows], 4
    )
    logits = [np.dot(weights, (*row.candidate.features, 1)) for row in rows]
    return replace(OPEN, screen=weights, screen_floor=min(_floor(rows, logits, _SCREEN_LOSS), _HIGHEST_FLOOR))


def fit_judge(models: Models, screen: Tuning, stores: Sequence[LabelledStore], cache: Cache) -> Tuning:
    models.tuning = screen
    rows = screened(models, stores, cache)
    outputs = judged(models, rows, cache)
    screens = [row.candidate.screen for row in rows]
    logits = [outdated_logit(output[1:]) for output in outputs]
    leads: dict[object, float] = {}
    for row, logit in zip(rows, logits, strict=True):
        leads[row.candidate.new] = max(leads.get(row.candidate.new, logit), logit)
    behind = [leads[row.candidate.new] - logit for row, logit in zip(rows, logits, strict=True)]
    features = np.column_stack([logits, screens, behind])
    calibration = logistic(features, [row.label in OUTDATED for row in rows], 0.5)
    # The first layers need only let through what the rest would have reported.
    reported = expit(features @ calibration[:-1] + calibration[-1]) >= DOUBT
    guesses = np.column_stack([[output[0] for output in outputs], screens])
    by_guess, by_screen, _ = logistic(guesses, reported, 1)
    # Any more, and this stage would be a second, stricter screen.
    trust = min(round(by_screen / by_guess, 4), 1.0)
    floor = _floor(
        [rows[at] for at in np.flatnonzero(reported)], (guesses @ (1, trust))[reported], _EARLY_LOSS
    )
    return replace(screen, early_floor=min(floor, _HIGHEST_FLOOR), early_trust=trust, calibration=calibration)
