"""A book: a folder, its lock, and the author's settings in it."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, suppress
from itertools import filterfalse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from manuscripts.prose import Prose
from novel_store.book import paths
from novel_store.book.boundaries import Writer, boundary
from novel_store.book.paths import INSTANT, work_paths
from novel_store.book.served_shelf import LOCK_SECONDS, long_wait, shelf_around, shelf_lock
from novel_store.book.watch import Watch
from novel_store.disk.cache import Cache
from novel_store.disk.databases import Connection
from novel_store.disk.files import joined
from novel_store.disk.stray_files import copies_among, is_junk
from novel_store.disk.validation import M, load, parse, plainly, read_model, read_text, validate
from schemas.errors import InkgateError
from schemas.intent import AuthorSetup, StyleProfile
from schemas.lazy import lazy_import
from schemas.project import Project, StateMode
from schemas.settings import BOOK_FORMAT, BookSettings
from schemas.settlement import Settlement
from schemas.words import Language, _, language_of
from schemas.workflow import READING, Target, is_question

if TYPE_CHECKING:
    import filelock
else:
    filelock = lazy_import("filelock")

_REMEMBERED = 400
_CHANGING_FOLDER = threading.Lock()


def is_book(folder: Path) -> bool:
    """A project of CanonLoom's counts, though it has yet to be taken over."""
    return (folder / paths.SETTINGS).is_file() or (folder / paths.PROJECT).is_file()


def check_is_shelf(folder: Path) -> None:
    if not folder.is_dir() or is_book(folder):
        raise InkgateError(
            _("{folder} is not a folder of books. Name the folder that the books' folders are in.", folder=folder)
        )


def book_around(folder: Path) -> Path | None:
    start = folder.resolve()
    return next(filter(is_book, (start, *start.parents)), None)


class Book:
    def __init__(self, root: Path, *, indexes: Path | None = None, frugal: bool = False) -> None:
        """A shelf's worker has `indexes` of its own, and is `frugal` with the memory for each of its many books."""
        self.root = root.resolve()
        self.frugal = frugal
        self._indexes, self._remembered = indexes, _REMEMBERED // 4 if frugal else _REMEMBERED
        self._thread_lock = threading.RLock()
        self._locked = False
        self._next = 0
        self.cache = Cache(self._remembered)
        self.records, self.charges = Watch(self.root, paths.SETTLEMENTS), Watch(self.root, paths.SPENDING)
        self.idle: dict[str, Connection] = {}
        """By their file, open connections that nobody is using."""

    def twin(self) -> "Book":
        """The same book for another thread, with which it shares nothing in memory."""
        return Book(self.root, indexes=self._indexes, frugal=self.frugal)

    @classmethod
    def find(cls, root: Path | None = None) -> "Book":
        """The book at `root`, or else the one around the current folder."""
        start = (root or Path.cwd()).resolve()
        if is_book(start):
            return cls(start)
        if not root and (folder := book_around(start)):
            return cls(folder)
        inside = sorted(found.parent.name for found in start.glob(f"*/{paths.SETTINGS}")) if not root else []
        plain = [name for name in inside if re.fullmatch(r"\w[\w.-]*", name)]
        raise InkgateError(
            _(
                "There is no book at {start}: it has no {settings}. Go to a book's folder, name one with "
                "--root, or start one.",
                start=start,
                settings=paths.SETTINGS,
            ),
            next_command=f"inkgate --root {plain[0]} status" if plain else "inkgate init DIR",
        )

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Shut out other writers. The system frees the lock of a process that dies; on a shelf, the others do."""
        with self._thread_lock:
            if self._locked:
                yield
                return
            with shelf_lock(self.root) as lease:
                lock, self._locked = None if lease else self._acquire(), True
                try:
                    yield
                finally:
                    self._locked = False
                    if lock:
                        lock.release()

    def _acquire(self) -> "filelock.BaseFileLock":
        lock = self.cache.get(filelock.FileLock, lambda: filelock.FileLock(self.root / paths.SCRATCH / "book.lock"))
        deadline = time.monotonic() + LOCK_SECONDS
        while time.monotonic() < deadline:
            # This fails if the book has been moved meanwhile. Left to wait, the lock would make its folder again.
            self.file(paths.SCRATCH).mkdir(exist_ok=True)
            with suppress(filelock.Timeout):
                lock.acquire(blocking=False)
                return lock
            time.sleep(0.005)
        raise long_wait()

    @property
    def place(self) -> str:
        """Where it is, in words that are the same on every machine that may work on it."""
        return f"{shelf.id}/{self.root.name}" if (shelf := shelf_around(self.root)) else str(self.root)

    def database(self, path: str) -> Path:
        """Where a disposable SQLite file is kept. Its folder may have yet to be made."""
        if not (shelf := shelf_around(self.root)):
            return self.file(path)
        (indexes := self._indexes or shelf.indexes / "commands").mkdir(parents=True, exist_ok=True)
        return indexes / self.root.name / Path(path).name

    def notice_changes(self) -> None:
        """Forget all that was worked out from the book, if someone else has changed its records: by a checkout, say."""
        if self.records.changes() is None:
            self.cache, self._next = Cache(self._remembered), 0

    def writer(self, kind: str, target: Target) -> Writer:
        return Writer(self.root, kind, boundary(kind, target))

    def file(self, path: str) -> Path:
        return joined(self.root, path)

    def has(self, path: str) -> bool:
        return self.file(path).exists()

    def holds(self, path: str) -> bool:
        """Whether a path that someone typed, links followed, is a file inside the book."""
        target = self.file(path).resolve()
        return target.is_relative_to(self.root) and target.is_file()

    def text(self, path: str) -> str:
        return read_text(self.file(path), path, record=not path.startswith(paths.TYPED))

    def prose(self, path: str) -> Prose:
        text = self.text(path)
        return self.cache.get((Prose, text), lambda: Prose(text))

    def data(self, path: str) -> Any:
        return parse(self.text(path), path, typed=path.startswith(paths.TYPED))

    def typed(self, model: type[M], path: str) -> Any:
        """A file of the author's as data, under the model's own names however they were typed."""
        return plainly(model, self.data(path), path)

    def read(self, model: type[M], path: str) -> M:
        return read_model(model, self.file(path), path)

    def shared(self, model: type[M], path: str) -> M:
        """`read`, for a file that is read often and a caller that will not change what it gets."""
        text = self.text(path)
        return self.cache.get((model, text), lambda: load(model, text, path))

    def names(self, folder: str, shape: str | None = None) -> list[str]:
        """In a folder of Inkgate's own, give the pattern of the names that it writes, so that no stray file counts."""
        try:
            found = os.listdir(self.file(folder))  # noqa: PTH208
        except (FileNotFoundError, NotADirectoryError):
            return []
        return sorted(filter(re.compile(shape, re.ASCII).fullmatch, found) if shape else filterfalse(is_junk, found))

    def originals(self, folder: str) -> list[str]:
        """The names in a folder that the author fills, less the copies."""
        names = self.names(folder)
        return sorted(set(names) - copies_among(self.file(folder), names, any_name=True))

    def chapters_in(self, folder: str, suffix: str) -> list[int]:
        names = self.names(folder, rf"chapter-{paths.CHAPTER_DIGITS}{re.escape(suffix)}")
        return sorted(int(name.removeprefix("chapter-").removesuffix(suffix)) for name in names)

    def settings(self) -> BookSettings:
        text = self.text(paths.SETTINGS)
        return self.cache.get((BookSettings, text), lambda: self._settings(parse(text, paths.SETTINGS, typed=True)))

    def _settings(self, data: dict[str, Any]) -> BookSettings:
        if isinstance(data.get("format"), int) and data["format"] > BOOK_FORMAT:
            raise InkgateError(
                _(
                    "{settings}: format {format} was written by a newer Inkgate. Upgrade Inkgate.",
                    settings=paths.SETTINGS,
                    format=data["format"],
                )
            )
        return validate(BookSettings, data, paths.SETTINGS)

    def project(self) -> Project:
        return self.shared(Project, paths.PROJECT)

    def setup(self) -> AuthorSetup:
        return self.shared(AuthorSetup, paths.SETUP)

    def style(self) -> StyleProfile:
        return self.shared(StyleProfile, paths.STYLE)

    def state_mode(self) -> StateMode:
        return self.project().narrative_state.mode

    def language(self) -> Language:
        """For messages, which must be shown even when the set-up cannot be read."""
        try:
            setup = self.cache.get(("language", self.text(paths.SETUP)), lambda: self.typed(AuthorSetup, paths.SETUP))
            return language_of(str(setup.get("language", "zh")))
        except (InkgateError, AttributeError):
            return "en"

    def settled(self) -> list[int]:
        return self.chapters_in(paths.SETTLEMENTS, ".json")

    def settlement(self, chapter: int) -> Settlement:
        return self.shared(Settlement, paths.chapter_paths(chapter).settlement)

    def archived(self, chapter: int) -> str:
        """Where the text is kept as it was settled, whatever the author has since done to the manuscript."""
        return paths.chapter_paths(chapter).text(self.settlement(chapter).text_sha256)

    def open_chapters(self) -> list[int]:
        return self.chapters_in(paths.OPEN_CHAPTERS, ".json")

    def open_plans(self) -> list[str]:
        targets = (paths.target_of(name[:-5]) for name in self.names(paths.OPEN_CHAPTERS, r".+\.json"))
        return [target for target in targets if isinstance(target, str) and target != READING]

    def is_settled(self, chapter: int) -> bool:
        return self.has(paths.chapter_paths(chapter).settlement)

    def next_chapter(self) -> int:
        self.notice_changes()
        # Asked at every step, so the folder is listed only when the last answer no longer fits.
        known = self._next
        if not (known and self.is_settled(known - 1)):
            known = max(self.settled(), default=0) + 1
        while self.is_settled(known):
            known += 1
        self._next = known
        return known


def runs_of(book: Book, target: Target) -> list[str]:
    """A run keeps its id when its chapter gets another number."""
    work = r"chapter-\d+" if isinstance(target, int) else target
    is_counted = target == READING or is_question(target)
    return book.names(work_paths(target).runs, r"\d{6}" if is_counted else f"{INSTANT}-{work}")


@contextmanager
def following(root: Path) -> Iterator[Callable[[], Path | None]]:
    """Yield a way to ask where the folder has gone: None if it is still there, deleted, or on another disk."""
    if os.name != "posix":  # Windows will not move a folder in which a stage holds its lock.
        yield lambda: None
        return
    folder = os.open(root, os.O_RDONLY)

    def moved_to() -> Path | None:
        with suppress(OSError):
            if os.path.samestat(os.fstat(folder), root.stat()):
                return None
        # The one way to have the path of an open folder that Linux and macOS share.
        with suppress(OSError), _CHANGING_FOLDER, chdir(folder):
            return now if is_book(now := Path.cwd()) else None
        return None

    try:
        yield moved_to
    finally:
        os.close(folder)
