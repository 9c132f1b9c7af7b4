"""The pen name, the blurb and the cover. They lie apart from the set-up, so changing them outdates no chapter."""

from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.files import to_json
from schemas.publishing import Details

DETAILS = "publishing/details.json"
COVERS = {"jpg": "publishing/cover.jpg", "png": "publishing/cover.png"}


def details_of(book: Book) -> Details:
    return book.read(Details, DETAILS) if book.has(DETAILS) else Details()


def cover_path(book: Book) -> str | None:
    return next(filter(book.has, COVERS.values()), None)


def keep_details(book: Book, **fields: str) -> None:
    Writer(book.root, "setup", [DETAILS]).write(DETAILS, to_json(details_of(book).data() | fields))


def keep_cover(book: Book, suffix: str = "", picture: bytes = b"") -> None:
    """With no picture, the book is left with no cover."""
    writer = Writer(book.root, "setup", COVERS.values())
    if picture:
        writer.write(COVERS[suffix], picture)
    for other in COVERS.keys() - {suffix}:
        writer.remove(COVERS[other])
