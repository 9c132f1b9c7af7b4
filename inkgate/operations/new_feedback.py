"""What guests have said that the author has yet to see. It costs the same however many chapters the book has."""

from dataclasses import dataclass

from novel_store.book.folder import Book
from novel_store.feedback.comments import comments_on
from novel_store.feedback.files import chapters_with_unread, mark_read, unread


@dataclass(frozen=True)
class News:
    chapter: int
    comments: int
    votes: int


def news(book: Book, most: int) -> tuple[list[News], int]:
    """Of the latest chapters that have any; and how many chapters do."""
    chapters = chapters_with_unread(book)
    found = ((number, unread(book, number)) for number in reversed(chapters[-most:]))
    return [News(number, len(new.comments), len(new.votes)) for number, new in found], len(chapters)


def commenters(book: Book, number: int) -> list[str]:
    new = set(unread(book, number).comments)
    return list(dict.fromkeys(comment.by.name for comment in comments_on(book, number) if comment.id in new))


def mark_seen(book: Book, number: int, ids: list[str]) -> None:
    """Only those that were shown, since more may have come meanwhile."""
    with book.lock():
        mark_read(book, number, ids)
