"""Telling the author that the votes which they require cannot come."""

from inkgate.operations.guest_list import guests_of
from inkgate.operations.sharing import moves_in, shared_with
from novel_store.book.folder import Book
from novel_store.feedback.votes import required, standing_votes
from novel_store.settlement.open_chapters import load_chapter, open_chapters
from schemas.feedback import IN_FAVOUR
from schemas.words import Words, _
from workers.home import Home


def too_few_guests(home: Home, book: Book, number: int) -> Words | None:
    """A vote in favour still counts when its guest's link has expired."""
    chapter = load_chapter(book, number)
    if not (needed := chapter.votes_required()):
        return None
    moves, active = moves_in(book), (guest for guest in guests_of(home, book) if guest.state == "active")
    able = {guest.name for guest in active if number in shared_with(guest, moves)}
    standing = ((vote.by.name, vote.seen, vote.choice) for vote in standing_votes(book, number, "text"))
    text = chapter.progress.version and chapter.progress.version.text
    able |= {name for name, seen, choice in standing if (seen, choice) == (text, IN_FAVOUR)}
    if len(able) >= needed:
        return None
    return _(
        "Chapter {number} needs more votes ({required}) than it has guests who can see it ({count}). Share it with "
        "more, or require fewer.",
        number=number,
        required=needed,
        count=len(able),
    )


def vote_warning(home: Home, book: Book) -> Words | None:
    """Of the first chapter that it holds for, among those that are begun and the next."""
    numbers = [chapter.number for chapter in open_chapters(book)] or [book.next_chapter()] if required(book) else []
    return next(filter(None, (too_few_guests(home, book, number) for number in numbers)), None)
