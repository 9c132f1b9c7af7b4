"""Changing `config.toml` and `inkgate.toml`. Whatever else the author has written in them stays as it is."""

import shutil
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from typing import Any

import tomlkit
from filelock import FileLock
from tomlkit.exceptions import TOMLKitError

from activities.llm.keys import write_private
from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.files import put_in_place, write_beside
from novel_store.disk.typed_values import straightened
from novel_store.disk.validation import load, read_text
from schemas.settings import BookSettings
from schemas.spellings import meant
from workers.config import load_config
from workers.home import Home

Table = MutableMapping[str, Any]


@contextmanager
def changing_config(home: Home) -> Iterator[Table]:
    """One change is made at a time, also to the keys."""
    path = home.config.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(home.config.with_name(".config.lock")):
        load_config(home)  # A mistake in the file is named as it is everywhere else.
        document = tomlkit.parse(read_text(path, str(path)) if path.exists() else "")
        yield document
        if path.exists():
            # It may hold a key that was typed into it, and be closed to other users for that reason.
            shutil.copymode(path, partial := write_beside(path, ""))
            partial.write_bytes(tomlkit.dumps(document).encode())
            put_in_place(partial, path)
        else:
            write_private(path, tomlkit.dumps(document))


def table_in(parent: Table, *names: str) -> Table:
    for name in names:
        if name not in parent:
            parent[name] = {}
        parent = parent[name]
    return parent


def change_settings(book: Book, section: str, values: Mapping[str, object]) -> None:
    """None takes a setting out. One that is there keeps its place, in whatever spelling the author gave it."""
    with book.lock():
        book.settings()
        try:
            document = tomlkit.parse(book.text(paths.SETTINGS))
        except TOMLKitError:
            document = tomlkit.parse(straightened(book.text(paths.SETTINGS), toml=True))
        sections = [name for name in document if meant(name, BookSettings.model_fields) == section] or [section]
        tables = [table_in(document, name) for name in sections]
        for name, value in values.items():
            places = [(table, key) for table in tables for key in table if meant(key, [name])]
            for table, key in places if value is None else places[1:]:
                del table[key]
            if value is not None:
                table, key = places[0] if places else (tables[0], name)
                table[key] = value
        load(BookSettings, text := tomlkit.dumps(document), paths.SETTINGS)
        Writer(book.root, "settings", [paths.SETTINGS]).write(paths.SETTINGS, text)
