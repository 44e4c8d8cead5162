"""The settings: what each accepts (`fields`), and the file that keeps them (`file`)."""

from webapp.settings.fields import FIELDS, AddedStore, Field, Settings
from webapp.settings.file import SettingsFile, defaults

__all__ = ["FIELDS", "AddedStore", "Field", "Settings", "SettingsFile", "defaults"]
