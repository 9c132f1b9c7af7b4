"""Guests' comments and votes as the author sees them, and what the author does with them."""

from pydantic import Field

from inkgate.operations import feedback, from_comments, new_feedback, sequences
from inkgate.operations.driver import Driver
from inkgate.operations.sharing import identity_of
from inkgate.operations.threads import THE_AUTHOR, open_options
from inkgate.operations.vote_warnings import too_few_guests
from inkgate.studio.routing import Nothing, OfChapter, Routes, Why
from novel_store.book.folder import Book
from novel_store.feedback.files import unread
from novel_store.settlement.open_chapters import load_chapter
from schemas.base import Json
from schemas.feedback import MOST_OF_A_CHAPTER, Hash
from schemas.words import Words
from workers.home import Home

routes = Routes()

_CHAPTERS_IN_INBOX = 10


@routes.reads("/comments")
def what_is_new(book: Book, asked: Nothing) -> Json:
    def row(new: new_feedback.News) -> Json:
        choosing = bool(open_options(load_chapter(book, new.chapter)))
        names, ids = new_feedback.commenters(book, new.chapter), unread(book, new.chapter)
        return vars(new) | {"names": names, "choosing": choosing, "unread": ids.comments + ids.votes}

    latest, total = new_feedback.news(book, _CHAPTERS_IN_INBOX)
    return {"rows": list(map(row, latest)), "total": total}


@routes.reads("/comments/{chapter}")
def comments(book: Book, asked: OfChapter) -> Json:
    said, language = feedback.feedback_on(book, asked.chapter, THE_AUTHOR), book.language()
    return vars(said) | {
        "identity": identity_of(book, asked.chapter),
        "notes": {thread.id: from_comments.proposed_note(thread, language) for thread in said.threads},
        "warning": too_few_guests(Home.current(), book, asked.chapter),
    }


class Seen(OfChapter):
    ids: list[str]


@routes.posts("/comments/{chapter}/seen")
def seen(book: Book, asked: Seen) -> None:
    new_feedback.mark_seen(book, asked.chapter, asked.ids)


class OfComment(OfChapter):
    id: str


class Reply(OfComment):
    words: str


@routes.posts("/comments/{chapter}/reply")
def reply(book: Book, asked: Reply) -> None:
    feedback.reply(book, asked.chapter, THE_AUTHOR, asked.id, asked.words)


@routes.posts("/comments/{chapter}/withdraw")
def withdraw(book: Book, asked: OfComment) -> None:
    feedback.withdraw(book, asked.chapter, THE_AUTHOR, asked.id)


class Closing(OfComment):
    closed: bool


@routes.posts("/comments/{chapter}/close")
def close(book: Book, asked: Closing) -> None:
    feedback.close(book, asked.chapter, THE_AUTHOR, asked.id, closed=asked.closed)


class Revising(OfChapter):
    seen: Hash
    notes: dict[str, Why] = Field(max_length=MOST_OF_A_CHAPTER)


@routes.drives("/comments/{chapter}/revise")
async def revise(driver: Driver, book: Book, asked: Revising) -> None:
    await from_comments.revise(driver, book, asked.chapter, asked.notes, asked.seen)


class Taking(OfComment):
    seen: Hash


@routes.drives("/comments/{chapter}/take")
async def take(driver: Driver, book: Book, asked: Taking) -> Words | None:
    from_comments.take_suggestion(book, asked.chapter, asked.id, asked.seen)
    return await sequences.check_saved_edit(driver, book, asked.chapter, "")
