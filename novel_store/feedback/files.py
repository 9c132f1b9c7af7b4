"""The files of `feedback/`: reading past damaged ones, and knowing what the author has yet to see."""

import secrets
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.files import json_bytes
from novel_store.disk.validation import M
from schemas.base import Record, sha256
from schemas.errors import InkgateError
from schemas.feedback import Unread


def new_id() -> str:
    return secrets.token_hex(6)


def key_of(name: str) -> str:
    """What stands for a guest in a file's name."""
    return sha256(" ".join(unicodedata.normalize("NFKC", name).casefold().split()))[:12]


def writer_of(book: Book) -> Writer:
    return Writer(book.root, "a comment or a vote", [f"{paths.FEEDBACK}/*"])


def save(book: Book, path: str, record: Record) -> None:
    writer_of(book).write(path, json_bytes(record.data()))


def readable(book: Book, model: type[M], path: str) -> M | None:
    with suppress(InkgateError):
        return book.read(model, path)
    return None


def chapters_with_unread(book: Book) -> list[int]:
    return book.chapters_in(paths.UNREAD_FEEDBACK, ".json")


def unread(book: Book, chapter: int) -> Unread:
    return readable(book, Unread, paths.chapter_paths(chapter).unread_feedback) or Unread()


def mark_unread(book: Book, chapter: int, new: Unread) -> None:
    old = unread(book, chapter)
    both = Unread(comments=old.comments + new.comments, votes=old.votes + new.votes)
    save(book, paths.chapter_paths(chapter).unread_feedback, both)


def mark_read(book: Book, chapter: int, ids: Iterable[str]) -> None:
    path, old, read = paths.chapter_paths(chapter).unread_feedback, unread(book, chapter), set(ids)
    comments, votes = ([each for each in listed if each not in read] for listed in (old.comments, old.votes))
    if not (comments or votes):
        writer_of(book).remove(path)
    elif (left := Unread(comments=comments, votes=votes)) != old:
        save(book, path, left)
