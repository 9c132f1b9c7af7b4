"""The author's lessons, as context. A prompt gives each in its task, and only to the jobs that need it."""

from collections.abc import Iterator

from activities.context.sources import source
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.book.lessons import by_label
from schemas.context import Audience, Source
from schemas.lessons import Learner
from schemas.vocabulary import code_word
from schemas.words import _

_AUDIENCES: dict[Learner, list[Audience]] = {
    "writer": ["writer", "others"],
    "planner": ["planner"],
    "reviewer": ["others"],
    "archivist": ["others"],
}


def lessons(book: Book) -> Iterator[Source]:
    for label, (role, rule) in by_label(book).items():
        why = _("your lesson for the {role}", role=code_word("role", role))
        piece = source(book, label, "lessons", paths.LESSONS, rule, why)
        piece.pinned, piece.audiences = True, _AUDIENCES[role]
        yield piece
