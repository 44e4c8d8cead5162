"""The reply of `mnemon_gc_inspect`."""

import json
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

from webapp.agents.quoting import NOTICE, quoted
from webapp.errors import Problem
from webapp.governance.apart import Errand, Running
from webapp.governance.standing import Standing, survey
from webapp.governance.workspace import Workspace
from webapp.model import Finding, Verdict

PATIENCE_SECONDS = 20.0
"""Clients give up on a call after 30 or 60."""
_MOST_STORES = 30
_FINDINGS_SIZE, _DOUBTFUL_SIZE = 14_000, 6_000
_NEXT = "Mark the findings that are right, and any doubtful pair whose old memory you know to be outdated."
_MORE_IS_COMING = (
    "The inspection is still running, and more is coming. These are its findings so far: call again later."
)


def inspect(workspace: Workspace) -> dict[str, Any]:
    workspace.discover()  # A mistyped store is no reason to save a failed report.
    running = Running(
        workspace, Errand(wait_seconds=PATIENCE_SECONDS, outlives_us=True), lambda progress: None
    )
    running.wait(PATIENCE_SECONDS)
    if running.death:
        raise Problem(f"{running.death} `mnemon-gc inspect` will show why.")
    report = workspace.reports.get(running.report) if running.report else None
    found = survey(workspace)
    standings = sorted(found.standings, key=lambda standing: -len(standing.open_findings))[:_MOST_STORES]
    sure = _fitting(standings, doubtful=False, size=_FINDINGS_SIZE)
    doubtful = _fitting(standings, doubtful=True, size=_DOUBTFUL_SIZE)
    stores = [
        {
            "key": standing.store.key,
            "tiers": standing.tiers,
            "marked": len(standing.marks),
            "findings": listed,
            "doubtful": unsure,
            "left_off": len(standing.open_findings) - len(listed) - len(unsure),
        }
        for standing, listed, unsure in zip(standings, sure, doubtful, strict=True)
    ]
    return {
        "notice": NOTICE,
        "complete": report is not None,
        "message": f"{_NEXT} {report.note}".strip() if report else _MORE_IS_COMING,
        "detector": report and report.detector,
        "stores": stores,
        "stores_left_off": len(found.standings) - len(standings),
        "errors": list(dict.fromkeys([*found.problems, *(report.errors if report else ())]))[:_MOST_STORES],
    }


def _fitting(standings: Iterable[Standing], doubtful: bool, size: int) -> list[list[dict[str, Any]]]:
    """Each store's best in turn, until they fill so many characters."""
    queues = [
        [finding for finding in standing.listed_findings if (finding.verdict is Verdict.CONFLICT) == doubtful]
        for standing in standings
    ]
    chosen: list[list[dict[str, Any]]] = [[] for _ in queues]
    for turn in zip_longest(*queues):
        for listed, finding in zip(chosen, turn, strict=True):
            if finding is not None:
                size -= len(json.dumps(described := _described(finding), ensure_ascii=False))
                if size < 0:
                    return chosen
                listed.append(described)
    return chosen


def _described(finding: Finding) -> dict[str, Any]:
    texts = finding.old.text, finding.new.text
    return {
        "old": finding.old.id,
        "new": finding.new.id,
        "verdict": finding.verdict,
        "score": finding.score,
        "reason": quoted(finding.reason, *texts),
        "old_text": quoted(finding.old.text, *texts),
        "new_text": quoted(finding.new.text, *texts),
        "stale": quoted(finding.stale, *texts),
        "evidence": quoted(finding.evidence, *texts),
        "loses": quoted(finding.loses, *texts),
    }
