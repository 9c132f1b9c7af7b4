"""Changing `inkgate.toml` for the author, with their comments and layout kept."""

from collections.abc import Mapping

import tomlkit
from tomlkit.exceptions import TOMLKitError

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.typed_values import straightened
from novel_store.disk.validation import load
from schemas.settings import BookSettings
from schemas.spellings import meant


def change_settings(book: Book, section: str, values: Mapping[str, object]) -> None:
    """A value of None takes its setting out. Nothing is written unless the whole file is valid afterwards."""
    with book.lock():
        book.settings()
        try:
            document = tomlkit.parse(text := book.text(paths.SETTINGS))
        except TOMLKitError:
            document = tomlkit.parse(straightened(text, toml=True))
        table = document.setdefault(_as_typed(section, document), tomlkit.table())
        for name, value in values.items():
            if value is None:
                table.pop(_as_typed(name, table), None)
            else:
                table[_as_typed(name, table)] = value
        load(BookSettings, changed := tomlkit.dumps(document), paths.SETTINGS)
        Writer(book.root, "settings", [paths.SETTINGS]).write(paths.SETTINGS, changed)


def _as_typed(name: str, table: Mapping[str, object]) -> str:
    return next((key for key in table if meant(key, [name]) == name), name)
