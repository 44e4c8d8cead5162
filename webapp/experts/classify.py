"""Assigns an expert to each memory of a store that has no experts. It loads no model and does not learn.

`training.experts` distils the router into the table: four weights for each cue, one for each expert.
"""

import json
from collections.abc import Iterable
from pathlib import Path

from webapp.domain import EXPERTS
from webapp.experts.cues import cues

TABLE = Path(__file__).parent / "trained" / "statements.json"


def classify(texts: Iterable[str]) -> list[str]:
    """Each text's expert. The bias gives `knowledge` to a text with no known cue."""
    table, experts = json.loads(TABLE.read_bytes()), []
    for text in texts:
        rows = [table["cues"][cue] for cue in set(cues(text)) if cue in table["cues"]]
        scores = [sum(column) for column in zip(table["bias"], *rows, strict=True)]
        experts.append(EXPERTS[scores.index(max(scores))])
    return experts
