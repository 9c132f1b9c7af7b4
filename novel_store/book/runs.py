"""The runs of a chapter, a plan or a reading: a folder each, under `runs/`."""

from novel_store.book.folder import Book
from novel_store.book.paths import INSTANT, work_id, work_paths
from schemas.workflow import READING, Target


def runs_of(book: Book, target: Target) -> list[str]:
    return book.names(work_paths(target).runs, r"\d{6}" if target == READING else f"{INSTANT}-{work_id(target)}")
