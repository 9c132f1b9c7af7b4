"""What a command prints: words in the book's language, or JSON."""

import dataclasses
import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from inkgate.operations.plain import plain
from novel_store.book.folder import Book
from novel_store.upkeep.opening import open_book, take_over_if_foreign
from schemas.errors import InkgateError
from schemas.words import Language, Words, next_step

# A model's text must not be able to drive the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _system_language() -> Language:
    return "zh" if (os.environ.get("LC_ALL") or os.environ.get("LANG") or "").startswith("zh") else "en"


@dataclasses.dataclass
class Console:
    root: Path | None = None
    as_json: bool = False
    language: Language = dataclasses.field(default_factory=_system_language)

    def book(self) -> Book:
        self.language = (found := Book.find(self.root)).language()
        for note in take_over_if_foreign(found):
            self.say(note, error=True)
        return open_book(self.root)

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

    def say(self, words: Words | str = "", *, bold: bool = False, error: bool = False) -> None:
        """With --json, standard output holds the JSON alone."""
        stream = sys.stderr if error or self.as_json else sys.stdout
        text = _CONTROL.sub("", self.text(words))
        styled = bold and stream.isatty() and os.name == "posix" and "NO_COLOR" not in os.environ
        print(f"\x1b[1m{text}\x1b[0m" if styled else text, file=stream, flush=True)

    def text(self, words: Words | str) -> str:
        return words if isinstance(words, str) else words.say(self.language)

    def next(self, command: str, *, error: bool = False) -> None:
        if self.root and self.root.resolve() != Path.cwd().resolve() and not command.startswith("inkgate init"):
            command = command.replace("inkgate ", f"inkgate --root {quoted(self.root)} ", 1)
        self.say(next_step(command), bold=True, error=error)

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
        print(json.dumps(data, default=plain, ensure_ascii=False, indent=2), flush=True)


def quoted(path: Path | str) -> str:
    if re.fullmatch(r"[\w./:~-]+", str(path).replace(os.sep, "/")):
        return str(path)
    return f'"{path}"' if os.name == "nt" else shlex.quote(str(path))
