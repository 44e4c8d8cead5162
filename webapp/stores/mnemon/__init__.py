"""Mnemon's SQLite stores."""

from webapp.stores.base import Kind
from webapp.stores.mnemon.discovery import discover, paths
from webapp.stores.mnemon.reader import MnemonReader
from webapp.stores.mnemon.writer import open_writer

KIND = Kind(discover, MnemonReader, open_writer, paths, prunes=True)
