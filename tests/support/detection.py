"""A detector's findings on texts that were stored one after another, with their positions as ids."""

import sys
from datetime import timedelta

from tests.support.stores import START
from webapp.detect import Detector, Job
from webapp.domain import Memory
from webapp.models.folder import ModelFolder

DAY, SECOND = timedelta(days=1), timedelta(seconds=1)


def finder(detector):
    def find(*texts, apart=DAY, cache=None, without=(), **job):
        memories = [Memory(str(n), t, START + n * apart) for n, t in enumerate(texts) if n not in without]
        caches = {} if cache is None else {"cache": cache, "judgements": cache}
        return detector.find(Job(memories, **caches, **job))

    return find


def find_basic(*texts, **options):
    return finder(Detector("basic", ModelFolder.at("")))(*texts, **options)


def links(findings):
    return [(int(finding.old.id), int(finding.new.id)) for finding in findings]


def verdicts(findings):
    return [finding.verdict for finding in findings]


def count_calls(function, *arguments, **options):
    """How many function calls it makes. Unlike time, this measure of work does not depend on the machine."""
    made = 0

    def note(_frame, event, _argument):
        nonlocal made
        made += event.endswith("call")

    sys.setprofile(note)
    try:
        function(*arguments, **options)
    finally:
        sys.setprofile(None)
    return made
