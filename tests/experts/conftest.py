import shutil
from pathlib import Path

import pytest

from webapp.experts.engine import Engine
from webapp.stores.mome.folder import MomeFolder

SAMPLES = Path(__file__).parents[1] / "samples" / "mome"


@pytest.fixture
def folder(tmp_path):
    return MomeFolder.of(tmp_path / ".hermes")


@pytest.fixture
def sample(folder):
    """The folder as the original left it."""
    shutil.copytree(SAMPLES / "mome_store", folder.path)
    return folder


@pytest.fixture
def start(folder, home):
    """Starts an engine on the folder, by default with no encoder."""
    return lambda model_folder=None, **options: Engine(folder.path, home, model_folder, **options)


@pytest.fixture
def engine(start):
    return start()
