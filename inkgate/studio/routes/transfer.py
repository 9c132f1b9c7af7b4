"""Bringing a manuscript in, and taking the book out."""

from typing import Literal

from inkgate.operations import exports
from inkgate.operations.imports import preview, read_source, take_in
from inkgate.operations.publishing import change_publishing, publishing_of
from inkgate.studio.bodies import Download
from inkgate.studio.jobs import Job
from inkgate.studio.offers import Span
from inkgate.studio.routing import Nothing, Number, Routes
from inkgate.studio.snapshot import stale
from inkgate.studio.uploads import Upload
from manuscripts.manuscript import Manuscript
from manuscripts.outlines.recognition import resembles_outline
from manuscripts.prose import UNITS
from novel_store.book.folder import Book
from schemas.base import Closed, Json
from schemas.errors import InkgateError
from schemas.words import Language, _

routes = Routes()


class Source(Closed):
    upload: Upload
    encoding: str | None = None
    pattern: str | None = None
    keep_notices: bool = False
    append: bool = False
    as_chapters: bool = False

    def read(self) -> Manuscript:
        return read_source(self.upload, encoding=self.encoding, pattern=self.pattern, keep_notices=self.keep_notices)


class Look(Source):
    language: Language = "en"
    """The page's, for the warnings."""


@routes.anywhere("GET", "/import/preview")
def look(book: Book | None, asked: Look) -> Json:
    report = preview(book, manuscript := asked.read(), asked.language, append=asked.append)
    name = asked.upload.name if asked.upload.is_dir() else asked.upload.stem
    likeness = None if asked.as_chapters else resembles_outline(manuscript)
    return vars(report) | {"name": name, "unit": UNITS[report.length_rule], "like_an_outline": likeness}


class Approved(Source):
    new: list[Number]
    """The chapters that the preview said it would add."""


@routes.starts("/import")
async def bring_in(job: Job, book: Book, asked: Approved) -> Json:
    manuscript = asked.read()
    if not asked.as_chapters and resembles_outline(manuscript) == "surely":
        raise InkgateError(
            _("This reads like an outline, and not like finished chapters."), next_command="inkgate outline"
        )
    with book.lock():
        if preview(book, manuscript, "en", append=asked.append).new != asked.new:
            raise stale(_("The book has changed."))
        watched, before = Book(book.root), book.next_chapter()
        job.progress = lambda: (watched.next_chapter() - before, len(asked.new)) if asked.new else None
        report = take_in(book, manuscript, append=asked.append)
    return {"count": len(report.new), "first": before, "source": report.source}


@routes.reads("/export")
def details(book: Book, asked: Nothing) -> Json:
    return {"last": book.next_chapter() - 1, "open": len(book.open_chapters()), "details": publishing_of(book)}


class Part(Closed):
    format: Literal["txt", "md", "epub", "docx"]
    volume: Number | None = None
    first: Number | None = None
    last: Number | None = None
    drafts: bool = False
    language: Language = "en"

    def of(self, book: Book) -> exports.Export:
        end = max([book.next_chapter() - 1, *(book.open_chapters() if self.drafts else [])])
        chapters = Span(first=self.first, last=self.last).chapters(end) if self.first or self.last else None
        if chapters and self.volume:
            raise InkgateError(_("Give a volume or a range of chapters, and not both."))
        return exports.export_of(book, self.format, volume=self.volume, chapters=chapters, drafts=self.drafts)


@routes.reads_slowly("/export/report")
def report(book: Book, asked: Part) -> Json:
    export = asked.of(book)
    said = export.report(export.name, asked.language)
    return vars(said) | {"chapters": len(said.chapters), "unit": UNITS[said.length_rule]}


@routes.reads_slowly("/export/file")
def file(book: Book, asked: Part) -> Download:
    export = asked.of(book)
    return Download(export.name, export.content())


class ToPaste(Closed):
    chapter: Number
    drafts: bool = False


@routes.reads("/export/paste")
def paste(book: Book, asked: ToPaste) -> Json:
    pasted = exports.chapter_to_paste(book, asked.chapter, drafts=asked.drafts)
    return vars(pasted) | {"unit": UNITS[pasted.length_rule]}


class Details(Closed):
    pen_name: str | None = None
    blurb: str | None = None
    cover: Upload | None = None
    no_cover: bool = False


@routes.posts("/export/details")
def change(book: Book, asked: Details) -> None:
    change_publishing(book, **dict(asked))
