"""A book that notes what is read of it, so that an answer can be remembered for as long as none of that changes."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.remembered import Sources
from schemas.errors import InkgateError
from schemas.words import CATALOGUE

_PACKAGES = ("inkgate", "novel_store", "manuscripts", "schemas")


class ObservedBook(Book):
    """It starts with nothing in its cache, so whatever an answer rests on passes through `file`."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.sources: Sources | None = None
        with suppress(OSError):  # On a read-only disk, nothing is remembered.
            (scratch := self.file(paths.SCRATCH)).mkdir(exist_ok=True)
            with TemporaryFile(dir=scratch) as clock:
                self.sources = Sources(self.root, os.fstat(clock.fileno()).st_mtime_ns)

    def file(self, path: str) -> Path:
        # The files directly in the scratch folder are locks and indexes, which only follow from the others.
        if self.sources and paths.SCRATCH not in (path, path.rpartition("/")[0]):
            self.sources.note(path)
        return super().file(path)

    def remember(self, path: str, answer: object) -> None:
        """The program is a source too: an upgrade may answer differently."""
        if not self.sources:
            return
        modules = [module for name, module in sys.modules.copy().items() if name.partition(".")[0] in _PACKAGES]
        for file in (CATALOGUE, *(module.__file__ for module in modules)):
            self.sources.note(str(file))
        if record := self.sources.record(answer):
            with suppress(InkgateError, OSError):
                Writer(self.root, "status", [path]).write(path, record, may_lag=True)
