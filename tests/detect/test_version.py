from tests.support.detection import find_basic
from tests.support.stores import HARD_CASES, HARD_CASES_2
from training import corpus
from webapp.detect.job import DETECTOR_VERSION
from webapp.domain import digest


def test_the_version_changes_with_the_findings():
    """Otherwise users keep what the earlier detector cached. Raise the version, then renew the digest."""
    stores = [store.texts for store in corpus.load("tuning")]
    stores += [(case["old"], case["new"]) for case in HARD_CASES + HARD_CASES_2]
    found = [
        (f.old.id, f.new.id, f.verdict, f.reason, f.loses) for texts in stores for f in find_basic(*texts)
    ]
    assert (DETECTOR_VERSION, digest(*map("|".join, found))) == (4, "e226397da12326b841b40d8cc2c35497")
