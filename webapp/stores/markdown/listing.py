"""Lists and reads the files of a Markdown store, within limits that keep a wrong folder from stalling us."""

import errno
import os
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from pathlib import Path

from webapp import files
from webapp.decay.errors import explain_decode_error
from webapp.domain import Store
from webapp.errors import StoreError

LARGEST_FILE, LARGEST_STORE, MOST_FILES, MOST_LINES = 2 * 2**20, 20 * 2**20, 5000, 50_000
SUFFIXES = (".md", ".markdown", ".mdc")
_MOST_VISITED = 50_000
_NEVER_MEMORY = {".git", ".hg", ".svn", ".venv", "venv", "node_modules", ".obsidian", ".trash", "__pycache__"}


def markdown_files(root: Path, is_skipped: Callable[[Path], bool], linked: Container[str]) -> list[str]:
    """Their names within `root`. A file that has a second name by a link is listed once.

    Of the folders that are links, it follows only those in `root` that `linked` names.
    """
    by_file: dict[tuple[int, int], str] = {}
    size = 0
    for entry in sorted(_walk(root, is_skipped, linked), key=lambda entry: (entry.is_symlink(), entry.path)):
        about = Path(entry).stat()  # On Windows, only this gives the inode.
        by_file.setdefault(
            (about.st_dev, about.st_ino or len(by_file)), Path(entry).relative_to(root).as_posix()
        )
        size += about.st_size
        if len(by_file) > MOST_FILES or size > LARGEST_STORE:
            raise _too_large(
                root, f"more than {MOST_FILES:,} Markdown files or {LARGEST_STORE >> 20} MB of them"
            )
    return sorted(by_file.values())


def _walk(
    root: Path, is_skipped: Callable[[Path], bool], linked: Container[str]
) -> Iterator[os.DirEntry[str]]:
    folders, visited = [root], 0
    while folders:
        with os.scandir(folder := folders.pop()) as listed:
            for entry in listed:
                if (visited := visited + 1) > _MOST_VISITED:
                    raise _too_large(root, f"more than {_MOST_VISITED:,} files")
                if entry.is_dir(follow_symlinks=entry.name in linked and folder == root):
                    is_wanted = entry.name not in _NEVER_MEMORY and not is_skipped(Path(entry))
                    folders += [Path(entry)] * is_wanted
                elif _is_markdown(entry) and not is_skipped(Path(entry)):
                    yield entry


def _is_markdown(entry: os.DirEntry[str]) -> bool:
    """Editors and macOS leave hidden files beside the real ones. A name that is not Unicode has no key."""
    name = entry.name
    return name.lower().endswith(SUFFIXES) and name[0] != "." and entry.path.isprintable() and entry.is_file()


def _too_large(root: Path, what: str) -> OSError:
    return OSError(errno.EFBIG, f"it holds {what}. Add only the folder that has the memories", str(root))


def text_of(raw: bytes) -> str:
    text = raw.decode(files.encoding_of(raw))
    if "\0" in text:
        raise OSError(errno.EINVAL, "it is not a text file")
    if max(text.count("\n"), text.count("\r")) > MOST_LINES:
        raise OSError(errno.EFBIG, f"it has more than {MOST_LINES:,} lines")
    return text


@contextmanager
def reading(store: Store, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"{store.key} cannot be read: {error.filename or path}: {error.strerror}."
        ) from error
    except UnicodeDecodeError as error:
        raise StoreError(f"{store.key} cannot be read: {path}: {explain_decode_error(error)[1]}.") from error
