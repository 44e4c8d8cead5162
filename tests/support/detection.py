"""A detector's findings on texts that were stored one after another, with their positions as ids."""

from datetime import timedelta

from tests.support.stores import START
from webapp.detect import Detector, Job
from webapp.domain import Memory
from webapp.models.folder import ModelFolder

DAY, SECOND = timedelta(days=1), timedelta(seconds=1)


def finder(detector):
    def find(*texts, apart=DAY, cache=None, **job):
        memories = [Memory(str(n), text, START + n * apart) for n, text in enumerate(texts)]
        caches = {} if cache is None else {"cache": cache, "judgements": cache}
        return detector.find(Job(memories, **caches, **job))

    return find


def find_basic(*texts, **options):
    return finder(Detector("basic", ModelFolder.at("")))(*texts, **options)


def links(findings):
    return [(int(finding.old.id), int(finding.new.id)) for finding in findings]


def verdicts(findings):
    return [finding.verdict for finding in findings]
