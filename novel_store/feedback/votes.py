"""Votes: one standing vote a person on a chapter's text, and one between its options."""

from contextlib import suppress
from typing import get_args

from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.feedback.files import key_of, mark_read, mark_unread, new_id, readable, save, writer_of
from novel_store.feedback.guests import is_revoked
from schemas.base import now
from schemas.errors import InkgateError
from schemas.feedback import ID, IN_FAVOUR, Person, Subject, Unread, Vote


def _path(chapter: int, on: Subject, name: str) -> str:
    return f"{paths.chapter_paths(chapter).feedback}/vote-{on}-{key_of(name)}.json"


def vote_files(book: Book, chapter: int, on: Subject) -> dict[str, Vote | None]:
    """By path, with None for a damaged one. A copy under another name is one, or it would count twice."""
    folder = paths.chapter_paths(chapter).feedback
    listed = (f"{folder}/{name}" for name in book.names(folder, rf"vote-{on}-{ID}\.json"))
    found = ((path, readable(book, Vote, path)) for path in listed)
    return {path: vote if vote and path == _path(chapter, on, vote.by.name) else None for path, vote in found}


def standing_votes(book: Book, chapter: int, on: Subject) -> list[Vote]:
    """Whatever version each was cast on, oldest first."""
    votes = (vote for vote in vote_files(book, chapter, on).values() if vote and not is_revoked(book, vote.by.name))
    return sorted(votes, key=lambda vote: vote.at)


def cast(book: Book, chapter: int, on: Subject, person: Person, seen: str, choice: str | None) -> None:
    """It replaces the person's last. With no choice, that is only taken back. The caller holds the lock."""
    old = readable(book, Vote, path := _path(chapter, on, person.name))
    if old and (old.seen, old.choice) == (seen, choice):
        return
    if choice:
        save(book, path, vote := Vote(id=new_id(), at=now(), by=person, seen=seen, choice=choice))
        mark_unread(book, chapter, Unread(votes=[vote.id]))
    else:
        writer_of(book).remove(path)
    if old:
        mark_read(book, chapter, [old.id])


def discard_votes(book: Book, name: str) -> None:
    for chapter in book.chapters_in(paths.FEEDBACK, ""):
        for on in get_args(Subject):
            writer_of(book).remove(_path(chapter, on, name))


def in_favour(book: Book, chapter: int, text: str) -> int:
    return sum((vote.seen, vote.choice) == (text, IN_FAVOUR) for vote in standing_votes(book, chapter, "text"))


def required(book: Book) -> int:
    """For showing. An approval reads the settings itself, and is refused if they cannot be read."""
    with suppress(InkgateError):
        return book.settings().review.votes
    return 0
