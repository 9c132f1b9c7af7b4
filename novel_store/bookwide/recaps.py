"""Keeping the summaries of ten and of a hundred chapters in use, when those that they were made from change or move.

A recap stays with its stretch of numbers, so after a move it is out by one chapter at either end.
"""

import json
from collections.abc import Callable, Container

from novel_store.book import paths
from novel_store.bookwide.changeset import Files
from novel_store.bookwide.rewriter import laid_out_as
from novel_store.story.recaps import mark_of
from schemas.base import Json
from schemas.delta import ARC_CHAPTERS, VOLUME_CHAPTERS

_SIZES = {"arc": ARC_CHAPTERS, "volume": VOLUME_CHAPTERS}
_FIELDS = (*_SIZES, "recap_bases")


def keep_recaps(before: Files, after: Files, reword: Callable[[str], str], untrue: Container[int] = ()) -> None:
    """The recaps around an `untrue` chapter tell of what is no longer in the book, and so are left out of date."""
    for folder, suffix in ((paths.SETTLEMENTS, ".json"), (paths.DRAFT_STATE, paths.EXTRACTED)):
        old, new = (_records(files, folder, suffix) for files in (before, after))
        marks = [
            {n: mark_of(n, _delta(record).get("summary", "")) for n, record in each.items()} for each in (old, new)
        ]
        for number, record in new.items():
            was, delta = _delta(old.get(number, {})), _delta(record)
            wanted: Json = {name: reword(was.get(name, "")) for name in _SIZES}
            wanted["recap_bases"] = was.get("recap_bases")
            for name, size in ((name, size) for name, size in _SIZES.items() if wanted[name]):
                stretch = range(first := number - (number - 1) % size, first + size)
                if any(other in untrue for other in stretch):
                    wanted["recap_bases"] = (wanted["recap_bases"] or {}) | {name: 0}
                elif name in (bases := wanted["recap_bases"] or {}):
                    grown = sum(marks[1].get(n, 0) - marks[0].get(n, 0) for n in stretch if n != number)
                    wanted["recap_bases"] = bases | {name: bases[name] + grown}
            if any((delta.get(name) or None) != (wanted[name] or None) for name in _FIELDS):
                rest = {key: value for key, value in delta.items() if key not in _FIELDS}
                delta.clear()
                delta |= {"summary": "", **{key: value for key, value in wanted.items() if value is not None}} | rest
                path = f"{folder}/{paths.work_id(number)}{suffix}"
                after[path] = laid_out_as(after[path], record)


def _records(files: Files, folder: str, suffix: str) -> dict[int, Json]:
    own = (path for path in files if path.startswith(folder) and path.endswith(suffix))
    named = ((paths.chapter_of(path[len(folder) + 1 : -len(suffix)]), path) for path in own)
    return {number: json.loads(files[path]) for number, path in named if number}


def _delta(record: Json) -> Json:
    delta: Json = record.get("delta", record)
    return delta
