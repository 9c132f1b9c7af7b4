"""Setting the pen name, the blurb and the cover, which go into every later EPUB and DOCX."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from manuscripts.lines import printable
from novel_store.book.folder import Book
from novel_store.book.publishing import cover_path, details_of, keep_cover, keep_details
from schemas.errors import InkgateError
from schemas.lazy import lazy_import
from schemas.publishing import LONGEST_BLURB, LONGEST_NAME
from schemas.words import Words, _

if TYPE_CHECKING:
    from manuscripts.readers import file as files
    from manuscripts.writers import cover as covers
else:
    files = lazy_import("manuscripts.readers.file")
    covers = lazy_import("manuscripts.writers.cover")


@dataclass(frozen=True)
class Publishing:
    pen_name: str
    blurb: str
    cover: str | None


def publishing_of(book: Book) -> Publishing:
    details = details_of(book)
    return Publishing(details.pen_name, details.blurb, cover_path(book))


def blurb_in(path: Path) -> str:
    if not path.is_file():
        raise InkgateError(_("{path} is missing, or is not a file. Check the path.", path=path))
    if not (lines := files.read_file(path.read_bytes(), path.name, None).lines):
        raise InkgateError(_("{path} has no text in it. Check the path.", path=path))
    return "\n".join(line.text for line in lines)


def change_publishing(
    book: Book, *, pen_name: str | None, blurb: str | None, cover: Path | None, no_cover: bool = False
) -> None:
    """None leaves a thing as it is, and a blank takes it away. If anything is refused, nothing is changed."""
    fields = {}
    if pen_name is not None:
        fields["pen_name"] = _within(" ".join(printable(pen_name).split()), LONGEST_NAME, _("The pen name"))
    if blurb is not None:
        lines = (printable(line).strip() for line in blurb.splitlines())
        fields["blurb"] = _within("\n".join(filter(None, lines)), LONGEST_BLURB, _("The blurb"))
    picture = covers.read_cover(cover) if cover else None
    with book.lock():
        if fields:
            keep_details(book, **fields)
        if picture:
            keep_cover(book, picture.suffix, picture.content)
        elif no_cover:
            keep_cover(book)


def _within(text: str, most: int, what: Words) -> str:
    if len(text) > most:
        raise InkgateError(
            _("{what} has {count:,} characters, and may have {most:,}.", what=what, count=len(text), most=most)
        )
    return text
