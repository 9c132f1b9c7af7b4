"""Remembering what was worked out from a file, for as long as the file stays the same."""

import os
from collections.abc import Callable, Hashable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


def stamp_of(stat: os.stat_result) -> str:
    """A backup brings back the time at which a file was written, but not the time at which its inode changed."""
    return f"{stat.st_mtime_ns}:{stat.st_ctime_ns}:{stat.st_size}"


def stamp_at(path: Path) -> str:
    """Empty if nothing is there."""
    try:
        return stamp_of(path.stat())
    except (FileNotFoundError, NotADirectoryError):
        return ""


class Cache:
    """A key must name everything that its value depends on. Values are shared, so nobody may change one."""

    def __init__(self, size: int) -> None:
        self._holder: Callable[[Hashable], list[Any]] = lru_cache(size)(lambda _: [])

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        holder: list[T] = self._holder(key)
        if not holder:
            holder.append(make())
        return holder[0]
