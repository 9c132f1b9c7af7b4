"""The story so far, as context."""

from collections.abc import Iterator

from novel_store.book import Book
from novel_store.context.sources import source
from novel_store.paths import chapter_paths
from novel_store.prose import Prose
from schemas.context import Source

ENDING_TOKENS = 450
RECENT_CHAPTERS = 30
DETAILED_CHAPTERS = 3


def previous_ending(book: Book, chapter: int) -> Iterator[Source]:
    if chapter > 1:
        path = chapter_paths(chapter - 1).manuscript
        piece = source(book, "ending", "ending", path, Prose(book.text(path)).ending(ENDING_TOKENS), "the last ending")
        piece.pinned = True
        yield piece


def recent_chapters(book: Book, chapter: int) -> Iterator[Source]:
    """Nearest first, which is the order in which they are worth their tokens."""
    for number in range(chapter - 1, max(0, chapter - 1 - RECENT_CHAPTERS), -1):
        path = chapter_paths(number).settlement
        if book.has(path):
            record = book.settlement(number)
            events = record.delta.items if chapter - number <= DETAILED_CHAPTERS else []
            text = "\n".join([record.title, record.delta.summary, *(f"- {event.statement}" for event in events)])
            yield source(book, f"chapter-{number}", "story", path, text, f"{chapter - number} chapter(s) back")
