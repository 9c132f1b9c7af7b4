"""Writing to a path that the author names, without ever replacing a file of theirs."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book, is_book
from novel_store.book.skeleton import skeleton
from novel_store.disk.files import write_atomically
from schemas.errors import InkgateError
from schemas.words import _

WRITTEN = "logs/outputs.sha256"
"""A line for each output: its hash, the command that wrote it, and its name. The folder is left out, as books move."""


@dataclass(frozen=True)
class Output:
    path: Path
    command: str
    owner: Path
    """The book, or the folder of evals, that remembers what was written."""

    @classmethod
    def of(cls, book: Book, command: str, path: Path, *, may_be_in: str = "") -> "Output":
        _refuse_a_books_own(book, target := path.resolve(), may_be_in)
        return cls(target, command, book.root)

    def write(self, content: str | bytes) -> None:
        raw = content.encode("utf-8", "replace") if isinstance(content, str) else content
        self.check(raw)
        # The line comes first, so that a kill leaves no file unknown. A read-only book can still be exported.
        if (line := self._line(raw)) not in (lines := self._lines()):
            with suppress(OSError):
                Writer(self.owner, self.command, [WRITTEN]).write(WRITTEN, "\n".join([*lines, line, ""]))
        write_atomically(self.path, raw)

    def check(self, coming: bytes = b"") -> None:
        if not self.path.exists():
            return
        if not self.path.is_file():
            raise InkgateError(_("{path} is not a file. Give -o a file's name.", path=self.path))
        there = self.path.read_bytes()
        if there not in (b"", coming) and self._line(there) not in self._lines():
            raise InkgateError(
                _(
                    "{path} is left as it is: `inkgate {command}` did not write it, or it has changed since. Give "
                    "-o another name, or move that file away.",
                    path=self.path,
                    command=self.command,
                )
            )

    def _line(self, content: bytes) -> str:
        return f"{hashlib.sha256(content).hexdigest()} {self.command} {self.path.name.casefold()!r}"

    def _lines(self) -> list[str]:
        record = self.owner / WRITTEN
        return record.read_text("utf-8", "replace").splitlines() if record.is_file() else []


def _refuse_a_books_own(book: Book, target: Path, allowed: str) -> None:
    """Without regard to case, as Windows and macOS name files."""
    own = {path.partition("/")[0].lower() for path in (*skeleton(book.setup()), *paths.FOLDERS, paths.SCRATCH, ".git")}
    for folder in target.parents:
        if is_book(folder) and target.relative_to(folder).parts[0].lower() in own - {allowed}:
            raise InkgateError(_("{target} is among the book's own files. Give -o another place.", target=target))
