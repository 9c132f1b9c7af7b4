"""Noticing that a folder's files have gone back or been replaced, at a cost that does not grow with the folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from novel_store.book import paths
from novel_store.disk.cache import stamp_at


class Watch:
    """Git, sync tools and Inkgate itself put a new file in an old one's place, which changes the folder's stamp.

    A backup that is copied over the book does not, but it overwrites the settings along with all the rest.
    """

    def __init__(self, root: Path, folder: str) -> None:
        self._signs = (root / folder, root / paths.SETTINGS)
        self._seen: list[str] = []
        self._written: set[str] = set()

    def changes(self) -> set[str] | None:
        """The names that this process has written since it last asked, or None if any file may have changed."""
        seen, self._seen = self._seen, self._look()
        written, self._written = self._written, set()
        return written if seen == self._seen else None

    def forget(self) -> None:
        self._seen = []

    @contextmanager
    def writing(self, name: str) -> Iterator[None]:
        undisturbed = self._look() == self._seen
        yield
        if undisturbed:
            self._seen = self._look()
            self._written.add(name)

    def _look(self) -> list[str]:
        return [stamp_at(sign) for sign in self._signs]
