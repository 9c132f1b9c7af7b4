"""Carrying comments and votes through a book-wide change. A guest's name and their own words never change."""

import json
import re
from collections.abc import Callable
from contextlib import suppress

from novel_store.book import paths
from novel_store.bookwide.changeset import Changeset, Files
from novel_store.disk.files import json_bytes
from novel_store.disk.validation import load
from schemas.base import Json
from schemas.errors import InkgateError
from schemas.feedback import ID, Comment, Vote

_RECORD = re.compile(rf"{paths.FEEDBACK}/chapter-\d+/(comment|vote-text|vote-options)-{ID}\.json")
_OF_THE_TEXT = ("text_sha256", "start", "end", "quote", "seen", "options_sha256")


def is_feedback(path: str) -> bool:
    return path.startswith(f"{paths.FEEDBACK}/")


def carried(path: str, raw: bytes, place: Callable[[Json], Json], wording: Callable[[str], str] = str) -> bytes:
    """`place` rewrites what it says of the text, and `wording` a suggestion. A damaged file is left as it is."""
    with suppress(InkgateError, UnicodeDecodeError):
        if kind := _RECORD.fullmatch(path):
            model: type[Comment | Vote] = Comment if kind[1] == "comment" else Vote
            old = load(model, raw.decode("utf-8-sig"), path).data()
            new = old | place({key: old[key] for key in _OF_THE_TEXT if key in old})
            new |= {"suggestion": wording(old["suggestion"])} if model is Comment and "suggestion" in old else {}
            return raw if new == old else json_bytes(new)
    return raw


def follow_options(files: Files, chapter: int, old: str, new: str) -> None:
    """These are the hashes of a chapter's options before and after."""

    def rehashed(place: Json) -> Json:
        return {key: new for key, value in place.items() if value == old}

    folder = f"{paths.chapter_paths(chapter).feedback}/"
    files |= {path: carried(path, raw, rehashed) for path, raw in files.items() if path.startswith(folder)}


def spare_later_feedback(way_back: Changeset, files: Files) -> None:
    """For putting a book back as it was: what guests have done since stays, with the texts that they did it on."""
    for path, old in [(path, old) for path, old in way_back.writes.items() if is_feedback(path)]:
        if old and path in files and not way_back.is_changed(path, files[path]):
            continue
        del way_back.writes[path]
        if old and path in files and "/comment-" in path:  # It has been closed or withdrawn, and has not moved.
            way_back.writes[path] = _as_placed(path, files[path], json.loads(old))
    for path in [path for path, content in way_back.writes.items() if content is None and "/texts/" in path]:
        own, start = paths.chapter_paths(paths.chapter_in(path) or 0), path.rpartition("/")[2].removesuffix(".md")
        staying = (
            raw for other, raw in files.items() if other.startswith(own.feedback) and other not in way_back.writes
        )
        if path in files and any(start.encode() in raw for raw in staying):
            way_back.writes[own.commented_text(start)] = files[path]


def _as_placed(path: str, raw: bytes, old: Json) -> bytes:
    return carried(
        path, raw, lambda place: {key: old[key] for key in place if key in old}, lambda __: old["suggestion"]
    )
