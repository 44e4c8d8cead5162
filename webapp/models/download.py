"""Downloads a model's file by way of an unnamed temporary one, so that a kill leaves no partial file."""

import hashlib
import io
import logging
import os
import tempfile
from collections.abc import Callable
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any, cast

from filelock import FileLock
from huggingface_hub import constants, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled
from huggingface_hub.file_download import http_get
from tqdm import tqdm

from webapp.decay import disk
from webapp.errors import ModelError
from webapp.models.catalog import BaseModel, File

_PROXIES = ("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY")


def download(model: BaseModel, file: File, path: Path, on_bytes: Callable[[float], None]) -> None:
    class ProgressRelay(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})

        def display(self, *_: Any, **__: Any) -> None:
            on_bytes(self.n)

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    url = hf_hub_url(model.repository, file.name, revision=model.revision)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=path.parent) as received:
            http_get(url, received, tqdm_class=ProgressRelay)
            received.seek(0)
            if hashlib.file_digest(received, "sha256").hexdigest() != file.sha256:
                raise ValueError("what came is not the model. A proxy or a sign-in page may be in the way")
            with FileLock(path.with_name(".lock")), mmap(received.fileno(), 0, access=ACCESS_READ) as whole:
                disk.replace(str(path), cast(bytes, whole), confined=False, mode=0o644)
    except Exception as error:  # huggingface_hub also lets the errors of its HTTP library through.
        raise ModelError(
            f"{model.repository} could not be fetched into {path.parents[1]}: {_cause(error)}."
        ) from error


def _cause(error: Exception) -> str:
    if isinstance(error, OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set, which forbids downloads"
    if isinstance(error, HfHubHTTPError):
        return f"{constants.ENDPOINT} answered with HTTP status {error.response.status_code}"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    detail = str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__
    if isinstance(error, ValueError):
        return detail
    proxy = next((f" through the proxy in {name}" for name in _PROXIES if os.environ.get(name)), "")
    return f"the connection to {constants.ENDPOINT}{proxy} failed ({detail})"
