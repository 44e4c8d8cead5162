"""Fits the screen, the floors and the calibration, by running the cascade on the tuning stores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from training.corpus import LabelledStore
from webapp.detect.job import Cache, Job
from webapp.detect.learned.candidates import Candidate, candidates
from webapp.detect.learned.models import EXITS, Models, Tuning
from webapp.detect.learned.screen import FEATURES
from webapp.detect.learned.verdict import DOUBT, outdated_logit
from webapp.detect.timeline import Timeline

OUTDATED = ("superseded", "partial")
_SCREEN_LOSS, _EXIT_LOSS = 0.025, 0.01
"""The share of true pairs that each stage may drop."""
MISLEADING = (FEATURES - 4, FEATURES - 3)
"""History in the new text, and change in the old. The English tuning stores seldom say "used to, but now" or
change a thing twice, so they teach the screen to drop both."""
OPEN = Tuning([0.0] * (FEATURES + 1), -np.inf, [[-np.inf, 0.0]] * EXITS, [1.0, 0.0, 0.0, 0.0])


@dataclass(frozen=True)
class Row:
    candidate: Candidate
    label: str
    pair: tuple[str, int, int]


def screened(models: Models, stores: Sequence[LabelledStore], cache: Cache) -> list[Row]:
    """The candidates, less those within a chain that carry no label."""
    rows = []
    for store in stores:
        job = Job(store.memories, cache=cache)
        timeline = Timeline(job)
        places = range(len(timeline.memories))
        for candidate in candidates(timeline, models, job, places, places, lambda *_: True):
            old, new = (int(timeline.memories[place].id) for place in candidate.places)
            if (old, new) in store.labels or not store.related(old, new):
                rows.append(
                    Row(candidate, store.labels.get((old, new), "compatible"), (store.name, old, new))
                )
    return rows


def judged(models: Models, rows: Sequence[Row], cache: Cache) -> list[np.ndarray]:
    outputs = []
    for start in range(0, len(rows), 512):
        chunk = [row.candidate for row in rows[start : start + 512]]
        floors = models.tuning.floors([candidate.screen for candidate in chunk])
        outputs += models.judge([(c.old.text, c.new.text) for c in chunk], floors, cache)
    return outputs


def logistic(features: Sequence[Sequence[float]], truth: Sequence[bool], penalty: float) -> list[float]:
    """Weights, then a bias."""
    x, y = np.array(features, float), np.array(truth, float)
    mean, spread = x.mean(0), x.std(0) + 1e-6
    x = np.column_stack([(x - mean) / spread, np.ones(len(x))])
    penalties = np.append(np.full(len(mean), penalty), 0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = x @ weights
        slope = x.T @ (expit(logits) - y) + 2 * penalties * weights
        return (np.logaddexp(0, logits) - y * logits).sum() + penalties @ weights**2, slope

    fitted = minimize(loss, np.zeros(x.shape[1]), jac=True, method="BFGS").x
    weights = fitted[:-1] / spread
    return [round(float(value), 4) for value in (*weights, fitted[-1] - weights @ mean)]


def _floor(rows: Sequence[Row], values: Sequence[float], loss: float) -> float:
    best: dict[object, float] = {}
    for row, value in zip(rows, values, strict=True):
        if row.label in OUTDATED:
            best[row.pair] = max(best.get(row.pair, -np.inf), value)
    return round(float(np.quantile(list(best.values()), loss)), 4)


def fit_screen(
    models: Models, stores: Sequence[LabelledStore], cache: Cache, blind: Sequence[int] = ()
) -> Tuning:
    """The features in `blind` get no weight."""
    models.tuning = OPEN
    rows = screened(models, stores, cache)
    features = np.array([row.candidate.features for row in rows])
    features[:, list(blind)] = 0
    weights = logistic(features, [row.label != "compatible" for row in rows], 4)
    logits = [np.dot(weights, (*row.candidate.features, 1)) for row in rows]
    return replace(OPEN, screen=weights, screen_floor=_floor(rows, logits, _SCREEN_LOSS))


def fit_judge(models: Models, screen: Tuning, stores: Sequence[LabelledStore], cache: Cache) -> Tuning:
    models.tuning = screen
    rows = screened(models, stores, cache)
    outputs = np.array(judged(models, rows, cache))
    screens = np.array([row.candidate.screen for row in rows])
    logits = [outdated_logit(output[EXITS:]) for output in outputs]
    leads: dict[object, float] = {}
    for row, logit in zip(rows, logits, strict=True):
        leads[row.candidate.new] = max(leads.get(row.candidate.new, logit), logit)
    behind = [leads[row.candidate.new] - logit for row, logit in zip(rows, logits, strict=True)]
    features = np.column_stack([logits, screens, behind])
    calibration = logistic(features, [row.label in OUTDATED for row in rows], 0.5)
    # An exit need only let through what the rest would have reported.
    reported = expit(features @ calibration[:-1] + calibration[-1]) >= DOUBT
    exits = []
    for guesses in outputs[:, :EXITS].T:
        by_guess, by_screen, _ = logistic(np.column_stack([guesses, screens]), reported, 1)
        # Any more, and this stage would be a second, stricter screen.
        trust = min(round(by_screen / by_guess, 4), 1.0)
        values = (guesses + trust * screens)[reported]
        exits.append([_floor([rows[at] for at in np.flatnonzero(reported)], values, _EXIT_LOSS), trust])
    return replace(screen, exits=exits, calibration=calibration)
