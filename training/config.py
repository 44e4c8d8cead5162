"""The constants that every stage of training shares."""

from pathlib import Path

from webapp.models.catalog import ENGLISH, MULTILINGUAL
from webapp.models.folder import ModelFolder

SEED = 7
LANGUAGES = {ENGLISH: ("en",), MULTILINGUAL: ("zh", "ru")}
WORK = Path("build/training")
MODEL_FOLDER = ModelFolder.at("")
