"""Making books, and changing their files as an author would."""

import json

from manuscripts.prose import Prose
from novel_store.book.setup import create_book
from novel_store.chapters.chapter import Chapter
from novel_store.rewrites.adoption import adopted_record
from novel_store.settlement.projections import project_settlement
from novel_store.settlement.records import commit


def make_book(root, language="en", **setup):
    length = {"min_cjk": 120, "max_cjk": 260} if language == "en" else {"min_cjk": 250, "max_cjk": 550}
    usual = {"project_title": "The Ferry", "language": language, "chapter_length": length, "author_confirmed": True}
    return create_book(root, usual | setup)


def bring(book, *bodies):
    """Adopt these as the next chapters, as an import does."""
    for number, body in enumerate(bodies, book.next_chapter()):
        chapter, prose = Chapter(book, number), Prose.of(f"Chapter {number}", [body.strip()])
        chapter.store(prose)
        commit(book, record := adopted_record(number, prose, "author", ""))
        project_settlement(chapter, record)


def change_json(book, path, **fields):
    (book.root / path).write_text(json.dumps(book.data(path) | fields, ensure_ascii=False), encoding="utf-8")


def replace_in(book, path, old, new):
    text = book.text(path)
    assert old in text
    (book.root / path).write_text(text.replace(old, new), encoding="utf-8")


def append_to(book, path, text):
    (book.root / path).write_text(book.text(path) + text, encoding="utf-8")


def snapshot(book):
    files = (path for path in book.root.rglob("*") if path.is_file() and ".inkgate" not in path.parts)
    return {path.relative_to(book.root).as_posix(): path.read_bytes() for path in files}


CONTRACT = {
    "id": "chapter-001",
    "objective": "Orla gets the ferry across.",
    "viewpoint": "Orla",
    "time": "Dawn",
    "location": "The quay",
    "required_changes": ["The ferry is on the far bank."],
    "exit_state": "Orla stands on the far bank.",
}


def write_contract(book, **fields):
    (book.root / "plan/chapter-contracts/chapter-001.json").write_text(json.dumps(CONTRACT | fields))
