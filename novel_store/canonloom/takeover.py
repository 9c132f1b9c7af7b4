"""Making a CanonLoom project a book. Each step skips what is done, so a try that was cut short is simply made again."""

from manuscripts.prose import Prose, length
from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.book.limits import resolve_limits
from novel_store.book.skeleton import settings_text, skeleton
from novel_store.canonloom.canon import propose_the_rest, take_cards, take_records, write_missing_pages
from novel_store.canonloom.chapters import settle_all, take_up
from novel_store.canonloom.records import read_records
from novel_store.canonloom.works import Found, find_chapters
from novel_store.disk.files import to_json
from schemas.base import now
from schemas.intent import AuthorSetup
from schemas.settings import BOOK_FORMAT, BookSettings, Length
from schemas.words import Words, _, ngettext, sentences

LOG = "logs/workflows/takeover.json"
ORIGINALS = "memory/archive/canonloom"


def take_over(book: Book) -> list[Words]:
    """Return what the author should be told. The caller holds the book's lock."""
    # Whatever could refuse the project is read before anything is written.
    setup, records, (chapters, notes) = book.setup(), read_records(book), find_chapters(book)
    book.project()
    if book.has(paths.STYLE):
        book.style()
    settings, settled, unsettled = settings_for(book), list[Found](), list[Found]()
    for found in chapters:
        (settled if found.prose("manuscript") else unsettled).append(found)
    texts = {found.number: found.prose("revised") or found.prose("draft") for found in unsettled}

    writer = Writer(book.root, "takeover", ["*"])
    writer.write(paths.TAKING_OVER, "")
    _add_what_is_missing(book, writer, skeleton(setup), unsettled)
    for found in chapters:
        found.copy_to_own_name(writer)
    notes += take_cards(book, writer, records, chapters)
    told = take_records(book, writer, records, settled[-1].number if settled else 0)
    settle_all(book, writer, settled, told.proposed)
    propose_the_rest(book, writer, told)
    write_missing_pages(book, writer)
    misfits = {n: note for n, text in texts.items() if text and (note := misfit(book, settings, n, text))}
    begun = [found.number for found in unsettled if take_up(found, writer, repairable=found.number not in misfits)]

    notes = [_summary(len(settled), begun), *notes, *_unread(told.unread)]
    notes += [*misfits.values(), *_last_misfit(book, settings, settled)][:1]
    writer.write(LOG, to_json({"at": now(), "notes": [note.say(book.language()) for note in notes]}))
    writer.write(paths.SETTINGS, settings_text(book.language(), settings))
    writer.remove(paths.TAKING_OVER)
    return notes


def _add_what_is_missing(book: Book, writer: Writer, files: dict[str, str], unsettled: list[Found]) -> None:
    # Every step of a chapter rewrites these, and they may hold the author's or an agent's notes.
    for path in (paths.PROJECT, paths.CURRENT_TASK, *(found.own.handoff for found in unsettled)):
        if book.has(path) and not book.has(f"{ORIGINALS}/{path}"):
            writer.write(f"{ORIGINALS}/{path}", (book.root / path).read_bytes())
    for path, content in files.items():
        if path != paths.SETTINGS and not book.has(path.removesuffix("/.gitkeep")):
            writer.write(path, content)
    writer.write(f"{paths.SCRATCH}/.gitignore", "*\n")  # The project's own .gitignore is the author's.


def _summary(settled: int, begun: list[int]) -> Words:
    opened = ngettext(
        "Opened this CanonLoom project, adding files only: {count} chapter settled.",
        "Opened this CanonLoom project, adding files only: {count} chapters settled.",
        settled,
    )
    more = ngettext(
        "Chapter {chapters} is under way.", "Chapters {chapters} are under way.", len(begun), chapters=begun
    )
    return sentences(opened, more) if begun else opened


def _unread(records: list[str]) -> list[Words]:
    names = ", ".join(records)
    note = _("These records have a blank field or an unknown status, and are not in story state: {names}.", names=names)
    return [note] if records else []


def _last_misfit(book: Book, settings: BookSettings, settled: list[Found]) -> list[Words]:
    texts = ((found.number, book.prose(found.own.manuscript)) for found in settled[-1:])
    return [note for number, text in texts if (note := misfit(book, settings, number, text))]


def settings_for(book: Book) -> BookSettings:
    """An English text measures 0 in Han characters, so there the author's numbers are taken for words."""
    setup, english = book.typed(AuthorSetup, paths.SETUP), book.language() == "en"
    # CanonLoom never looked past a key of the set-up, even a null one, and its defaults are for long Chinese chapters.
    shadowed = any(setup.get(name) for name in ("chapter_length", "dialogue_ratio"))
    rule = Length(rule="words" if english else "han", project_defaults=not (english or shadowed))
    return BookSettings(format=BOOK_FORMAT, length=rule)


def misfit(book: Book, settings: BookSettings, number: int, prose: Prose) -> Words | None:
    """For a text that breaks a limit only now that the limit is in words."""
    limits, size = resolve_limits(book, None, settings), length(prose.body, "words")
    if limits.rule != "words" or (limits.min_length or 0) <= size <= (limits.max_length or size):
        return None
    span = limits.length_range
    return _(
        "The chapter length, {span}, is now counted in words, and chapter {number} has {size}. Change it "
        "with `inkgate setup --chapter-min N --chapter-max N`.",
        span=span,
        number=number,
        size=size,
    )
