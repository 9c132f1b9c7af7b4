"""Comparing a book with itself, across a rename or a move."""

import re

from novel_store.book.folder import Book
from novel_store.story.index import discard_index, story
from novel_store.upkeep.health import diagnose
from tests.support.books import snapshot


def files(book):
    """All but the log of book-wide changes."""
    return {path: raw for path, raw in snapshot(book).items() if not path.startswith("memory/archive/changes/")}


def standing_files(book):
    """Without what only grows, or says when it was written."""
    kept = {p: raw for p, raw in files(book).items() if not p.startswith("runs/") and "/texts/" not in p}
    return {p: re.sub(rb'inkgate: "\d+-', b"", raw) for p, raw in kept.items() if p != "tasks/current.md"}


def rows(book):
    with story(Book(book.root)) as state:
        return [row._replace(id=0) for row in state.ever("1")]


def assert_sound(book):
    """`diagnose` is clean, every quote is where its span says, and a new index gives the same state."""
    book = Book(book.root)
    assert [(problem.path, problem.what.en) for problem in diagnose(book)] == []
    for number in book.settled():
        record, prose = book.settlement(number), book.prose(book.archived(number))
        assert (record.chapter, record.text_sha256, record.title) == (number, prose.sha256, prose.title)
        for span in (item.span for item in (*record.delta.items, *record.delta.uses) if item.span):
            assert (span.text_sha256, span.quote) == (prose.sha256, prose.text[span.start : span.end])
    before = rows(book)
    discard_index(book)
    assert rows(book) == before


def runs_kept(before, after):
    """Every file that was under `runs/` is still there, byte for byte, in a run of the same id."""

    def by_run(files):
        return {(*path.split("/")[2:], raw) for path, raw in files.items() if path.startswith("runs/")}

    return by_run(before) <= by_run(after)
