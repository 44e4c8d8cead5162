from datetime import UTC, datetime

import pytest

from webapp.detect import flags
from webapp.domain import Memory

TUESDAY = datetime(2026, 3, 3, 9, tzinfo=UTC)


@pytest.fixture
def flag_of():
    """The one flag of a kind on a text, which was written on Tuesday 3 March 2026 unless told otherwise."""

    def flag_of(kind, text, project_dir=None, **dates):
        memory = Memory("m", text, **(dates or {"created_at": TUESDAY}))
        found = [flag for flag in flags.find([memory], project_dir).flags if flag.kind == kind]
        assert len(found) <= 1
        return found[0] if found else None

    return flag_of


@pytest.fixture
def flagged_words(flag_of):
    def flagged_words(kind, text, project_dir=None):
        flag = flag_of(kind, text, project_dir)
        return [text[start:end] for start, end in flag.spans] if flag else []

    return flagged_words
