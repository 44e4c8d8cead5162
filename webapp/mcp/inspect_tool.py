"""The reply of `mnemon_gc_inspect`."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from webapp.display import first
from webapp.domain import Finding, Verdict
from webapp.errors import Problem
from webapp.governance.all_stores import read_stores
from webapp.governance.flags import masked as masked_flags
from webapp.governance.inspection.child_process import InspectionProcess, InspectionRequest
from webapp.governance.queries import reports
from webapp.governance.store_state import StoreState
from webapp.governance.workspace import Workspace
from webapp.mcp.quoting import NOTICE, quoted

Item = dict[str, Any]
WAIT_SECONDS = 20.0
"""Clients give up on a call after 30 or 60 seconds."""
_MOST_STORES = 30
_FINDINGS_SIZE, _DOUBTFUL_SIZE, _FLAGS_SIZE = 12_000, 5_000, 4_000
_NEXT = (
    "If the person wants marks, mark the findings that are right, and any doubtful pair whose old memory you "
    "know to be outdated. Only the person can correct or retire a flagged memory, in Review. "
    "This finds only plain cases: mnemon_gc_read_store lets you look for the rest."
)
_LEFT_OFF = "left_off counts the findings that did not fit in this reply."
_MORE_IS_COMING = (
    "The inspection is still running, and more is coming. These are its findings so far: call again later."
)


def inspect(workspace: Workspace) -> dict[str, Any]:
    workspace.discover()  # A mistyped store is no reason to save a failed report.
    process = InspectionProcess(
        workspace, InspectionRequest(wait_seconds=WAIT_SECONDS, outlives_parent=True), lambda progress: None
    )
    process.wait(WAIT_SECONDS)
    if process.failure:
        raise Problem(f"{process.failure} `mnemon-gc inspect` will show why.")
    report = reports.get(workspace, process.report)
    found = read_stores(workspace)
    ranked = sorted(found.states, key=lambda state: (-len(state.open_findings), -len(state.flags)))
    states, others = ranked[:_MOST_STORES], ranked[_MOST_STORES:]
    sure = _best_that_fit([_findings(state, doubtful=False) for state in states], _FINDINGS_SIZE)
    doubtful = _best_that_fit([_findings(state, doubtful=True) for state in states], _DOUBTFUL_SIZE)
    flags = _best_that_fit([_flags(state) for state in states], _FLAGS_SIZE)
    stores = [
        {
            "key": state.store.key,
            "tiers": state.tiers,
            "marked": len(state.marks),
            "findings": listed,
            "doubtful": unsure,
            "left_off": len(state.open_findings) - len(listed) - len(unsure),
            "flags": flagged,
            "flag_counts": Counter(flag.kind for flag in state.flags),
        }
        for state, listed, unsure, flagged in zip(states, sure, doubtful, flags, strict=True)
    ]
    message = f"{_NEXT} {report.note}".strip() if report else _MORE_IS_COMING
    errors = list(dict.fromkeys([*found.problems, *(report.errors if report else ())]))
    return {
        "notice": NOTICE,
        "complete": report is not None,
        "message": f"{message} {_LEFT_OFF}" if any(store["left_off"] for store in stores) else message,
        "detector": report and report.detector,
        "stores": stores,
        "stores_left_off": len(others),
        "other_stores": {state.store.key: len(state.open_findings) + len(state.flags) for state in others},
        "errors": first(errors, _MOST_STORES, "more error"),
    }


def _findings(state: StoreState, doubtful: bool) -> Iterator[Item]:
    return (_described(f) for f in state.listed_findings if (f.verdict is Verdict.CONFLICT) == doubtful)


def _flags(state: StoreState) -> Iterator[Item]:
    for flag in masked_flags(state.listed_flags):
        yield {"id": flag.id, "kind": flag.kind, "reason": flag.reason, "text": quoted(flag.text)}


def _best_that_fit(queues: Sequence[Iterator[Item]], size: int) -> list[list[Item]]:
    """Takes each store's next item in turn, until they fill `size` characters."""
    chosen: list[list[Item]] = [[] for _ in queues]
    for turn in zip_longest(*queues):
        for listed, item in zip(chosen, turn, strict=True):
            if item is not None:
                size -= len(json.dumps(item, ensure_ascii=False))
                if size < 0:
                    return chosen
                listed.append(item)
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
        "opinion": quoted(finding.opinion, *texts),
    }
