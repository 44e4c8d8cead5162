"""The stores in use, and those found on this machine, which are not opened until the person adds them."""

import os
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, count

from webapp import stores
from webapp.domain import Store
from webapp.governance.inspection.second_opinion import endpoint_of
from webapp.governance.workspace import Workspace
from webapp.settings import AddedStore, Settings

_LONGEST_NAME = 48


@dataclass(frozen=True)
class Listed:
    store: Store
    is_added: bool
    """If not, a setting or its program's own folder brings it, and it cannot be removed."""
    is_missing: bool = False


def in_use(workspace: Workspace) -> list[Listed]:
    """Added stores that have gone come first, since they need the person."""
    settings = workspace.settings()
    added, present = list(map(stores.as_store, settings.added)), stores.discover(settings).stores
    paths = {store.path for store in present}
    missing = [Listed(store, is_added=True, is_missing=True) for store in added if store.path not in paths]
    return missing + [Listed(store, store in added) for store in present]


def found(workspace: Workspace) -> list[Store]:
    """Each under the name that it would be added by."""
    present = stores.discover(workspace.settings()).stores
    paths, keys = {os.path.realpath(store.path) for store in present}, [store.key for store in present]
    offered = []
    for store in stores.find():
        if str(store.path) not in paths:
            offered.append(stores.as_store(named(store, keys)))
            keys.append(offered[-1].key)
    return offered


def named(store: AddedStore, taken_keys: Iterable[str] = ()) -> AddedStore:
    """With a name that needs no quotes in a shell, and that differs from the others by more than case."""
    typeable = re.sub(r"[^\w./-]+", "-", unicodedata.normalize("NFC", store.name))
    name = typeable[-_LONGEST_NAME:].strip("-/") or "memory"
    taken = {key.casefold() for key in taken_keys}
    choices = (replace(store, name=each) for each in chain([name], (f"{name}-{n}" for n in count(2))))
    return next(choice for choice in choices if choice.key.casefold() not in taken)


def where_text_goes(settings: Settings) -> list[str]:
    """What the settings will do with the text of any store that is added."""
    said = []
    if settings.opinion_url and settings.opinion_model:
        server = f"{settings.opinion_model} {endpoint_of(settings).whereabouts}"
        said.append(f"Inspections will send doubtful pairs from an added store to {server}.")
        if settings.deep_schedule == "on":
            said.append(f"Scheduled deep inspections will send all of its memories to {server}.")
    if settings.report_folder:
        said.append(f"Scheduled reports will quote an added store's memories in {settings.report_folder}.")
    if settings.addresses and settings.notify_with == "text":
        said.append("Notices will quote an added store's memories to your notification addresses.")
    return said
