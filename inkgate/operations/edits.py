"""Taking in the author's own words: a chapter's text or contract, and their cards and ledgers."""

from collections.abc import Callable
from pathlib import Path

from inkgate.operations.choices import author, checked_contract, contract_from, with_settings
from manuscripts.decoding import merged
from manuscripts.prose import Prose
from manuscripts.readers.chapter import read_chapter
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.book.paths import work_id
from novel_store.chapters.chapter import Chapter
from novel_store.disk.files import to_json
from novel_store.disk.validation import read_text
from novel_store.rewrites.adoption import adopt_text, needs_new_delta
from novel_store.settlement.open_chapters import load_chapter
from novel_store.story.authors import sync
from novel_store.upkeep.ignored import ignored_in
from schemas.base import Json
from schemas.errors import InkgateError
from schemas.words import Words, _, ngettext


def edit_chapter(book: Book, number: int, settings: list[str], file: Path | None) -> None:
    """A `.json` file is a contract, and any other is the chapter's text. What they replace stays on record."""
    with book.lock():
        chapter = _editable(book, number)
        contract = before = chapter.read_contract()
        prose = None
        if file and file.suffix == ".json":
            contract = contract_from(chapter, contract, file)
        elif file and file.suffix.lower() == ".docx":
            prose, __ = read_chapter(file, number)
        elif file:
            prose = Prose(read_text(file, str(file)))
        contract = with_settings(chapter, contract, settings)
        if contract != before:
            book.writer("decision", number).write(chapter.paths.contract, to_json(contract.data()))
        if prose:
            _write_draft(chapter, prose)


def edit_contract(book: Book, number: int, fields: Json) -> None:
    with book.lock():
        chapter = _editable(book, number)
        contract = checked_contract(chapter, chapter.read_contract().data() | fields, chapter.paths.contract)
        book.writer("decision", number).write(chapter.paths.contract, to_json(contract.data()))


def edit_text(book: Book, number: int, prose: Prose) -> None:
    """Write the text where the author's own editor would: in the draft or, once that is settled, the manuscript."""
    merged(prose.text, work_id(number))
    with book.lock():
        chapter = load_chapter(book, number)
        if chapter.stands_settled:
            chapter.store(book.prose(path := chapter.paths.manuscript))
            Writer(book.root, "edit", [path]).write(path, prose.text)
        else:
            _write_draft(_editable(book, number), prose)


def adopt_typos(book: Book, edited: list[int], why: str) -> list[int]:
    """Take in the settled chapters whose edits change no fact. Return the others, which a model must read."""
    to_read = [number for number in edited if needs_new_delta(book, number)]
    for number in (number for number in edited if number not in to_read):
        adopt_text(book, number, author(), why)
    return to_read


def take_in_edits(book: Book, tell: Callable[[Words], None]) -> None:
    """A card that cannot be read stops the work only where story state is required."""
    mode, changes = book.state_mode(), {}
    try:
        if mode != "disabled" and (changes := sync(book, author())):
            tell(
                ngettext(
                    "Took in {count} change from your cards and ledgers.",
                    "Took in {count} changes from your cards and ledgers.",
                    len(changes),
                )
            )
    except InkgateError as error:
        if mode == "required":
            raise
        tell(_("Going on without your edits to cards and ledgers. {error}", error=error.words))
    for notice in ignored_in(book, thorough=bool(changes)):
        tell(notice.words)


def _editable(book: Book, number: int) -> Chapter:
    chapter = load_chapter(book, number)
    if chapter.progress.outcome not in (None, "cancelled") or not chapter.progress.selection:
        raise InkgateError(
            _("Chapter {number} has nothing that can be edited now.", number=number), next_command="inkgate status"
        )
    return chapter


def _write_draft(chapter: Chapter, prose: Prose) -> None:
    for unrecorded in chapter.edited_texts.values():
        chapter.store(unrecorded)
    # An adopted chapter's text is the manuscript, which a draft replaces only by approval.
    path = chapter.paths.revised if chapter.text_path == chapter.paths.manuscript else chapter.text_path
    chapter.book.writer("decision", chapter.number).write(path or chapter.paths.draft, prose.text)
