"""For the writer: what the independent reviewer said of the latest chapters' prose, where nothing was repaired."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from pydantic import BaseModel

from activities.context.sources import source
from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from schemas.context import Source
from schemas.errors import InkgateError
from schemas.findings import Finding
from schemas.words import _

_CHAPTERS = 3
_MOST = 4


class _Review(BaseModel):
    findings: list[Finding]


def remarks(book: Book, chapter: int) -> Iterator[Source]:
    """Only on the prose, since a remark on the story might give away a secret that the reviewer was shown."""
    return islice(_latest_first(book, chapter), _MOST)


def _latest_first(book: Book, chapter: int) -> Iterator[Source]:
    for number in range(chapter - 1, max(0, chapter - 1 - _CHAPTERS), -1):
        path = chapter_paths(number).review("independent")
        with suppress(InkgateError):  # A chapter that the author wrote has no review.
            for finding in book.shared(_Review, path).findings:
                if finding.category == "prose" and finding.span and not finding.blocking:
                    label, text = f"remark-{number}-{finding.id}", f"«{finding.span.quote}» {finding.issue}"
                    piece = source(book, label, "habits", path, text, _("a reviewer's remark on a recent chapter"))
                    piece.audiences = ["writer"]
                    yield piece
