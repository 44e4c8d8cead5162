"""A reader's side of the two deep inspection tools."""

import random

from webapp.mcp import tools
from webapp.mcp.deep_tools import READ, REPORT

# The word rules find nothing between these, so any finding on them is a reader's.
OLD = "Deploys go out through **Jenkins**, on the `ci-2` box.\nOlga holds the signing key."
NEW = "Retired the old build server: releases and deploys ship from GitHub Actions."


def claim(**changes):
    return {
        "oldId": "old",
        "newId": "new",
        "verdict": "partial",
        "stale": "Deploys go out through Jenkins",
        "evidence": "deploys ship from GitHub Actions",
        "reason": "Deploys have moved.",
    } | changes


def report(workspace, *findings, **arguments):
    return tools.call(workspace, REPORT, {"findings": list(findings), **arguments})


def read(workspace, **arguments):
    return tools.call(workspace, READ, arguments)


def read_all(workspace, **arguments):
    pages = [read(workspace, **arguments)]
    while pages[-1]["cursor"]:
        pages.append(read(workspace, cursor=pages[-1]["cursor"]))
    return pages


def ids(*pages):
    return [memory["id"] for page in pages for memory in page["memories"]]


def add_notes(db, count, words=30):
    """Notes of invented words, with ids from n0 on, that have nothing to do with each other."""
    rng = random.Random(count)
    texts = (
        " ".join("".join(rng.choices("abdegiklmnoprstu", k=7)) for _ in range(words)) + "."
        for _ in range(count)
    )
    db.add_all(
        (f"n{at}", text, f"2026-06-01T{at // 60:02}:{at % 60:02}:00Z") for at, text in enumerate(texts)
    )
