"""A lock for machines that share a folder, which can be taken away from its holder, and the writes that it fences.

The lock is a folder with one folder in it, the holder's *epoch*. Every change that the holder makes is a rename into
or out of its epoch. To take the lock away is to delete the epoch, after which the file system itself refuses the old
holder's renames, at whatever instant it was paused. The epoch is deleted, and not renamed, because an NFS client's
handle would follow it. No file is ever open inside it, because Windows could then not delete it.
"""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote, unquote

from novel_store.disk import files
from novel_store.disk.presence import Presence

_ON_ITS_WAY = "to-"
"""In an epoch, how the name of something that is being moved begins. The rest says where to."""


class Fenced(OSError):
    def __init__(self) -> None:
        super().__init__(errno.EBUSY, "This process was held up for too long, and another took the book over")


class Lease:
    def __init__(self, root: Path, lock: Path, presence: Presence) -> None:
        """`lock` is in a hidden folder below `root`, where the holder writes. It is not held until it is taken."""
        self._root = root
        self._lock = lock
        self._presence = presence
        self._token = ""

    @property
    def _epoch(self) -> Path:
        assert self._token, "the lease has been taken"
        return self._lock / self._token

    def take(self) -> bool:
        """Without waiting. A folder cannot be renamed over one that has something in it."""
        if self._holders():
            return False
        self._token = self._presence.issue()
        offer = self._lock.with_name(f".{self._token}")
        try:
            files.make_folder(offer.parent.parent, self._root)
            offer.parent.mkdir(0o770, exist_ok=True)  # A proof passes through it.
            offer.mkdir()
            (offer / self._token).mkdir()
            with suppress(OSError):  # Over a network, a rename that is said to have failed may have been made.
                offer.rename(self._lock)
        finally:
            if not (taken := self.is_held()):
                self._presence.retire(self._token)
                for folder in (offer / self._token, offer):
                    with suppress(OSError):
                        folder.rmdir()
        return taken

    def is_held(self) -> bool:
        """For giving up early. It may be out of date by the time that it is acted on."""
        return self._epoch.is_dir()

    def release(self) -> None:
        """If the folder is out of reach, the others learn of this from the next beat."""
        with suppress(OSError):
            self._end(self._epoch)
        self._presence.retire(self._token)

    def is_abandoned(self) -> bool:
        return any(map(self._presence.has_given_up, self._holders()))

    def evict(self) -> None:
        """Take the lock away from a holder that has given it up."""
        for token in filter(self._presence.has_given_up, self._holders()):
            with suppress(OSError):  # Someone else is at it too, or the holder is back and has put a file there.
                self._end(self._lock / token)

    def write(self, path: Path, content: str | bytes, *, may_lag: bool = False) -> None:
        with self._fenced():
            self._make_folder(path.parent)
            partial = files.write_beside(self._lock, content, self._root)
            files.put_in_place(partial, inside := self._epoch / partial.name)
            files.put_in_place(inside, path)
        if not may_lag:
            files.sync_folder(path.parent)

    def remove(self, path: Path) -> None:
        with suppress(FileNotFoundError), self._fenced():
            if path.is_dir() and not path.is_symlink():
                raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
            path.replace(inside := self._epoch / "removed")
            inside.unlink()

    def move(self, old: Path, new: Path) -> None:
        """Once it has left its old place, whoever ends this epoch takes it to the new one."""
        with self._fenced():
            self._make_folder(new.parent)
            old.rename(inside := self._epoch / (_ON_ITS_WAY + quote(new.relative_to(self._root).as_posix(), safe="")))
            inside.replace(new)

    @contextmanager
    def _fenced(self) -> Iterator[None]:
        try:
            yield
        except OSError:
            if self._root.is_dir() and not self.is_held():
                raise Fenced from None
            raise

    def _make_folder(self, folder: Path) -> None:
        if folder != self._root and not folder.is_dir():
            self._make_folder(folder.parent)
            (inside := self._epoch / "made").mkdir(exist_ok=True)
            inside.rename(folder)

    def _holders(self) -> list[str]:
        try:
            tokens = os.listdir(self._lock)  # noqa: PTH208
        except FileNotFoundError:
            return []
        if not tokens:
            with suppress(OSError):  # Windows will not rename a folder over an empty one.
                self._lock.rmdir()
        return tokens

    def _end(self, epoch: Path) -> None:
        if (
            self._lock.is_symlink() or epoch.is_symlink() or epoch.is_file()
        ):  # No lease, but something that was put here.
            (self._lock if self._lock.is_symlink() else epoch).unlink()
            return
        for left in epoch.iterdir():
            if left.name.startswith(_ON_ITS_WAY):
                new = (self._root / unquote(left.name.removeprefix(_ON_ITS_WAY))).resolve()
                is_free = new.is_relative_to(self._root) and new.parent.is_dir() and not new.exists()
                left.rename(new if is_free else self._lock.with_name(f"{epoch.name}-{left.name}"))
            elif left.is_dir() and not left.is_symlink():
                left.rmdir()
            else:
                left.unlink()
        epoch.rmdir()
        self._lock.rmdir()
