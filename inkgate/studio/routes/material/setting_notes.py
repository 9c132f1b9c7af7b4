"""The author's notes: handing in setting notes, choosing among what was read from them, and the notes that stand."""

from functools import partial

from pydantic import Field

from inkgate.operations import setting_notes
from inkgate.operations.cost import estimate_notes
from inkgate.operations.driver import Driver
from inkgate.operations.models import require_models
from inkgate.operations.notes import list_notes
from inkgate.operations.setting_notes import FileReport, NotesReport
from inkgate.operations.status import book_status, reading_status
from inkgate.studio.offers import Agreed, Offer, OfferRoutes, WorkOffer, hash_of, previewed
from inkgate.studio.routing import Nothing, Why
from inkgate.studio.uploads import Upload
from novel_store.book.folder import Book
from novel_store.book.free_notes import note_paths
from schemas.base import Json
from schemas.errors import InkgateError
from schemas.notes import Given
from schemas.words import _
from workers.config import load_config
from workers.home import Home

routes = OfferRoutes()


def _waiting(book: Book) -> list[Given]:
    if not (given := setting_notes.waiting(book)):
        raise InkgateError(_("No setting notes are waiting."))
    return given


def _names(given: list[Given]) -> list[str]:
    return [each.path.rpartition("/")[2] for each in given]


def _shown(report: NotesReport) -> Json:
    return {"changes": report.changes, "files": [_shown_file(each) for each in report.files], "is_news": report.is_news}


def _shown_file(file: FileReport) -> Json:
    return vars(file) | {
        "path": file.path.rpartition("/")[2],
        "replaces": file.replaces and file.replaces.rpartition("/")[2],
    }


@routes.reads("/notes")
def notes(book: Book, asked: Nothing) -> Json:
    given = setting_notes.waiting(book)
    is_read = given and not setting_notes.parts_to_read(book, given)
    return {
        "standing": list_notes(book),
        "kept": [path.rpartition("/")[2] for path in note_paths(book, "canon", with_word=True)],
        "waiting": _names(given),
        "seen": hash_of(given),
        "read": previewed(_shown(setting_notes.confirm(book, [], [], apply=False))) if is_read else None,
        "reading": reading_status(book),
    }


class GivenNotes(Agreed):
    file: Upload | None = None
    """Or a folder of them. With none, those that wait."""
    encoding: str | None = None


@routes.offers_work("/notes/give")
def give(book: Book, asked: GivenNotes) -> WorkOffer:
    given, warnings = (
        setting_notes.files_given(book, [asked.file], asked.encoding) if asked.file else (_waiting(book), [])
    )
    parts = setting_notes.parts_to_read(book, given)

    async def start(driver: Driver) -> None:
        if parts:
            require_models(book, Home.current())
        setting_notes.hand_in(book, given)
        if parts:
            await setting_notes.read(driver, book, parts)

    expected = estimate_notes(book, load_config(Home.current()), parts) if parts else None
    shown = {"files": _names(given), "text": hash_of(given), "displaces": _names(setting_notes.waiting(book))}
    return WorkOffer(shown | {"warnings": warnings, "estimate": expected}, start)


class Choice(Agreed):
    skip: list[int] = Field(default_factory=list)
    take: list[int] = Field(default_factory=list)
    why: Why = ""


@routes.offers("/notes/confirm")
def confirm(book: Book, asked: Choice) -> Offer:
    _waiting(book)
    chosen = partial(setting_notes.confirm, book, asked.skip, asked.take, asked.why)

    def apply() -> Json:
        taken = sum(change.taken for change in chosen(apply=True).changes)
        return {"taken": taken, "next": book_status(book).next}

    return Offer(_shown(chosen(apply=False)), apply)


@routes.posts("/notes/discard")
def discard(book: Book, asked: Agreed) -> None:
    with book.lock():
        asked.check(setting_notes.waiting(book))
        setting_notes.discard(book)
