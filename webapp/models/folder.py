"""The folder of base models: checks which files are there and intact, and fetches the others."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from webapp import files
from webapp.errors import ModelError
from webapp.models.catalog import BaseModel, Family, File

OnFetch = Callable[[str, float], None]
"""Called with a label for the download and the fraction that has arrived."""


@dataclass(frozen=True)
class ModelFolder:
    root: Path
    is_user_cache: bool = True
    """False for a `modelDir` that the user set. We download into that only when asked to."""

    @classmethod
    def at(cls, model_dir: str) -> "ModelFolder":
        return cls(files.user_path(model_dir), is_user_cache=False) if model_dir else cls(files.model_cache())

    def path(self, model: BaseModel, file: File) -> Path:
        return self.root / model.repository.partition("/")[2] / file.name

    def has(self, family: Family) -> bool:
        """Whether the files are there. Checksums wait until one is loaded."""
        return all(self.path(model, file).is_file() for model in family.models for file in model.files)

    def require(self, family: Family) -> None:
        if not self.has(family):
            where = "not downloaded yet" if self.is_user_cache else f"not in {self.root}"
            raise ModelError(f"The {family.name} models ({family.megabytes:,} MB) are {where}.")

    def verified(self, model: BaseModel, file: File) -> Path:
        path = self.path(model, file)
        try:
            with path.open("rb") as opened:
                is_intact = hashlib.file_digest(opened, "sha256").hexdigest() == file.sha256
        except OSError as error:
            raise ModelError(f"{path} cannot be read: {error.strerror}.") from error
        if not is_intact:
            raise ModelError(f"{path} is damaged: its checksum is wrong.")
        return path

    def fetch(self, family: Family, on_fetch: OnFetch) -> None:
        """Downloads the files that are missing or damaged."""
        from webapp.models.download import download  # Slow to import, and rarely needed.

        for abandoned in self.root.glob("*/.cache/huggingface/download/*.incomplete"):
            with suppress(OSError):  # The first release left one for each interrupted download.
                abandoned.unlink()
        label = f"Fetching the {family.name} models ({family.megabytes:,} MB) from huggingface.co"
        done = 0
        for model in family.models:
            for file in model.files:
                with suppress(ModelError):
                    self.verified(model, file)
                    done += file.size
                    continue

                def on_bytes(count: float, before: int = done) -> None:
                    on_fetch(label, min((before + count) / 1e6 / family.megabytes, 1))

                on_bytes(0)
                download(model, file, self.path(model, file), on_bytes)
                done += file.size
