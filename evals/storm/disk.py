"""A disk that can be made full, for one folder and its processes alone."""

import errno
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil


class Disk:
    """Where neither way of filling it is to be had."""

    method = "never full: that needs Linux"

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def fill(self, spare: int, processes: list[psutil.Process]) -> None:
        """Leave `spare` bytes, so that writes fail part of the way through."""

    def constrain(self, spare: int, processes: list[psutil.Process]) -> None:
        """See that processes which have started since it was filled find it full too."""

    def free(self, processes: list[psutil.Process]) -> None:
        pass


class Tmpfs(Disk):
    method = "ENOSPC, on a tmpfs of its own"

    def fill(self, spare: int, processes: list[psutil.Process]) -> None:
        with (self.folder / "ballast").open("wb", buffering=0) as file:
            for block in (bytes(1 << 20), bytes(4096)):
                try:
                    while file.write(block):
                        pass
                except OSError as error:
                    if error.errno != errno.ENOSPC:
                        raise
            file.truncate(max(0, file.tell() - spare))

    def free(self, processes: list[psutil.Process]) -> None:
        (self.folder / "ballast").unlink()


class SizeLimit(Disk):
    method = "EFBIG, from a file-size limit on its own processes"

    def fill(self, spare: int, processes: list[psutil.Process]) -> None:
        _limit(processes, spare // 16)

    constrain = fill

    def free(self, processes: list[psutil.Process]) -> None:
        _limit(processes, None)


def _limit(processes: list[psutil.Process], size: int | None) -> None:
    if sys.platform == "linux":
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                _, hard = process.rlimit(psutil.RLIMIT_FSIZE)
                process.rlimit(psutil.RLIMIT_FSIZE, (hard if size is None else size, hard))


@contextmanager
def disk(megabytes: int, *, mount: bool = True) -> Iterator[Disk]:
    """A tmpfs if this user may mount one, and otherwise a limit on the size of files."""
    with tempfile.TemporaryDirectory(prefix="inkgate-storm-") as name:
        folder = Path(name).resolve()
        if sys.platform != "linux":
            yield Disk(folder)
        elif mount and _mounted(folder, megabytes):
            try:
                yield Tmpfs(folder)
            finally:
                subprocess.run(["umount", "--lazy", folder], check=True)
        else:
            yield SizeLimit(folder)


def _mounted(folder: Path, megabytes: int) -> bool:
    with suppress(FileNotFoundError):
        command = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=700", "inkgate-storm", str(folder)]
        subprocess.run(command, capture_output=True, check=False)
    return os.path.ismount(folder)
