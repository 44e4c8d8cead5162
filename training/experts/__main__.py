"""Rebuilds webapp/experts/trained from the seeds: `python -m training.experts`. It needs both encoders."""

import json
from collections import Counter

import numpy as np
from scipy import optimize, sparse, special

from training.experts import FOLDER, Labelled, labelled, read
from webapp.domain import EXPERTS
from webapp.experts import classify, router
from webapp.experts.cues import cues
from webapp.experts.encoder import MODELS, Encoder
from webapp.models.folder import ModelFolder

PENALTY = 0.05
VECTOR_SCALE = 1.3
STATEMENT_WEIGHT = 0.5
SEED_WEIGHT_IN_TABLE = 5
TABLE_PENALTY = 1.0
WORDS = [
    Labelled(word, expert, "")
    for expert, words in read(FOLDER / "words.toml").items()
    for word in words.split()
]


def fit(features, targets, weights, penalty):
    """Softmax regression with an L2 penalty. Returns the weights and the bias."""

    def loss(flat):
        table = flat.reshape(-1, len(EXPERTS))
        log_probabilities = special.log_softmax(features @ table[1:] + table[0], axis=1)
        errors = (np.exp(log_probabilities) - targets) * weights[:, None]
        gradient = np.vstack([errors.sum(axis=0), features.T @ errors + penalty * table[1:]])
        return penalty / 2 * (table[1:] ** 2).sum() - weights @ (targets * log_probabilities).sum(
            axis=1
        ), gradient.ravel()

    start = np.zeros((features.shape[1] + 1) * len(EXPERTS))
    table = optimize.minimize(loss, start, jac=True, method="L-BFGS-B").x.reshape(-1, len(EXPERTS))
    return table[1:], table[0]


def presence_matrix(bags, vocabulary):
    column = {item: place for place, item in enumerate(vocabulary)}
    cells = [(row, column[item]) for row, bag in enumerate(bags) for item in bag if item in column]
    return sparse.csr_array((np.ones(len(cells)), np.array(cells).T), (len(bags), len(vocabulary)))


def word_feature_matrix(texts, keys):
    bags = [router.word_features(text) for text in texts]
    return presence_matrix(bags, keys) * np.array([max(len(bag), 1) ** -0.5 for bag in bags])[:, None]


def one_hot(seeds):
    return np.eye(len(EXPERTS))[[EXPERTS.index(seed.expert) for seed in seeds]]


def fit_router(queries, statements, encoder, statement_weight=STATEMENT_WEIGHT):
    seeds = [seed for seed in queries + statements if not encoder or encoder.can_read(seed.text)]
    texts = [seed.text for seed in seeds]
    is_query = np.array([seed in queries for seed in seeds])
    vectors = encoder.encode(texts) if encoder else np.zeros((len(texts), 0))
    centre = vectors[is_query].mean(axis=0)
    texts += [word.text for word in WORDS]
    keys = np.unique(np.concatenate([router.word_features(text) for text in texts]))
    vector_features = np.pad((vectors - centre) * VECTOR_SCALE, [(0, len(WORDS)), (0, 0)])
    weights, bias = fit(
        sparse.hstack([word_feature_matrix(texts, keys), vector_features]).tocsr(),
        one_hot(seeds + WORDS),
        np.append(np.where(is_query, 1, statement_weight), np.ones(len(WORDS))),
        PENALTY,
    )
    dense = {
        "bias": bias,
        "meaning": weights[len(keys) :] * VECTOR_SCALE,
        "centre": centre,
    }
    return {"keys": keys, "rows": weights[: len(keys)].astype(np.float16)} | {
        name: array.astype(np.float32) for name, array in dense.items()
    }


def fit_table(queries, statements, encoder):
    """Distils a router into the word table. The router labels the training stores, for their vocabulary."""
    teacher = fit_router(queries, statements, encoder, statement_weight=2)
    paths = sorted((FOLDER.parent / "stores").glob("*.jsonl"))
    notes = sorted({json.loads(line)["text"] for p in paths for line in p.read_text("utf-8").splitlines()})
    logits = word_feature_matrix(notes, teacher["keys"]) @ teacher["rows"].astype(float) + teacher["bias"]
    logits += (encoder.encode(notes) - teacher["centre"]) @ teacher["meaning"]
    seeds = statements + WORDS + queries
    bags = [set(cues(text)) for text in [*(seed.text for seed in seeds), *notes]]
    seen = Counter(cue for bag in bags for cue in bag)
    vocabulary = sorted(set().union(*bags[: len(seeds)], (cue for cue in seen if seen[cue] >= 3)))
    weights, bias = fit(
        presence_matrix(bags, vocabulary),
        np.vstack([one_hot(seeds), special.softmax(2 * logits, axis=1)]),
        np.repeat([SEED_WEIGHT_IN_TABLE, 2, 1], [len(statements) + len(WORDS), len(queries), len(notes)]),
        TABLE_PENALTY,
    )
    bias[EXPERTS.index("knowledge")] = bias.max() + 0.05  # The answer for a text with no known cue.

    def quantised(row):
        return np.rint((row - row.min()) * 20).astype(int).tolist()

    kept = {cue: quantised(row) for cue, row in zip(vocabulary, weights, strict=True) if np.ptp(row) >= 0.2}
    return {"bias": quantised(bias), "cues": kept}


def main():
    queries, statements = (labelled(read(FOLDER / f"{name}.toml")) for name in ("queries", "statements"))
    encoders = [Encoder(model, ModelFolder.at("")) for model in MODELS]
    for encoder in [None, *encoders]:
        name = encoder.model.role if encoder else router.NO_ENCODER
        np.savez_compressed(router.TRAINED / f"router-{name}.npz", **fit_router(queries, statements, encoder))
    table = fit_table(queries, statements, encoders[0])
    classify.TABLE.write_text(json.dumps(table, ensure_ascii=False, separators=(",", ":")) + "\n", "utf-8")


if __name__ == "__main__":
    main()
