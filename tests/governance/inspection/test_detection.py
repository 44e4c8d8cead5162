import time
from types import SimpleNamespace

from tests.support.actions import store_state
from webapp.domain import Finding, Verdict
from webapp.governance.inspection import detection
from webapp.state.cache import Section, StoreCache


def test_a_slow_detectors_findings_can_be_reviewed_before_it_ends(workspace, chain):
    seen_meanwhile = []

    def find_slowly(job):
        found = [Finding(*job.memories[:2], Verdict.SUPERSEDED, 0.9, "Another port.")]
        time.sleep(1.1)
        job.on_findings(found)
        seen_meanwhile.extend(store_state(workspace).open_findings)
        return found

    detector = SimpleNamespace(find=find_slowly, missing_models={})
    numbers = StoreCache(workspace.cache_file, "store", Section.NUMBERS)
    detection.find(workspace, store_state(workspace), detector, numbers, lambda stage, fraction: None)
    assert seen_meanwhile == ["a"]
