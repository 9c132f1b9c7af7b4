"""Writes that are whole or absent, whenever the process dies."""

import json
import os
import time
from functools import lru_cache
from pathlib import Path

import pydantic_core

PARTIAL_SUFFIX = ".inkgate-partial"


def to_json(data: object) -> str:
    try:
        return pydantic_core.to_json(data, indent=2).decode() + "\n"
    except pydantic_core.PydanticSerializationError:  # Many times faster, but it refuses a lone surrogate.
        return json.dumps(data, ensure_ascii=False, indent=2) + "\n"


@lru_cache(maxsize=1024)
def joined(folder: Path, path: str) -> Path:
    """Parsing a path takes longer than asking the system about it, and every step asks about the same few."""
    return folder / path


def write_atomically(path: Path, content: str | bytes, *, may_lag: bool = False) -> None:
    """With `may_lag`, a power cut can leave the file's last version, whole, in place of this one."""
    if not (folder := path.parent).is_dir():
        folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f".{os.urandom(6).hex()}{PARTIAL_SUFFIX}"
    try:
        with partial.open("xb") as file:
            # A lone surrogate, which JSON from a model can hold, has no UTF-8 form.
            file.write(content.encode("utf-8", "replace") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        _replace(partial, path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
    if not may_lag:
        _sync_folder(folder)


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


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
