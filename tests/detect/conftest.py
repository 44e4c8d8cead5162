import pytest

from tests.support.detection import find_basic, finder
from webapp.detect import Detector


@pytest.fixture(scope="session")
def find_with_models(real_models):
    return finder(Detector("model", real_models))


@pytest.fixture(params=["basic", "model"])
def find(request):
    return find_basic if request.param == "basic" else request.getfixturevalue("find_with_models")
