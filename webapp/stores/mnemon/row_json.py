"""Whole SQLite rows as JSON, unknown columns and blobs included."""

import base64
import json
from collections.abc import Mapping
from typing import Any


def dump(row: Mapping[str, Any]) -> str:
    return json.dumps(dict(row), default=lambda blob: {"base64": base64.b64encode(blob).decode()})


def load(record: str) -> dict[str, Any]:
    return {
        column: base64.b64decode(value["base64"]) if isinstance(value, dict) else value
        for column, value in json.loads(record).items()
    }
