"""What a command works with: its book, and its output in words or as JSON."""

import json
import os
import shlex
import subprocess
import sys
import unicodedata
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from inkgate.cli.printer import Printer
from inkgate.operations.graph_status import changes_reach_the_graph
from inkgate.operations.plain import plain
from novel_store.book.folder import Book
from novel_store.upkeep.opening import open_book, take_over_if_foreign
from schemas.errors import InkgateError
from schemas.lazy import lazy_import

if TYPE_CHECKING:
    from inkgate.operations import my_books
    from workers import home
else:
    my_books = lazy_import("inkgate.operations.my_books")
    home = lazy_import("workers.home")


class Console(Printer):
    def book(self) -> Book:
        self.language = (found := Book.find(self.root)).language()
        for note in take_over_if_foreign(found):
            self.say(note, error=True)
        if self.interactive:  # The books of scripts and evals are not the author's.
            self.shelve(found)
        self.afterwards.enter_context(changes_reach_the_graph(found))
        return open_book(self.root)

    @cached_property
    def afterwards(self) -> ExitStack:
        """What is done once the command has ended well."""
        return ExitStack()

    def shelve(self, book: Book) -> None:
        with suppress(OSError):
            my_books.remember_book(home.Home.current(), book.root)

    def take_language(self) -> None:
        """For commands that belong to no book, so that one which is missing or damaged is no obstacle."""
        with suppress(InkgateError):
            self.language = Book.find(self.root).language()

    def book_if_any(self) -> Book | None:
        """For commands that also work outside a book."""
        try:
            Book.find(self.root)
        except InkgateError:
            if self.root:
                raise
            return None
        return self.book()

    @property
    def interactive(self) -> bool:
        return sys.stdin.isatty() and sys.stdout.isatty() and not self.as_json

    def end(self, command: str, /, **fields: object) -> None:
        """Name the next command: in words or, with --json, in one object with these fields."""
        if self.as_json:
            self.json(fields | {"next": command})
        else:
            self.next(command)

    def open_editor(self, path: Path) -> None:
        usual = {"win32": "notepad", "darwin": "open -W -t"}.get(sys.platform, "nano")
        editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or usual
        command = [word.strip('"') for word in shlex.split(editor, posix=os.name == "posix")]
        subprocess.run([*command, str(path)], check=False)

    def json(self, data: object) -> None:
        print(json_text(data), flush=True)


def padded(text: str, width: int) -> str:
    """For a column of a terminal, in which a Chinese character is two wide."""
    return text.ljust(width - sum(unicodedata.east_asian_width(character) in "WF" for character in text))


def json_text(data: object) -> str:
    return json.dumps(data, default=plain, ensure_ascii=False, indent=2)
