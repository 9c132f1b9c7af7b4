"""A recorded run: the book's set-up, the model's replies and the author's decisions.

To record one, write three chapters in one run each, then:  python -m inkgate.demo.recording BOOK "WHICH MODEL"
"""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.calls.log import calls_of
from novel_store.chapters.chapter import Chapter
from novel_store.disk.files import to_json, write_atomically
from novel_store.disk.validation import read_model
from novel_store.settlement.open_chapters import load_chapter
from schemas.base import Record
from schemas.steps import Decided, HandEdited
from schemas.words import Language

_AUTHORS_FILES = (paths.SETTINGS, paths.STYLE, paths.INTENT, paths.POLICY)
_DECISION_FIELDS = {"kind", "why", "delegated", "options", "finding", "resolution", "skip", "edits"}


class Recording(Record):
    model: str
    setup: dict[str, Any]
    files: dict[str, str]
    decisions: list[list[dict[str, Any]]]
    """For each chapter, in order."""


def folder_of(language: Language) -> Path:
    return Path(__file__).parent / "recordings" / language


def load_recording(language: Language) -> Recording:
    return read_model(Recording, folder_of(language) / "recording.json", "recording.json")


def _authors_part(chapter: Chapter) -> Iterator[dict[str, Any]]:
    for step in (entry.step for entry in chapter.progress.entries):
        if isinstance(step, Decided):
            yield step.decision.model_dump(include=_DECISION_FIELDS, exclude_defaults=True)
        elif isinstance(step, HandEdited):
            yield {"kind": step.kind, "text": chapter.stored(step.text).text}


def record(book: Book, model: str) -> None:
    folder, decisions = folder_of(book.language()), []
    shutil.rmtree(folder, ignore_errors=True)
    for number in book.settled():
        decisions.append(list(_authors_part(load_chapter(book, number))))
        for call in calls_of(book, number):
            if call.reply:
                write_atomically(folder / paths.work_id(number) / f"{call.key.rpartition('-')[0]}.txt", call.reply.text)
    files = {path: book.text(path) for path in _AUTHORS_FILES}
    recording = Recording(model=model, setup=book.setup().data(), files=files, decisions=decisions)
    write_atomically(folder / "recording.json", to_json(recording.data()))


if __name__ == "__main__":
    record(Book.find(Path(sys.argv[1])), sys.argv[2])
