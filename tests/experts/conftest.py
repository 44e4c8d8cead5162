import shutil
from pathlib import Path

import pytest

from webapp.stores.mome_folder import MomeFolder

SAMPLES = Path(__file__).parents[1] / "samples" / "mome"


@pytest.fixture
def folder(tmp_path):
    return MomeFolder.of(tmp_path / ".hermes")


@pytest.fixture
def sample(folder):
    """The folder as the original left it."""
    shutil.copytree(SAMPLES / "mome_store", folder.path)
    return folder
