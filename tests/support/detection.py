"""A detector's findings on texts that were stored one after another, with their positions as ids."""

from datetime import timedelta

from tests.support.stores import START
from webapp.detect import Detector, Job
from webapp.model import Memory
from webapp.text.shelf import Shelf

DAY, SECOND = timedelta(days=1), timedelta(seconds=1)


def finder(detector):
    def find(*texts, apart=DAY, **job):
        memories = [Memory(str(n), text, START + n * apart) for n, text in enumerate(texts)]
        return detector.find(Job(memories, **job))

    return find


def find_basic(*texts, **options):
    return finder(Detector("basic", Shelf.at("")))(*texts, **options)


def links(findings):
    return [(int(finding.old.id), int(finding.new.id)) for finding in findings]


def verdicts(findings):
    return [finding.verdict for finding in findings]
