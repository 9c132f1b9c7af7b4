"""Writes that are whole or absent, whenever the process dies, and one that adds to a long file."""

import errno
import json
import os
import time
from functools import lru_cache
from pathlib import Path

import pydantic_core

PARTIAL_SUFFIX = ".inkgate-partial"
_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)


def to_json(data: object) -> str:
    return json_bytes(data).decode()


def json_bytes(data: object) -> bytes:
    try:
        return pydantic_core.to_json(data, indent=2) + b"\n"
    except pydantic_core.PydanticSerializationError:  # Many times faster, but it refuses a lone surrogate.
        return json.dumps(data, ensure_ascii=False, indent=2).encode("utf-8", "replace") + b"\n"


@lru_cache(maxsize=1024)
def joined(folder: Path, path: str) -> Path:
    """Parsing a path takes longer than asking the system about it, and every step asks about the same few."""
    return folder / path


def write_atomically(path: Path, content: str | bytes, *, may_lag: bool = False, within: Path | None = None) -> None:
    """With `may_lag`, a power cut can leave the file's last version, whole, in place of this one."""
    put_in_place(write_beside(path, content, within), path)
    if not may_lag:
        sync_folder(path.parent)


def replace_end(path: Path, old: bytes, new: bytes) -> None:
    """Write `new` over the `old` with which a file ends. An error undoes it, but a death can leave part of it there."""
    with path.open("r+b", buffering=0) as file:
        start = file.seek(-len(old), os.SEEK_END)
        if file.read() != old:
            raise OSError(errno.EBUSY, "It was changed while Inkgate was writing it", str(path))
        file.seek(start)
        try:
            _write_and_sync(file.fileno(), new)
        except OSError:
            file.truncate(start + len(old))
            file.seek(start)
            file.write(old)
            raise


def _write_and_sync(descriptor: int, content: bytes, *, durable: bool = True) -> None:
    left = memoryview(content)
    while left:
        left = left[os.write(descriptor, left) :]
    if durable:
        os.fsync(descriptor)


def make_folder(folder: Path, within: Path | None) -> None:
    """And those above it, but never `within`: a book that has been moved or deleted must not grow back."""
    if not within:
        folder.mkdir(parents=True, exist_ok=True)
    elif folder != within:
        make_folder(folder.parent, within)
        folder.mkdir(exist_ok=True)


def write_beside(path: Path, content: str | bytes, within: Path | None = None, *, durable: bool = True) -> Path:
    """Return a hidden file in the same folder, whose content is on the disk if it is to be `durable`."""
    partial = path.with_name(f".{os.urandom(6).hex()}{PARTIAL_SUFFIX}")
    try:
        descriptor = os.open(partial, _NEW_FILE, 0o666)
    except FileNotFoundError:
        make_folder(path.parent, within)
        descriptor = os.open(partial, _NEW_FILE, 0o666)
    try:
        try:
            # A lone surrogate, which JSON from a model can hold, has no UTF-8 form.
            raw = content.encode("utf-8", "replace") if isinstance(content, str) else content
            _write_and_sync(descriptor, raw, durable=durable)
        finally:
            os.close(descriptor)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
    return partial


def put_in_place(partial: Path, path: Path) -> None:
    try:
        _replace(partial, path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def _replace(source: Path, target: Path) -> None:
    # Windows refuses while a reader, a virus scanner or a sync client has the target open.
    for pause in (0.02, 0.1, 0.5, 2):
        try:
            source.replace(target)
        except PermissionError:
            time.sleep(pause)
        else:
            return
    source.replace(target)


def sync_files(written: list[Path]) -> None:
    for path in written:
        with path.open("r+b", buffering=0) as file:
            os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
