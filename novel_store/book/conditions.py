"""Which pipeline a book is written with. Nothing inside a book can name a reduced one."""

from pathlib import Path

from novel_store.book.folder import Book
from novel_store.disk.validation import read_model
from schemas.pipeline import AssignedCondition, Pipeline, pipeline_of


def assignment_file(book: Book) -> Path:
    return book.root.parent / "inkgate-condition.json"


def pipeline_for(book: Book) -> Pipeline:
    file = assignment_file(book)
    if file.is_file() and (assigned := read_model(AssignedCondition, file, str(file))).book == str(book.root):
        return pipeline_of(assigned.condition)
    return pipeline_of(book.setup().automation_mode)
