"""The router, search speed and, given a set of questions, recall after supersession.

    python -m bench.experts [routing] [habits] [classifier] [speed] [--questions FOLDER --store NAME]

FOLDER has memories.jsonl ({"store", "id", "text", "created_at"}), questions.jsonl ({"store", "question",
"evidence"}) and gold.jsonl ({"store", "old", "new", "ignore"}). It uses the encoders already downloaded.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from unittest import mock

import numpy as np

from training.experts import Labelled, labelled, read
from webapp.domain import EXPERTS
from webapp.experts.classify import classify
from webapp.experts.encoder import MODELS, Encoder
from webapp.experts.engine import Engine
from webapp.experts.recall import likeliest
from webapp.experts.router import Example, Router
from webapp.experts.tools import call
from webapp.models.folder import ModelFolder
from webapp.stores.mome.folder import MomeFolder, new_record

DATA = Path(__file__).with_name("experts_data")
MODEL_FOLDER = ModelFolder.at("")
QUERIES = labelled(read(DATA / "queries.toml"))
STATEMENTS = labelled(read(DATA / "statements.toml"))


def examples(texts: Sequence[str], encoder: Encoder | None) -> list[Example]:
    if encoder is None:
        return [Example(text) for text in texts]
    return [Example(text, encoder.model.role, encoder.encode([text])[0]) for text in texts]


def first_is_right(router: Router, seen: Sequence[Example], experts: Sequence[str]) -> list[bool]:
    return [
        likeliest(router.probabilities(one))[0] == right for one, right in zip(seen, experts, strict=True)
    ]


def by_language(items: Sequence[Labelled], right: Sequence[bool]) -> str:
    languages = np.array([item.language for item in items])
    return " ".join(f"{name} {np.mean(right, where=languages == name):.2f}" for name in np.unique(languages))


def routing(_scratch: Path) -> None:
    for encoder in [*(Encoder(model, MODEL_FOLDER) for model in MODELS), None]:
        queries = [query for query in QUERIES if encoder is None or encoder.can_read(query.text)]
        seen, experts = examples([query.text for query in queries], encoder), [q.expert for q in queries]
        chosen = [likeliest(Router().probabilities(one)) for one in seen]
        first = first_is_right(Router(), seen, experts)
        among = np.mean([expert in names for expert, names in zip(experts, chosen, strict=True)])
        print(
            f"{encoder.model.role if encoder else 'no encoder'}, {len(queries)} queries: first "
            f"{np.mean(first):.3f} ({by_language(queries, first)}), among those chosen {among:.3f}, "
            f"{np.mean([len(names) for names in chosen]):.2f} experts a query"
        )


def habits(_scratch: Path) -> None:
    for encoder in (Encoder(MODELS[0], MODEL_FOLDER), None):
        usual, experts = examples([query.text for query in QUERIES], encoder), [q.expert for q in QUERIES]
        print(encoder.model.role if encoder else "no encoder")
        for name, habit in read(DATA / "habits.toml").items():
            seen, routers = examples(habit["queries"].splitlines(), encoder), [Router()]
            for one in seen[:10]:
                routers.append(routers[-1].trained_on(one, habit["expert"]))
            curve = [
                sum(first_is_right(routers[n], seen[10:], [habit["expert"]] * 10)) for n in (0, 1, 3, 5, 10)
            ]
            after = np.mean(first_is_right(routers[-1], usual, experts))
            print(f"  {name}: {curve} of 10 after 0, 1, 3, 5, 10 examples; the 200 then {after:.3f}")
        accuracies = [
            np.mean(first_is_right(Router().trained_on(one, wrong), usual, experts))
            for one, right in zip(usual, experts, strict=True)
            for wrong in EXPERTS
            if wrong != right
        ]
        mean, worst = np.mean(accuracies), min(accuracies)
        print(f"  after each of {len(accuracies)} bad examples: mean {mean:.3f}, worst {worst}")


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def classifier(_scratch: Path) -> None:
    sorted_into = classify([statement.text for statement in STATEMENTS])
    right = [expert == statement.expert for expert, statement in zip(sorted_into, STATEMENTS, strict=True)]
    texts = [f"{STATEMENTS[n % len(STATEMENTS)].text} ({n})" for n in range(100_000)]
    took, baseline = seconds(classify, texts), seconds(lambda: [json.loads(json.dumps(t)) for t in texts])
    print(f"{len(right)} statements: {np.mean(right):.3f} ({by_language(STATEMENTS, right)})")
    print(f"100,000 texts: {took:.2f} s, {took / baseline:.1f} x a JSON round trip of each")


def speed(scratch: Path) -> None:
    """Dumps and searches take turns, so that both meet the same load. No query is asked twice in a row."""
    vectors = np.random.default_rng(0).normal(size=(1000, 384)).astype(np.float32) / 384**0.5
    records = [
        new_record(f"{STATEMENTS[n % len(STATEMENTS)].text} ({n})") | {"embedding": vector.tolist()}
        for n, vector in enumerate(vectors)
    ]
    folder = MomeFolder.of(scratch)
    folder.write("knowledge", records)
    engine = Engine(folder.path, scratch / "state", MODEL_FOLDER)
    engine.warm_up()

    def dump() -> None:
        with (scratch / "baseline.json").open("w", encoding="utf-8") as file:
            json.dump(records, file, indent=2, ensure_ascii=False)

    dumps, took = [], {"routed search": [], "search naming the expert": [], "store": []}
    for turn in range(10):
        dumps.append(seconds(dump))
        for query in QUERIES[turn::10]:
            took["routed search"].append(seconds(call, engine, "mome_search", {"query": query.text}))
        for query in QUERIES[turn::10]:
            named = {"query": query.text, "expert": "knowledge"}
            took["search naming the expert"].append(seconds(call, engine, "mome_search", named))
        took["store"].append(seconds(engine.store, "knowledge", f"One more fact, number {turn}."))
    baseline = statistics.median(dumps)
    print(f"{engine.router_state().encoder or 'no encoder'}; dumping 1,000 facts: {baseline * 1000:.0f} ms")
    for name, times in took.items():
        median = statistics.median(times)
        print(f"{name}: {median * 1000:.1f} ms, {baseline / median:.0f} x faster")


def recall(scratch: Path, data: Path, store: str) -> None:
    def rows(name: str) -> list[dict]:
        lines = (data / f"{name}.jsonl").read_text("utf-8").splitlines()
        return [row for row in map(json.loads, lines) if row["store"] == store]

    texts = {row["id"]: row["text"] for row in sorted(rows("memories"), key=lambda row: row["created_at"])}
    ignored = {pair[end] for pair in rows("gold") if pair.get("ignore") for end in ("old", "new")}
    questions = rows("questions")
    counted = np.array([ignored.isdisjoint(question["evidence"]) for question in questions])
    engine = Engine(Engine.folder_in(scratch), scratch / "state", MODEL_FOLDER)
    start = time.time() - 3600 * len(texts)
    for hours, text in enumerate(texts.values()):
        # Store them an hour apart. The detector never lets facts written together replace each other.
        with mock.patch("time.time", return_value=start + 3600 * hours):
            engine.store("knowledge", text)

    def report(stage: str) -> None:
        tops = [call(engine, "mome_search", {"query": q["question"]})["results"][:1] for q in questions]
        right = np.array(
            [
                any(hit["memory"] == texts[evidence] for hit in top for evidence in question["evidence"])
                for top, question in zip(tops, questions, strict=True)
            ]
        )
        print(
            f"{stage}: {right[counted].sum()} of {counted.sum()} not ignored, {right.sum()} of {len(right)}"
        )

    report("before marking")
    env = os.environ | {"HERMES_HOME": str(scratch), "MNEMON_GC_HOME": str(scratch / "state")}
    for command in (["inspect", "--detector", "model"], ["mark", "--suggested"]):
        argv = [sys.executable, "-m", "webapp", *command, "--store", "mome:default", "--json"]
        subprocess.run(argv, env=env, check=True, stdout=subprocess.DEVNULL)
    report(f"after marking {engine.status().marked} of {len(texts)}")


def main() -> None:
    parts = {part.__name__: part for part in (routing, habits, classifier, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--questions", type=Path, metavar="FOLDER")
    parser.add_argument("--store", metavar="NAME")
    asked = parser.parse_args()
    if set(asked.parts) - set(parts) or bool(asked.questions) != bool(asked.store):
        parser.error(f"the parts are {', '.join(parts)}, and --questions goes with --store")
    if asked.questions:
        parts["recall"] = lambda scratch: recall(scratch, asked.questions, asked.store)
        asked.parts.append("recall")
    for name in asked.parts or parts:
        print(f"\n{name}")
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))


if __name__ == "__main__":
    main()
